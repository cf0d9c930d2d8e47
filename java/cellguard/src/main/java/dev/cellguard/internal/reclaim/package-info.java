/** Removes the chunks of values that HBase no longer keeps. No read depends on it. */
@NullMarked
package dev.cellguard.internal.reclaim;

import org.jspecify.annotations.NullMarked;
