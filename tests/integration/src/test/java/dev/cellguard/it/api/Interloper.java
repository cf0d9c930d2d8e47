package dev.cellguard.it.api;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.client.Append;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.CheckAndMutateResult;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.RowMutations;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.coprocessor.ObserverContext;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessor;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessorEnvironment;
import org.apache.hadoop.hbase.coprocessor.RegionObserver;
import org.apache.hadoop.hbase.regionserver.InternalScanner;
import org.apache.hadoop.hbase.regionserver.Region;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.hbase.util.Threads;
import org.apache.hadoop.hbase.wal.WALEdit;

/**
 * Runs in the server. It can change a row just before a conditional write is judged or a chunk is
 * fetched, and it counts the bytes that reads return.
 */
public final class Interloper implements RegionCoprocessor, RegionObserver {
  /** On a Put: deletes its version just before the next conditional write in the region. */
  static final String UNDONE_BEFORE_SWEEP = "undone";

  /** On a read: no chunk can be had by name, as if each went just too early. */
  static final String LOSES_EVERY_RACE = "late";

  /** On a conditional write's first mutation: the reply comes long after it was applied. */
  static final String REPLIES_LATE = "slow reply";

  /** On an Append: fails it if it reaches the server as one. */
  static final String MUST_NOT_BE_AN_APPEND = "no append";

  static final int LATE_MS = 4000;

  private static final String COUNT = "count";

  private final AtomicReference<Delete> pending = new AtomicReference<>();
  private final AtomicLong returnedBytes = new AtomicLong();

  /** The bytes of values that reads of the table have returned since this was last asked. */
  static long takeReturnedBytes(Table stock) throws IOException {
    return Bytes.toLong(stock.get(new Get(new byte[1]).setAttribute(COUNT, new byte[0])).value());
  }

  @Override
  public Optional<RegionObserver> getRegionObserver() {
    return Optional.of(this);
  }

  @Override
  public void prePut(ObserverContext<RegionCoprocessorEnvironment> context, Put put, WALEdit edit) {
    if (put.getAttribute(UNDONE_BEFORE_SWEEP) != null) {
      Cell cell = put.getFamilyCellMap().firstEntry().getValue().get(0);
      pending.set(
          new Delete(put.getRow())
              .addColumn(
                  CellUtil.cloneFamily(cell), CellUtil.cloneQualifier(cell), cell.getTimestamp()));
    }
  }

  @Override
  public Result preAppend(ObserverContext<RegionCoprocessorEnvironment> context, Append append)
      throws IOException {
    if (append.getAttribute(MUST_NOT_BE_AN_APPEND) != null) {
      throw new DoNotRetryIOException("An Append arrived");
    }
    return null;
  }

  @Override
  public CheckAndMutateResult preCheckAndMutate(
      ObserverContext<RegionCoprocessorEnvironment> context,
      CheckAndMutate write,
      CheckAndMutateResult result)
      throws IOException {
    Delete undo = pending.getAndSet(null);
    if (undo != null) {
      context.getEnvironment().getRegion().delete(undo);
    }
    return result;
  }

  @Override
  public CheckAndMutateResult postCheckAndMutate(
      ObserverContext<RegionCoprocessorEnvironment> context,
      CheckAndMutate write,
      CheckAndMutateResult result) {
    if (result.isSuccess()
        && write.getAction() instanceof RowMutations several
        && several.getMutations().get(0).getAttribute(REPLIES_LATE) != null) {
      Threads.sleep(LATE_MS);
    }
    return result;
  }

  @Override
  public void postGetOp(
      ObserverContext<RegionCoprocessorEnvironment> context, Get get, List<Cell> results) {
    if (get.getAttribute(COUNT) != null) {
      results.add(
          new KeyValue(get.getRow(), new byte[1], null, Bytes.toBytes(returnedBytes.getAndSet(0))));
      return;
    }
    if (get.getAttribute(LOSES_EVERY_RACE) != null) {
      results.removeIf(cell -> cell.getQualifierLength() == 52);
      awaitNewerVersion(context.getEnvironment().getRegion());
    }
    results.forEach(cell -> returnedBytes.addAndGet(cell.getValueLength()));
  }

  @Override
  public boolean postScannerNext(
      ObserverContext<RegionCoprocessorEnvironment> context,
      InternalScanner scanner,
      List<Result> results,
      int limit,
      boolean hasNext) {
    for (Result result : results) {
      result.listCells().forEach(cell -> returnedBytes.addAndGet(cell.getValueLength()));
    }
    return hasNext;
  }

  /** A reader that lost a race finds another value when it looks again. */
  private static void awaitNewerVersion(Region region) {
    long writes = region.getWriteRequestsCount();
    for (int tries = 0; tries < 5000 && region.getWriteRequestsCount() < writes + 4; tries++) {
      Threads.sleep(1);
    }
  }
}
