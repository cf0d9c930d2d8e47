/** Runs HBase's own client tests, unchanged, through Cellguard's connection hooks. */
@NullMarked
package dev.cellguard.conformance;

import org.jspecify.annotations.NullMarked;
