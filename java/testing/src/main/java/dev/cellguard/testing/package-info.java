/**
 * Real HBase servers on loopback, for tests. Start with {@link dev.cellguard.testing.EmbeddedHBase}
 * or {@link dev.cellguard.testing.HBaseContainer}.
 */
@NullMarked
package dev.cellguard.testing;

import org.jspecify.annotations.NullMarked;
