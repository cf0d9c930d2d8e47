package dev.cellguard.it.outage;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.NotServingRegionException;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.coprocessor.ObserverContext;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessor;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessorEnvironment;
import org.apache.hadoop.hbase.coprocessor.RegionObserver;
import org.apache.hadoop.hbase.regionserver.MiniBatchOperationInProgress;
import org.apache.hadoop.hbase.util.Bytes;

/** Lets a test act inside the servers, which share its JVM, just before or after a write. */
public final class Saboteur implements RegionCoprocessor, RegionObserver {
  static final Map<TableName, Hook> BEFORE = new ConcurrentHashMap<>();
  static final Map<TableName, Hook> AFTER = new ConcurrentHashMap<>();

  /** Rows whose region seems away to every Get but one for the tests' own column. */
  static final Set<String> HIDDEN_CHUNKS = ConcurrentHashMap.newKeySet();

  /** Rows whose region seems away to every Get. */
  static final Set<String> UNREADABLE = ConcurrentHashMap.newKeySet();

  /** The attribute of a Scan that the server is to fail. */
  static final String FAIL = "fail";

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

  @Override
  public void preGetOp(
      ObserverContext<RegionCoprocessorEnvironment> context, Get get, List<Cell> cells)
      throws IOException {
    Set<byte[]> columns = get.getFamilyMap().get(Cases.FAMILY);
    boolean isTheCallers = columns != null && columns.size() == 1 && columns.contains(Cases.COLUMN);
    String row = Bytes.toString(get.getRow());
    if (UNREADABLE.contains(row) || (!isTheCallers && HIDDEN_CHUNKS.contains(row))) {
      throw new NotServingRegionException("Away");
    }
  }

  @Override
  public void preScannerOpen(ObserverContext<RegionCoprocessorEnvironment> context, Scan scan)
      throws IOException {
    if (scan.getAttribute(FAIL) != null) {
      throw new IOException("Failed as asked");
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
