/** What the differential test cannot reach: races, clean-up, security, copies and threads. */
@NullMarked
package dev.cellguard.it.api;

import org.jspecify.annotations.NullMarked;
