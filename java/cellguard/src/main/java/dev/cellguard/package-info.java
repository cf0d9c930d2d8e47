/** Large values for HBase clients. Start at {@link dev.cellguard.Cellguard}. */
@NullMarked
package dev.cellguard;

import org.jspecify.annotations.NullMarked;
