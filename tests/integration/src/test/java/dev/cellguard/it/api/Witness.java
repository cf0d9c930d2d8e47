package dev.cellguard.it.api;

import java.util.Optional;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.coprocessor.ObserverContext;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessor;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessorEnvironment;
import org.apache.hadoop.hbase.coprocessor.RegionObserver;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.hbase.wal.WALEdit;

/** Runs in the server, and adds to each Put a cell that says how the Put arrived. */
public final class Witness implements RegionCoprocessor, RegionObserver {
  static final String NOTE = "note";
  static final byte[] COLUMN = Bytes.toBytes("witness");

  @Override
  public Optional<RegionObserver> getRegionObserver() {
    return Optional.of(this);
  }

  @Override
  public void prePut(ObserverContext<RegionCoprocessorEnvironment> context, Put put, WALEdit edit) {
    String seen =
        Bytes.toString(put.getAttribute(NOTE))
            + (" " + put.getDurability())
            + (put.size() > 1 ? " with chunks" : "");
    put.addColumn(put.getFamilyCellMap().firstKey(), COLUMN, Bytes.toBytes(seen));
  }
}
