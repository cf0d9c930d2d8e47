package dev.cellguard.internal.outage;

import java.io.IOException;
import org.apache.hadoop.hbase.HRegionLocation;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Get;

/** What gates ask of HBase. Each method blocks, and tries once where the client allows it. */
interface Prober {
  /** Finds a row's region, in the location cache if a failure has not removed it. */
  HRegionLocation locate(TableName table, byte[] row) throws IOException;

  void send(TableName table, Get probe) throws IOException;

  boolean isDisabled(TableName table) throws IOException;
}
