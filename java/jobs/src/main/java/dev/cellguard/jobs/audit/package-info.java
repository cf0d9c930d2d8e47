/** Measures the cells of tables against the cell limit, in bounded memory and without writing. */
@NullMarked
package dev.cellguard.jobs.audit;

import org.jspecify.annotations.NullMarked;
