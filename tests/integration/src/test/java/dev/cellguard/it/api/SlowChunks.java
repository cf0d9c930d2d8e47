package dev.cellguard.it.api;

import java.util.List;
import java.util.Optional;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.coprocessor.ObserverContext;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessor;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessorEnvironment;
import org.apache.hadoop.hbase.coprocessor.RegionObserver;
import org.apache.hadoop.hbase.util.Threads;

/** Runs in the server, and delays the Gets that a read with this attribute gives rise to. */
public final class SlowChunks implements RegionCoprocessor, RegionObserver {
  static final String ATTRIBUTE = "slow";
  static final int DELAY_MS = 400;

  @Override
  public Optional<RegionObserver> getRegionObserver() {
    return Optional.of(this);
  }

  @Override
  public void preGetOp(
      ObserverContext<RegionCoprocessorEnvironment> context, Get get, List<Cell> results) {
    if (get.getAttribute(ATTRIBUTE) != null) {
      Threads.sleep(DELAY_MS);
    }
  }
}
