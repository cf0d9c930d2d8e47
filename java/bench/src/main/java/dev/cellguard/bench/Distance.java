package dev.cellguard.bench;

import java.util.Optional;
import org.apache.hadoop.hbase.coprocessor.ObserverContext;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessor;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessorEnvironment;
import org.apache.hadoop.hbase.coprocessor.RegionObserver;
import org.apache.hadoop.hbase.regionserver.Region;
import org.apache.hadoop.hbase.util.Threads;

/** Delays each write request to a one-region table, as a network would. It holds no row lock. */
public final class Distance implements RegionCoprocessor, RegionObserver {
  static final int LATENCY_MS = 5;

  @Override
  public Optional<RegionObserver> getRegionObserver() {
    return Optional.of(this);
  }

  @Override
  public void postStartRegionOperation(
      ObserverContext<RegionCoprocessorEnvironment> context, Region.Operation operation) {
    if (operation == Region.Operation.BATCH_MUTATE) {
      Threads.sleep(LATENCY_MS);
    }
  }
}
