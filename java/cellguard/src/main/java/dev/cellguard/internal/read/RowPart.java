package dev.cellguard.internal.read;

import dev.cellguard.internal.requests.Copies;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellComparator;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.client.Result;
import org.jspecify.annotations.Nullable;

/**
 * One part of a scanned row, in which a column has been read again. The column's fresh versions
 * take the places of the stored ones, here and in the parts that follow. It is immutable.
 */
final class RowPart {
  private final Result stored;
  private final Result cells;

  /** The last cell of the row before this part. */
  private final @Nullable Cell before;

  /** The versions of the last column that later parts are to hold, if it was read again. */
  private final @Nullable List<Cell> owed;

  private RowPart(Result stored, Result cells, @Nullable Cell before, @Nullable List<Cell> owed) {
    this.stored = stored;
    this.cells = cells;
    this.before = before;
    this.owed = owed;
  }

  /** A part as the server sent it. {@code before} may be of another row. */
  static RowPart of(Result stored, @Nullable Cell before) {
    boolean isSameRow = before != null && CellUtil.matchingRows(before, stored.getRow());
    return new RowPart(stored, stored, isSameRow ? before : null, null);
  }

  /** The part that follows this one. */
  RowPart next(Result following) {
    Cell column = lastOf(stored);
    RowPart next = of(following, cells.isEmpty() ? before : lastOf(cells));
    return owed != null && CellUtil.matchingRowColumn(following.rawCells()[0], column)
        ? next.renew(column, owed)
        : next;
  }

  Result cells() {
    return cells;
  }

  boolean isWholeRow() {
    return before == null && !stored.mayHaveMoreCellsInRow();
  }

  /** Whether the next part may have to come from {@link #next}. */
  boolean owesVersions() {
    return owed != null;
  }

  /** This part with a column's versions as they are now, but for those already delivered. */
  RowPart renew(Cell column, List<Cell> fresh) {
    CellComparator order = CellComparator.getInstance();
    List<Cell> due = new ArrayList<>(fresh);
    due.removeIf(cell -> before != null && order.compare(cell, before) <= 0);
    List<Cell> renewed =
        new ArrayList<>(cells.isEmpty() ? Collections.emptyList() : cells.listCells());
    renewed.removeIf(cell -> CellUtil.matchingColumn(cell, column));
    long places =
        stored.listCells().stream().filter(it -> CellUtil.matchingColumn(it, column)).count();
    int taken = (int) Math.min(places, due.size());
    renewed.addAll(due.subList(0, taken));
    renewed.sort(order);
    boolean goesOn =
        stored.mayHaveMoreCellsInRow() && CellUtil.matchingColumn(lastOf(stored), column);
    return new RowPart(
        stored,
        Copies.withCells(stored, renewed),
        before,
        goesOn ? due.subList(taken, due.size()) : owed);
  }

  private static Cell lastOf(Result result) {
    return result.rawCells()[result.size() - 1];
  }
}
