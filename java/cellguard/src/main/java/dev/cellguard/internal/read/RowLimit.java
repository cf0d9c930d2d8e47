package dev.cellguard.internal.read;

import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Counts the rows of a limited scan. The stock client miscounts, and then ignores the limit, when a
 * region ends on a part of a row that says more may follow. Hidden chunks can make the last part of
 * their row say so.
 */
final class RowLimit {
  private long rowsLeft;
  private byte @Nullable [] row;
  private boolean reached;

  RowLimit(Scan scan) {
    rowsLeft = scan.getLimit();
  }

  /** Whether the miscount is likely, so that the stock client had better not have the limit. */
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
      row = stored.getRow();
    }
    return true;
  }

  /** Notes that a result which it admitted has reached the caller. */
  void delivered(Result stored) {
    reached |= rowsLeft == 0 && !stored.mayHaveMoreCellsInRow();
  }

  boolean isReached() {
    return reached;
  }
}
