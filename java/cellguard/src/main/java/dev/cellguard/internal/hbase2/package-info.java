/**
 * The blocking client of HBase 2, and with it everything that names {@code ClusterConnection},
 * {@code HTable} or {@code AsyncProcess}. HBase 3 builds its blocking client on the asynchronous
 * one, and loads nothing from this package.
 */
@NullMarked
package dev.cellguard.internal.hbase2;

import org.jspecify.annotations.NullMarked;
