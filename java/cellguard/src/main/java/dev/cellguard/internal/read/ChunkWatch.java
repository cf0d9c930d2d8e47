package dev.cellguard.internal.read;

import dev.cellguard.internal.codec.Marks;
import java.io.IOException;
import java.util.Arrays;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Keeps chunks out of a scan without paying for a filter, which costs a server an eighth of its
 * speed, where there are none.
 *
 * <p>The scan starts unfiltered and asks for cursors, which the stock client gives for each reply
 * that completes no row. After a row with reserved cells, or such a reply, the scan goes on with
 * the filter for a stretch of rows, and then tries without. The stretches grow while chunks keep
 * turning up, so the bytes that are wasted stay small beside the answer.
 *
 * <p>Partial results would show chunks sooner, but a stock scanner that reopens may take the parts
 * of one row from two of its states.
 */
final class ChunkWatch {
  private static final int FIRST_STRETCH_ROWS = 1000;
  private static final int STRETCH_GROWTH = 8;

  /** Going without the filter for this many rows repays starting over twice. */
  private static final long PAYING_ROWS = 100_000;

  private final ReadPlan plan;
  private final Scan unfiltered;

  private boolean isFiltered;
  private boolean metChunks;
  private int stretchRows;
  private long rows;
  private @Nullable Result last;

  ChunkWatch(ReadPlan plan, Scan unfiltered) {
    this.plan = plan;
    this.unfiltered = unfiltered;
  }

  /** Finishes a stock scan that is about to start. */
  void start(Scan next) {
    if (!isFiltered) {
      MobReferences.askFor(next);
    }
  }

  /** Whether a row may lack values, and so is left to {@link #nextScan}. */
  boolean stopsBefore(Result stored) {
    boolean stops =
        !isFiltered && Arrays.stream(stored.rawCells()).anyMatch(MobReferences::mayBeOne);
    metChunks |= stops;
    return stops;
  }

  /** Counts a row that the caller has had all of. */
  void count(Result stored) {
    rows++;
    last = stored;
  }

  /** Looks at a row that needed work. */
  void inspect(Result stored) {
    metChunks |= !isFiltered && Arrays.stream(stored.rawCells()).anyMatch(Marks::isReserved);
  }

  /** Notes a reply that completed no row. */
  void noteCursor() {
    metChunks |= !isFiltered;
  }

  /** Whether the current stock scan should be abandoned for {@link #nextScan}. */
  boolean metChunks() {
    return metChunks;
  }

  /** The stock scan to go on with, or null if there are no more rows. */
  @Nullable Scan nextScan() throws IOException {
    boolean hasLimit = unfiltered.getLimit() > 0;
    boolean goesOn = metChunks || (isFiltered && !hasLimit && rows >= stretchRows);
    isFiltered = metChunks;
    metChunks = false;
    // From a cell, because the caller may have changed the array that the Result handed out.
    byte[] lastRow = !goesOn || last == null ? null : CellUtil.cloneRow(last.rawCells()[0]);
    if (!goesOn || (lastRow != null && Bytes.equals(lastRow, unfiltered.getStopRow()))) {
      isFiltered = false;
      return null;
    }
    // Not from a cursor's row, for the stock client may still hold the row before that one.
    Scan next = new Scan(unfiltered);
    if (lastRow != null) {
      next.withStartRow(lastRow, false);
    }
    if (isFiltered) {
      stretchRows =
          stretchRows == 0 || rows >= PAYING_ROWS
              ? FIRST_STRETCH_ROWS
              : (int) Math.min(Integer.MAX_VALUE, (long) stretchRows * STRETCH_GROWTH);
      plan.hideChunksIn(next).setNeedCursorResult(false);
      if (!hasLimit) {
        next.setLimit(stretchRows);
      }
    }
    rows = 0;
    return next;
  }
}
