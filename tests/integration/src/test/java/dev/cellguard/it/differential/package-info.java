/**
 * Applies the same random operations to a guarded table with a small cell limit and to a plain
 * table with none, and compares every answer. HBase is the only oracle: nothing here models what an
 * operation should return, and the library is reached through its public API alone.
 */
@NullMarked
package dev.cellguard.it.differential;

import org.jspecify.annotations.NullMarked;
