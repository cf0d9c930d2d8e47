/** What depends on the software around the library: HBase's client, Hadoop and Phoenix. */
@NullMarked
package dev.cellguard.internal.compat;

import org.jspecify.annotations.NullMarked;
