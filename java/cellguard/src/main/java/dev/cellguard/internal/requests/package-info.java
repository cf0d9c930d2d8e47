/** Takes apart and copies HBase's actions and replies. */
@NullMarked
package dev.cellguard.internal.requests;

import org.jspecify.annotations.NullMarked;
