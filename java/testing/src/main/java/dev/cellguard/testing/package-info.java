/** Real HBase servers on loopback, for the tests, the demo and the benchmarks. */
@NullMarked
package dev.cellguard.testing;

import org.jspecify.annotations.NullMarked;
