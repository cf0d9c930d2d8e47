/** What the tests need to run on HBase 3. */
@NullMarked
package dev.cellguard.hbase3;

import org.jspecify.annotations.NullMarked;
