/**
 * Large values for jobs that read or write HBase's files, and so pass by the connection's hook.
 * Start at {@link dev.cellguard.mapreduce.GuardedJobs}.
 */
@NullMarked
package dev.cellguard.mapreduce;

import org.jspecify.annotations.NullMarked;
