package dev.cellguard.internal.mutator;

import org.apache.hadoop.conf.Configuration;

/** How large a mutator's requests may be, and how many may be under way. */
final class SendLimits {
  private static final int STOCK_WRITES = 2048;
  private static final long STOCK_BYTES = 4 << 20;

  /** The asynchronous stock mutator has no limits, and these keep a server as busy as it does. */
  static final SendLimits ASYNC = new SendLimits(STOCK_WRITES, STOCK_BYTES, 4, 4, 32);

  final long writes;
  final long bytes;
  final int perRegion;
  final int perServer;
  final int total;

  SendLimits(long writes, long bytes, int perRegion, int perServer, int total) {
    this.writes = writes;
    this.bytes = bytes;
    this.perRegion = Math.max(perRegion, 1);
    this.perServer = Math.max(perServer, 1);
    this.total = Math.max(total, 1);
  }

  /** The limits that the blocking stock mutator takes from the same settings. */
  static SendLimits of(Configuration conf) {
    return new SendLimits(
        conf.getLong("hbase.client.max.perrequest.rows", STOCK_WRITES),
        Math.min(
            conf.getLong("hbase.client.max.perrequest.heapsize", STOCK_BYTES),
            conf.getLong("hbase.client.max.submit.heapsize", STOCK_BYTES)),
        conf.getInt("hbase.client.max.perregion.tasks", 1),
        Math.min(
            conf.getInt("hbase.client.max.perserver.tasks", 2),
            conf.getInt("hbase.client.perserver.requests.threshold", Integer.MAX_VALUE)),
        Math.min(
            conf.getInt("hbase.client.max.total.tasks", 100),
            conf.getInt("hbase.htable.threads.max", Integer.MAX_VALUE)));
  }
}
