/** The {@code cellguard} command under spark-submit, with each region's task on an executor. */
@NullMarked
package dev.cellguard.spark;

import org.jspecify.annotations.NullMarked;
