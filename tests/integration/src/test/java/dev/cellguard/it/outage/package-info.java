/** Outages, the mutator and the spool, on a cluster with HDFS and several region servers. */
@NullMarked
package dev.cellguard.it.outage;

import org.jspecify.annotations.NullMarked;
