/** Paired benchmarks against a real server; see {@link dev.cellguard.bench.Comparison}. */
@NullMarked
package dev.cellguard.bench;

import org.jspecify.annotations.NullMarked;
