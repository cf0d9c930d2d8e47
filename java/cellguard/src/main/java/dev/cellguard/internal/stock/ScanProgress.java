package dev.cellguard.internal.stock;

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
  private static final long REAL_WAIT_MS = 100;

  private final Scan scan;
  private final RetryEngine engine;
  private final Legs legs;
  private final AsyncTable<AdvancedScanResultConsumer> brisk;
  private AsyncTable<AdvancedScanResultConsumer> table;
  private @Nullable Result last;
  private int rows;
  private boolean stalled;

  /** Since the last row. Legs do not count, since a filter may find nothing for a long time. */
  private long waitedMs;

  /** The stock tables for each kind of leg, and how long to wait for regions without a row. */
  static final class Legs {
    final AsyncTable<AdvancedScanResultConsumer> brisk;
    final AsyncTable<AdvancedScanResultConsumer> patient;
    final AsyncTable<AdvancedScanResultConsumer> plain;
    final RetryBudget budget;

    Legs(
        AsyncTable<AdvancedScanResultConsumer> brisk,
        AsyncTable<AdvancedScanResultConsumer> patient,
        AsyncTable<AdvancedScanResultConsumer> plain,
        RetryBudget budget) {
      this.brisk = brisk;
      this.patient = patient;
      this.plain = plain;
      this.budget = budget;
    }
  }

  ScanProgress(Scan scan, RetryEngine engine, Legs legs) {
    this.scan = copy(scan);
    this.engine = engine;
    this.legs = legs;
    this.brisk = givesParts() ? legs.patient : legs.brisk;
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

  /** Notes results that have reached the caller. */
  void note(Result[] results) {
    if (givesParts()) {
      for (Result part : results) {
        // The last part of a row may have said that more could follow.
        boolean endsOpenRow =
            last != null
                && last.mayHaveMoreCellsInRow()
                && !Bytes.equals(last.getRow(), part.getRow());
        rows += endsOpenRow ? 1 : 0;
        rows += part.mayHaveMoreCellsInRow() ? 0 : 1;
        last = part;
      }
    } else {
      rows += results.length;
      last = results[results.length - 1];
    }
    stalled = false;
    waitedMs = 0;
  }

  /** Only the stock scanner can go on in the middle of a row, for it keeps the read point. */
  private boolean givesParts() {
    return scan.getBatch() > 0 || scan.getAllowPartialResults();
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
    long startMs = engine.scheduler().nowMs();
    boolean fruitless = stalled;
    stalled = true;
    long leftMs = Math.min(legs.budget.waitMs(), legs.budget.timeoutMs()) - waitedMs;
    if (leftMs <= 0
        || (table == legs.patient && (fruitless || last == null))
        || Fault.of(error) == Fault.REJECTED
        || Fault.causeOf(error) instanceof CallTimeoutException
        || (last != null && last.mayHaveMoreCellsInRow())) {
      return Futures.failed(error);
    }
    if (Fault.isServersAnswer(error)) {
      boolean hasHadItsRetries = table == legs.plain;
      table = legs.plain;
      return hasHadItsRetries ? Futures.failed(error) : CompletableFuture.completedFuture(scan);
    }
    byte[] row = last != null ? last.getRow() : firstRow(scan);
    if (row == null || scan.getConsistency() == Consistency.TIMELINE) {
      table = legs.patient;
      return CompletableFuture.completedFuture(scan);
    }
    CompletableFuture<Boolean> ready = new CompletableFuture<>();
    Futures.onDone(
        engine.regionBack(legs.patient.getName(), row, legs.budget.withTimeoutMs(leftMs)),
        (passed, cause) -> {
          long tookMs = engine.scheduler().nowMs() - startMs;
          waitedMs += tookMs;
          table = fruitless && tookMs < REAL_WAIT_MS ? legs.patient : brisk;
          if (cause == null) {
            ready.complete(passed);
          } else {
            ready.completeExceptionally(Fault.of(cause) == Fault.REJECTED ? cause : error);
          }
        });
    return ready;
  }
}
