package dev.cellguard.internal.filter;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellComparator;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.filter.Filter;
import org.jspecify.annotations.Nullable;

/**
 * Runs a filter over a row's cells the way that a region server does, in {@code RegionScannerImpl}
 * and {@code UserScanQueryMatcher}, with the version and per-family limits that follow it there.
 */
public final class FilterReplay {
  private final @Nullable Filter filter;
  private final int maxVersions;
  private final int familyOffset;
  private final int familyLimit;

  private boolean rowRejected;
  private boolean stopped;

  // A server scans each family on its own, so these start afresh in each.
  private @Nullable Cell previous;
  private boolean skipFamily;
  private int keptInFamily;
  private @Nullable Cell hint;

  private boolean skipColumn;
  private int keptInColumn;

  /** Starts a replay of the scan's filter and limits, in the state that a region starts with. */
  public FilterReplay(Scan scan) {
    filter = scan.hasFilter() ? FilterTree.copy(scan.getFilter()) : null;
    if (filter != null && scan.isReversed()) {
      filter.setReversed(true);
    }
    // With no filter the server has counted versions already, and has left delete markers out of
    // it.
    maxVersions = filter == null ? Integer.MAX_VALUE : scan.getMaxVersions();
    familyOffset = scan.getRowOffsetPerColumnFamily();
    familyLimit = scan.getMaxResultsPerColumnFamily();
  }

  /** Begins the row that this cell is the first of. */
  public void startRow(Cell first) throws IOException {
    previous = null;
    rowRejected = filter != null && (filter.filterAllRemaining() || filter.filterRowKey(first));
  }

  /** Returns the kept cells of the row, or of its next part, as the filter transforms them. */
  public List<Cell> apply(List<Cell> cells) throws IOException {
    List<Cell> kept = new ArrayList<>();
    if (rowRejected) {
      return kept;
    }
    for (Cell cell : cells) {
      if (keeps(cell)) {
        kept.add(filter == null ? cell : filter.transformCell(cell));
      }
    }
    if (filter != null && filter.hasFilterRow()) {
      filter.filterRowCells(kept);
      if (!kept.isEmpty() && filter.filterRow()) {
        kept.clear();
      }
    }
    return kept;
  }

  /** Ends the current row. */
  public void endRow() throws IOException {
    if (filter != null) {
      stopped |= filter.filterAllRemaining();
      filter.reset();
    }
  }

  /** Whether the filter wants nothing more from this region. */
  public boolean isStopped() {
    return stopped;
  }

  private boolean keeps(Cell cell) throws IOException {
    advanceTo(cell);
    if (skipFamily || skipColumn || (hint != null && isBefore(cell, hint))) {
      return false;
    }
    if (filter != null && (filter.filterAllRemaining() || !includes(filter, cell))) {
      return false;
    }
    if (++keptInColumn > maxVersions) {
      skipColumn = true;
      return false;
    }
    keptInFamily++;
    if (familyLimit >= 0 && keptInFamily > (long) familyOffset + familyLimit) {
      skipFamily = true;
      return false;
    }
    return keptInFamily > familyOffset;
  }

  private void advanceTo(Cell cell) {
    Cell before = previous;
    boolean newFamily = before == null || !CellUtil.matchingFamily(before, cell);
    if (newFamily) {
      skipFamily = false;
      keptInFamily = 0;
      hint = null;
    }
    if (before == null || newFamily || !CellUtil.matchingQualifier(before, cell)) {
      skipColumn = false;
      keptInColumn = 0;
    }
    previous = cell;
  }

  private boolean includes(Filter judge, Cell cell) throws IOException {
    Filter.ReturnCode code = judge.filterCell(cell);
    if (code == Filter.ReturnCode.SEEK_NEXT_USING_HINT) {
      hint = judge.getNextCellHint(cell);
    }
    skipColumn =
        code == Filter.ReturnCode.NEXT_COL || code == Filter.ReturnCode.INCLUDE_AND_NEXT_COL;
    skipFamily =
        code == Filter.ReturnCode.NEXT_ROW || code == Filter.ReturnCode.INCLUDE_AND_SEEK_NEXT_ROW;
    return code == Filter.ReturnCode.INCLUDE
        || code == Filter.ReturnCode.INCLUDE_AND_NEXT_COL
        || code == Filter.ReturnCode.INCLUDE_AND_SEEK_NEXT_ROW;
  }

  /** A hint in another row lies ahead, whichever way the scan runs. */
  private static boolean isBefore(Cell cell, Cell target) {
    return !CellUtil.matchingRows(cell, target)
        || CellComparator.getInstance().compare(cell, target) < 0;
  }
}
