package dev.cellguard.testing;

import org.apache.hadoop.hbase.regionserver.MetricsRegionServerWrapper;
import org.apache.hadoop.hbase.util.JVMClusterUtil.RegionServerThread;

/**
 * The requests that a cluster's region servers have received, served or not.
 *
 * @param gets single reads, which include probes
 * @param writes single mutations and batches of any kind
 * @param scans scanner calls, which include lookups in hbase:meta
 */
public record Traffic(long gets, long writes, long scans) {
  /** Reads the servers' own counters. */
  public static Traffic of(MiniCluster cluster) {
    long gets = 0;
    long writes = 0;
    long scans = 0;
    for (RegionServerThread server : cluster.hbase().getLiveRegionServerThreads()) {
      MetricsRegionServerWrapper counts =
          server.getRegionServer().getMetrics().getRegionServerWrapper();
      gets += counts.getRpcGetRequestsCount();
      writes += counts.getRpcMutateRequestsCount() + counts.getRpcMultiRequestsCount();
      scans += counts.getRpcScanRequestsCount();
    }
    return new Traffic(gets, writes, scans);
  }

  /** Returns what has come in after an earlier reading. */
  public Traffic since(Traffic earlier) {
    return new Traffic(gets - earlier.gets, writes - earlier.writes, scans - earlier.scans);
  }
}
