package dev.cellguard.it.outage;

import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.coprocessor.ObserverContext;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessor;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessorEnvironment;
import org.apache.hadoop.hbase.coprocessor.RegionObserver;
import org.apache.hadoop.hbase.regionserver.MiniBatchOperationInProgress;

/** Lets a test act inside the servers, which share its JVM, just before or after a write. */
public final class Saboteur implements RegionCoprocessor, RegionObserver {
  static final Map<TableName, Hook> BEFORE = new ConcurrentHashMap<>();
  static final Map<TableName, Hook> AFTER = new ConcurrentHashMap<>();

  /** Runs on the server's handler thread, with the first mutation of a batch. */
  interface Hook {
    void run(Mutation mutation) throws IOException;
  }

  @Override
  public Optional<RegionObserver> getRegionObserver() {
    return Optional.of(this);
  }

  @Override
  public void preBatchMutate(
      ObserverContext<RegionCoprocessorEnvironment> context,
      MiniBatchOperationInProgress<Mutation> batch)
      throws IOException {
    run(BEFORE, context, batch);
  }

  @Override
  public void postBatchMutateIndispensably(
      ObserverContext<RegionCoprocessorEnvironment> context,
      MiniBatchOperationInProgress<Mutation> batch,
      boolean success)
      throws IOException {
    if (success) {
      run(AFTER, context, batch);
    }
  }

  private static void run(
      Map<TableName, Hook> hooks,
      ObserverContext<RegionCoprocessorEnvironment> context,
      MiniBatchOperationInProgress<Mutation> batch)
      throws IOException {
    Hook hook = hooks.get(context.getEnvironment().getRegionInfo().getTable());
    if (hook != null) {
      hook.run(batch.getOperation(0));
    }
  }
}
