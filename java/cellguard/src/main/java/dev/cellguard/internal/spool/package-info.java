/** Keeps a mutator's writes on disk until HBase has them. The log itself is in the native core. */
@NullMarked
package dev.cellguard.internal.spool;

import org.jspecify.annotations.NullMarked;
