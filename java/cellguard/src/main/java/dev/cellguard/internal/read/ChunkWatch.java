package dev.cellguard.internal.read;

import dev.cellguard.internal.codec.Marks;
import dev.cellguard.internal.support.Copies;
import dev.cellguard.internal.support.Futures;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Keeps chunks out of a scan without paying for a filter, which costs a server an eighth of its
 * speed, where there are none.
 *
 * <p>The scan starts unfiltered, and takes rows in parts of bounded size, which are joined here. At
 * the first reserved cell it starts again from that row with the filter on, for a stretch of rows,
 * and then tries without. The stretches grow while chunks keep turning up, so the bytes that are
 * wasted stay small beside the answer.
 */
final class ChunkWatch {
  private static final int FIRST_STRETCH_ROWS = 1000;
  private static final int STRETCH_GROWTH = 8;
  private static final int MAX_RESTARTS_OF_A_ROW = 10;

  /** Going without the filter for this many rows repays starting over twice. */
  private static final long PAYING_ROWS = 100_000;

  private final Scan unfiltered;
  private final @Nullable Filter hiding;

  private final List<Cell> openRow = new ArrayList<>();
  private @Nullable Result lastPart;

  private boolean isFiltered;
  private int stretchRows;
  private long rows;
  private @Nullable Result last;
  private byte @Nullable [] rowWithChunks;
  private byte @Nullable [] restartedRow;
  private int restarts;

  /**
   * Starts to watch.
   *
   * @param hiding the filter to turn on, or null if any would change the answer. Chunks are then
   *     dropped as they come.
   */
  ChunkWatch(Scan unfiltered, @Nullable Filter hiding) {
    this.unfiltered = unfiltered;
    this.hiding = hiding;
  }

  /** Whether a result with no reserved cell is a whole row. */
  boolean isWhole(Result stored) {
    return lastPart == null && !stored.mayHaveMoreCellsInRow();
  }

  /** Counts a whole row. */
  void count(Result row) {
    rows++;
    last = row;
  }

  /** Takes a row or a part of one, and adds the rows that it completes to {@code out}. */
  void take(Result stored, Collection<Result> out) {
    if (lastPart != null && !Bytes.equals(lastPart.getRow(), stored.getRow())) {
      closeRow(out);
    }
    for (Cell cell : stored.rawCells()) {
      if (!Marks.isReserved(cell)) {
        openRow.add(cell);
      } else if (hiding != null && !isFiltered) {
        rowWithChunks = stored.getRow();
        openRow.clear();
        lastPart = null;
        return;
      }
    }
    lastPart = stored;
    if (!stored.mayHaveMoreCellsInRow()) {
      closeRow(out);
    }
  }

  /** Drops the open row, whose stock scan has failed, so that {@link #nextScan} starts with it. */
  void restartRow(Throwable failure) throws IOException {
    if (lastPart == null) {
      return;
    }
    restarts = Bytes.equals(restartedRow, lastPart.getRow()) ? restarts + 1 : 1;
    if (restarts > MAX_RESTARTS_OF_A_ROW) {
      throw Futures.rethrow(failure);
    }
    restartedRow = lastPart.getRow();
    rowWithChunks = restartedRow;
    openRow.clear();
    lastPart = null;
  }

  /** Ends the open row, whose last part may have said that more could follow. */
  void closeRow(Collection<Result> out) {
    if (lastPart != null && !openRow.isEmpty()) {
      Result row = Copies.withCells(lastPart, openRow, false);
      count(row);
      out.add(row);
    }
    openRow.clear();
    lastPart = null;
  }

  @Nullable Filter hidingFilter() {
    return hiding;
  }

  boolean holdsRow() {
    return lastPart != null;
  }

  /** Whether the current stock scan should be abandoned for {@link #nextScan}. */
  boolean metChunks() {
    return rowWithChunks != null;
  }

  /** The stock scan to go on with, or null if the last one reached its own end. */
  @Nullable Scan nextScan() throws IOException {
    Scan next;
    if (rowWithChunks != null) {
      stretchRows =
          stretchRows == 0 || rows >= PAYING_ROWS
              ? FIRST_STRETCH_ROWS
              : (int) Math.min(Integer.MAX_VALUE, (long) stretchRows * STRETCH_GROWTH);
      next = new Scan(unfiltered).withStartRow(rowWithChunks, true).setFilter(hiding);
      if (unfiltered.getLimit() <= 0) {
        next.setLimit(stretchRows);
      }
    } else if (isFiltered
        && unfiltered.getLimit() <= 0
        && rows >= stretchRows
        && last != null
        && !Bytes.equals(last.getRow(), unfiltered.getStopRow())) {
      next = new Scan(unfiltered).withStartRow(last.getRow(), false);
    } else {
      isFiltered = false;
      return null;
    }
    isFiltered = rowWithChunks != null;
    rowWithChunks = null;
    rows = 0;
    return next;
  }
}
