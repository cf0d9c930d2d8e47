package dev.cellguard.cli.doctor;

import java.util.Locale;

/** Everything that the doctor looks for, with its remedy. Scripts rely on the names. */
enum Check {
  CELL_LIMITS(
      "Give hbase.client.keyvalue.maxsize in clients and hbase.server.keyvalue.maxsize in servers"
          + " the same value. Clients must reconnect, and servers restart, to see a change."),
  LIMIT_RAISED(
      "Raise limits only for an emergency. Run cellguard audit, store the large values through"
          + " Cellguard, and return the limit to 10485760."),
  WRITE_BUFFER("Lower hbase.client.write.buffer. The default is 2097152."),
  REQUEST_CAP(
      "Keep hbase.ipc.max.request.size well above the cell limit, and the same in servers and"
          + " clients. The default is 268435456."),
  RETRY_BUDGET(
      "Raise the setting named, until a call outlasts a split or a move. HBase's defaults allow"
          + " 128 s."),
  HOOK_ON_SERVER(
      "Remove the setting from the servers' hbase-site.xml, and give it to applications alone."),
  MEMSTORE(
      "Spread the writes over more servers, or give them more heap or a larger"
          + " hbase.regionserver.global.memstore.size. Move the largest values out with"
          + " cellguard.external.root."),
  FREQUENT_FLUSHES(
      "If flushes are small, have fewer regions and families take writes on each server, and stop"
          + " any job that calls flush. If they are full, raise hbase.hregion.memstore.flush.size"
          + " or add servers."),
  SLOW_FLUSHES(
      "Look for a slow disk or DataNode, a flush throughput limit, or a coprocessor that holds the"
          + " flush up. The server's web page lists the task and its stage."),
  BLOCKED_WRITES(
      "Slow the writers down, or spread them over more regions. If the server logs \"too many store"
          + " files\", add compaction threads or raise hbase.hstore.blockingStoreFiles."),
  GC_PAUSES(
      "Read the GC log, and rule out swapping. G1 treats a cell of over half a heap region"
          + " specially, so chunk large values, or set -XX:G1HeapRegionSize=32m."),
  BLOCK_CACHE(
      "Use setCacheBlocks(false) in bulk scans and BLOCKCACHE => false on families of large"
          + " values, or raise hfile.block.cache.size or add a bucket cache."),
  REGIONS_IN_TRANSITION(
      "Run doctor again in a minute. If they stay, see Procedures & Locks on the master's web page"
          + " and the log of the server that is opening or closing them."),
  UNEVEN_PLACEMENT(
      "In the HBase shell, run balance_switch true and balancer. For a single table, set"
          + " hbase.master.loadbalance.bytable, or move its regions."),
  HOT_LAST_REGION(
      "Start the row key with a hash bucket or a series id, not with a time or a counter, and"
          + " pre-split the table. Splitting alone only moves the hot spot."),
  PHOENIX_ENVELOPES(
      "Run cellguard unwrap on the table with --execute. It says if the table's cell limit must"
          + " be raised first.");

  private final String remedy;

  Check(String remedy) {
    this.remedy = remedy;
  }

  String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  String remedy() {
    return remedy;
  }
}
