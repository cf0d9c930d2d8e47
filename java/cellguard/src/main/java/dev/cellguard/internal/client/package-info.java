/** HBase's client interfaces, each a thin facade over the shared operations. */
@NullMarked
package dev.cellguard.internal.client;

import org.jspecify.annotations.NullMarked;
