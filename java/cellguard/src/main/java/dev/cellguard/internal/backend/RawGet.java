package dev.cellguard.internal.backend;

import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.util.Bytes;

/** Makes a Get raw. HBase's API has that only for scans, which cannot be batched. */
public final class RawGet {
  /** A server runs a Get as a Scan with the same attributes, and this one makes a Scan raw. */
  public static final String ATTRIBUTE = "_raw_";

  private RawGet() {}

  /** Has a Get of whole families return every stored version, and delete markers too. */
  public static Get of(Get get) {
    // The master removes an expired MOB file, and leaves its references to the next compaction.
    get.setAttribute("empty.value.on.mobcell.miss", Bytes.toBytes(true));
    return get.readAllVersions().setAttribute(ATTRIBUTE, Bytes.toBytes(true));
  }
}
