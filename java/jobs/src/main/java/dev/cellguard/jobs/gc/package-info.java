/** The gc command: dead chunks inside rows, and unreachable objects under the external root. */
@NullMarked
package dev.cellguard.jobs.gc;

import org.jspecify.annotations.NullMarked;
