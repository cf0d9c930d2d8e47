/**
 * Tables of timed events whose regions do not keep splitting. {@link
 * dev.cellguard.timeseries.CyclicTable} reuses one set of regions, and {@link
 * dev.cellguard.timeseries.DailyTables} takes a pre-split table for each day. Both work over any
 * {@code Connection}; over a guarded one they also take large values and ride out outages.
 */
@NullMarked
package dev.cellguard.timeseries;

import org.jspecify.annotations.NullMarked;
