package dev.cellguard.internal.filter;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellComparator;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.client.Query;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.util.Bytes;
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
  private final boolean defersFamilies;

  private final Set<byte[]> endedFamilies = new TreeSet<>(Bytes.BYTES_COMPARATOR);

  /**
   * Where a custom filter has sent each family's scan. A stock one would reject the rows before
   * that place anyway, but a custom one may count on never seeing them.
   */
  private final @Nullable Map<byte[], Cell> rowHints;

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
    // With no filter the server has counted versions already, leaving delete markers out.
    maxVersions = filter == null ? Integer.MAX_VALUE : scan.getMaxVersions();
    familyOffset = scan.getRowOffsetPerColumnFamily();
    familyLimit = scan.getMaxResultsPerColumnFamily();
    defersFamilies = filter != null && loadsOnDemand(scan) && defersFamilies(filter);
    rowHints =
        CustomFilters.mayReadValues(filter, Collections.emptySet())
            ? new TreeMap<>(Bytes.BYTES_COMPARATOR)
            : null;
  }

  /** Whether a server with default settings would put off the families that a filter lets it. */
  public static boolean loadsOnDemand(Query query) {
    return !Boolean.FALSE.equals(query.getLoadColumnFamiliesOnDemandValue())
        && !(query instanceof Scan && ((Scan) query).isReversed());
  }

  /** Whether the filter judges whole rows, and some families have no part in the verdict. */
  static boolean defersFamilies(Filter filter) {
    try {
      // No family has an empty name, so this stands for one that the filter does not mention.
      return filter.hasFilterRow() && !filter.isFamilyEssential(HConstants.EMPTY_BYTE_ARRAY);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Begins the row that this cell is the first of. */
  public void startRow(Cell first) throws IOException {
    previous = null;
    rowRejected = filter != null && (filter.filterAllRemaining() || filter.filterRowKey(first));
  }

  /** Begins the current row again, which has not been judged yet. */
  public void restartRow(Cell first) throws IOException {
    if (filter != null) {
      filter.reset();
    }
    startRow(first);
  }

  /** Returns the kept cells of the row, or of its next part, as the filter transforms them. */
  public List<Cell> apply(List<Cell> cells) throws IOException {
    List<Cell> kept = new ArrayList<>();
    if (rowRejected) {
      return kept;
    }
    List<Cell> deferred = new ArrayList<>();
    for (Cell cell : cells) {
      if (defersFamilies && !requireNonNull(filter).isFamilyEssential(CellUtil.cloneFamily(cell))) {
        deferred.add(cell);
      } else {
        offer(cell, kept);
      }
    }
    boolean hadCells = !kept.isEmpty();
    if (filter != null && filter.hasFilterRow()) {
      filter.filterRowCells(kept);
      if (!kept.isEmpty() && filter.filterRow()) {
        return new ArrayList<>();
      }
    }
    if (hadCells && !deferred.isEmpty()) {
      for (Cell cell : deferred) {
        offer(cell, kept);
      }
      kept.sort(CellComparator.getInstance());
    }
    return kept;
  }

  /** Ends the current row. */
  public void endRow() throws IOException {
    if (filter != null) {
      filter.reset();
      stopped |= filter.filterAllRemaining();
    }
  }

  /** Whether the filter wants nothing more from this region. */
  public boolean isStopped() {
    return stopped;
  }

  /** Stops if a replay has that judged the current row in this one's place. */
  public void stopWith(FilterReplay standIn) {
    stopped |= standIn.stopped;
  }

  private void offer(Cell cell, List<Cell> kept) throws IOException {
    if (keeps(cell)) {
      kept.add(filter == null ? cell : filter.transformCell(cell));
    }
  }

  private boolean keeps(Cell cell) throws IOException {
    advanceTo(cell);
    if (hasEnded(cell) || skipFamily || skipColumn || (hint != null && isBefore(cell, hint))) {
      return false;
    }
    if (isJumpedOver(cell)) {
      return false;
    }
    boolean included = filter == null || includes(filter, cell);
    // The server finds that out at the family's next cell, whichever row that is in.
    hasEnded(cell);
    if (!included) {
      return false;
    }
    if (++keptInColumn > maxVersions) {
      skipColumn = true;
      return false;
    }
    keptInFamily++;
    if (familyLimit >= 0 && keptInFamily > familyOffset) {
      // At once, so that the filter is not shown the next cell.
      skipFamily |= keptInFamily - familyOffset >= familyLimit;
    }
    return keptInFamily > familyOffset;
  }

  /**
   * Ends a family's scan for the rest of the region if the filter wants nothing more. One that only
   * counts a row's columns changes its mind in the next row, where the other families go on.
   */
  private boolean hasEnded(Cell cell) throws IOException {
    if (filter != null && filter.filterAllRemaining()) {
      endedFamilies.add(CellUtil.cloneFamily(cell));
    }
    return !endedFamilies.isEmpty() && endedFamilies.contains(CellUtil.cloneFamily(cell));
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
      Cell next = judge.getNextCellHint(cell);
      // A server follows only a hint in the scan's direction, so a reversed one never skips
      // columns.
      int order = next == null ? 0 : CellComparator.getInstance().compare(next, cell);
      hint = (judge.isReversed() ? order < 0 : order > 0) ? next : null;
      if (rowHints != null && hint != null && !CellUtil.matchingRows(cell, hint)) {
        rowHints.put(CellUtil.cloneFamily(cell), hint);
      }
    }
    skipColumn =
        code == Filter.ReturnCode.NEXT_COL || code == Filter.ReturnCode.INCLUDE_AND_NEXT_COL;
    skipFamily =
        code == Filter.ReturnCode.NEXT_ROW || code == Filter.ReturnCode.INCLUDE_AND_SEEK_NEXT_ROW;
    return code == Filter.ReturnCode.INCLUDE
        || code == Filter.ReturnCode.INCLUDE_AND_NEXT_COL
        || code == Filter.ReturnCode.INCLUDE_AND_SEEK_NEXT_ROW;
  }

  private boolean isJumpedOver(Cell cell) {
    Cell target = rowHints == null ? null : rowHints.get(CellUtil.cloneFamily(cell));
    if (target == null) {
      return false;
    }
    CellComparator order = CellComparator.getInstance();
    return requireNonNull(filter).isReversed()
        ? order.compareRows(cell, target) > 0
        : order.compare(cell, target) < 0;
  }

  /** A hint in another row lies ahead, whichever way the scan runs. */
  private static boolean isBefore(Cell cell, Cell target) {
    return !CellUtil.matchingRows(cell, target)
        || CellComparator.getInstance().compare(cell, target) < 0;
  }
}
