package dev.cellguard.internal.stock;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.cellguard.internal.concurrent.Futures;
import dev.cellguard.internal.retry.Fault;
import dev.cellguard.internal.retry.RetryBudget;
import dev.cellguard.internal.retry.RetryEngine;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;
import org.apache.hadoop.hbase.client.AdvancedScanResultConsumer;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.Consistency;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.ipc.CallTimeoutException;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * How far an asynchronous scan has come, so that it can go on after the stock scanner has failed.
 *
 * <p>That scanner keeps calling a dead server until its retries or its timeout run out. So a scan
 * runs in legs, normally brisk ones that give up within a second. The next leg starts after the
 * last row delivered, once that row's region is there. If that region was never the trouble, a
 * later one is, which only the stock scanner knows; then the next leg is a patient one. If the
 * server itself failed the scan, there is no outage, and the next leg has the user's own retries.
 */
final class ScanProgress {
  private static final long REAL_WAIT_NANOS = MILLISECONDS.toNanos(100);

  private final Scan scan;
  private final RetryEngine engine;
  private final RetryBudget budget;
  private final AsyncTable<AdvancedScanResultConsumer> brisk;
  private final AsyncTable<AdvancedScanResultConsumer> patient;

  private final AsyncTable<AdvancedScanResultConsumer> plain;
  private AsyncTable<AdvancedScanResultConsumer> table;
  private @Nullable Result last;
  private int rows;
  private boolean stalled;
  private long stalledNanos;

  ScanProgress(
      Scan scan,
      RetryEngine engine,
      RetryBudget budget,
      AsyncTable<AdvancedScanResultConsumer> brisk,
      AsyncTable<AdvancedScanResultConsumer> patient,
      AsyncTable<AdvancedScanResultConsumer> plain) {
    this.plain = plain;
    this.scan = copy(scan);
    this.engine = engine;
    this.budget = budget;
    // Only the stock scanner can go on in the middle of a row, for it keeps the read point.
    boolean givesParts = scan.getBatch() > 0 || scan.getAllowPartialResults();
    this.brisk = givesParts ? patient : brisk;
    this.patient = patient;
    this.table = this.brisk;
  }

  /** Returns a row of the first region that a scan needs, or null if that is not certain. */
  private static byte @Nullable [] firstRow(Scan scan) {
    byte[] start = scan.getStartRow();
    return !scan.isReversed() || (start.length > 0 && scan.includeStartRow()) ? start : null;
  }

  private static Scan copy(Scan scan) {
    try {
      return new Scan(scan);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns the table for the next leg. */
  AsyncTable<AdvancedScanResultConsumer> table() {
    return table;
  }

  /** Notes a result that has reached the caller. */
  void note(Result result) {
    if (!result.isCursor()) {
      // The last part of a row may have said that more could follow.
      boolean endsOpenRow =
          last != null
              && last.mayHaveMoreCellsInRow()
              && !Bytes.equals(last.getRow(), result.getRow());
      rows += endsOpenRow ? 1 : 0;
      last = result;
      rows += result.mayHaveMoreCellsInRow() ? 0 : 1;
      stalled = false;
    }
  }

  /** Returns what is left to scan, or null if the limit has been reached. */
  @Nullable Scan rest() {
    Scan rest = copy(scan);
    if (scan.getLimit() > 0) {
      rest.setLimit(scan.getLimit() - rows);
    }
    if (last != null) {
      rest.withStartRow(last.getRow(), false);
    }
    return scan.getLimit() > 0 && rows >= scan.getLimit() ? null : rest;
  }

  /** Completes when the next leg may start, or fails with the error for the caller. */
  CompletableFuture<?> recover(Throwable error) {
    long nowNanos = System.nanoTime();
    boolean fruitless = stalled;
    if (!stalled) {
      stalled = true;
      stalledNanos = nowNanos;
    }
    long leftMs =
        Math.min(budget.waitMs(), budget.timeoutMs())
            - NANOSECONDS.toMillis(nowNanos - stalledNanos);
    if (leftMs <= 0
        || (table == patient && (fruitless || last == null))
        || Fault.of(error) == Fault.REJECTED
        || Fault.causeOf(error) instanceof CallTimeoutException
        || (last != null && last.mayHaveMoreCellsInRow())) {
      return Futures.failed(error);
    }
    if (Fault.isServersAnswer(error)) {
      boolean hasHadItsRetries = table == plain;
      table = plain;
      return hasHadItsRetries ? Futures.failed(error) : CompletableFuture.completedFuture(scan);
    }
    byte[] row = last != null ? last.getRow() : firstRow(scan);
    if (row == null || scan.getConsistency() == Consistency.TIMELINE) {
      table = patient;
      return CompletableFuture.completedFuture(scan);
    }
    CompletableFuture<Boolean> ready = new CompletableFuture<>();
    Futures.onDone(
        engine.regionBack(patient.getName(), row, budget.withTimeoutMs(leftMs)),
        (passed, cause) -> {
          boolean waited = System.nanoTime() - nowNanos >= REAL_WAIT_NANOS;
          table = fruitless && !waited ? patient : brisk;
          if (cause == null) {
            ready.complete(passed);
          } else {
            ready.completeExceptionally(Fault.of(cause) == Fault.REJECTED ? cause : error);
          }
        });
    return ready;
  }
}
