package dev.cellguard.internal.read;

import java.io.IOException;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Counts the rows of a limited scan, since the stock client's count can be off either way.
 *
 * <p>It ignores the limit after a region ends on a part of a row that says more may follow, as the
 * last part before hidden chunks does. And it counts rows that hold nothing for the caller, such as
 * those whose values have just been deleted.
 */
final class RowLimit {
  private long rowsLeft;
  private byte @Nullable [] row;
  private boolean reached;
  private boolean isShort;

  RowLimit(Scan scan) {
    rowsLeft = scan.getLimit();
  }

  /** Whether rows come in parts, so that the stock client had better not have the limit. */
  static boolean replacesStockLimit(Scan scan) {
    return scan.getLimit() > 0 && (scan.getBatch() > 0 || scan.getAllowPartialResults());
  }

  /** Whether a result is within the limit. It may be asked about one result again. */
  boolean admits(Result stored) {
    if (!Bytes.equals(row, stored.getRow())) {
      if (rowsLeft == 0) {
        reached = true;
        return false;
      }
      rowsLeft--;
      // The caller may change the array that a Result hands out.
      row = Bytes.copy(stored.getRow());
    }
    return true;
  }

  /** Notes that a result which it admitted has reached the caller. */
  void delivered(Result stored) {
    reached |= rowsLeft == 0 && !stored.mayHaveMoreCellsInRow();
  }

  /** Notes that the whole row which it admitted last had nothing for the caller. */
  void refund() {
    rowsLeft++;
    isShort = true;
  }

  boolean isReached() {
    return reached;
  }

  /** Limits a scan that goes on where the last was abandoned. */
  Scan toRowsLeft(Scan next) {
    isShort = false;
    return next.setLimit((int) rowsLeft);
  }

  /** The scan for the rows that a finished stock scan still owes, or null. */
  @Nullable Scan rest(Scan original) throws IOException {
    boolean owes = isShort && rowsLeft > 0 && !Bytes.equals(row, original.getStopRow());
    isShort = false;
    return owes ? new Scan(original).withStartRow(row, false).setLimit((int) rowsLeft) : null;
  }
}
