/**
 * The one stock connection behind a guarded one, as the retry engine and the guard need it: tables
 * that try a request once, lookups, and scans that outlast outages. This package serves the
 * asynchronous client, and {@code hbase2} the blocking client of HBase 2.
 */
@NullMarked
package dev.cellguard.internal.stock;

import org.jspecify.annotations.NullMarked;
