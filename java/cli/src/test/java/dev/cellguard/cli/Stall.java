package dev.cellguard.cli;

import java.util.Optional;
import org.apache.hadoop.hbase.coprocessor.ObserverContext;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessor;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessorEnvironment;
import org.apache.hadoop.hbase.coprocessor.RegionObserver;
import org.apache.hadoop.hbase.regionserver.FlushLifeCycleTracker;
import org.apache.hadoop.hbase.util.Threads;

/** Keeps its table's regions from ever flushing or closing, as a hung disk would. */
public final class Stall implements RegionCoprocessor, RegionObserver {
  @Override
  public Optional<RegionObserver> getRegionObserver() {
    return Optional.of(this);
  }

  @Override
  public void preFlush(
      ObserverContext<RegionCoprocessorEnvironment> context, FlushLifeCycleTracker tracker) {
    Threads.sleep(Long.MAX_VALUE);
  }

  @Override
  public void preClose(ObserverContext<RegionCoprocessorEnvironment> context, boolean aborting) {
    Threads.sleep(Long.MAX_VALUE);
  }
}
