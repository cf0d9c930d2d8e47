package dev.cellguard.internal.read;

import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.filter.FilterReplay;
import dev.cellguard.internal.messages.ReadFailures;
import dev.cellguard.internal.requests.Copies;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/** The parts of a scan that move to the client with its filter: regions, batches and the limit. */
final class ScanReplay {
  private final Backend backend;
  private final ReadPlan plan;
  private final Scan scan;
  private final Scan serverScan;

  // A server starts the filter afresh in each region, which a PageFilter's users can see.
  private @Nullable RegionInfo region;
  private FilterReplay filter;
  private boolean regionHadRows;

  /** Whether {@link #begin} has started a row and {@link #end} has not followed. */
  private boolean isBegun;

  private @Nullable Result openRow;
  private final List<Cell> pending = new ArrayList<>();
  private boolean rowHadCells;
  private long rowsLeft;

  ScanReplay(Backend backend, ReadPlan plan, Scan serverScan) {
    this.backend = backend;
    this.plan = plan;
    this.scan = (Scan) plan.query();
    this.serverScan = serverScan;
    this.filter = plan.newReplay();
    this.rowsLeft = scan.getLimit() > 0 ? scan.getLimit() : Long.MAX_VALUE;
  }

  /** Readies the filter for a stored result. Returns null if the result is not wanted. */
  @Nullable FilterReplay begin(Result stored, List<Result> out) throws IOException {
    if (isBegun || (openRow != null && Bytes.equals(openRow.getRow(), stored.getRow()))) {
      return filter;
    }
    closeRow(out);
    if (isSatisfied()) {
      return null;
    }
    if (region == null || !region.containsRow(stored.getRow())) {
      region = backend.regionOf(stored.getRow());
      startRegion();
    }
    filter.startRow(stored.rawCells()[0]);
    isBegun = true;
    return filter;
  }

  /**
   * Drops a filter that a failure stopped halfway through a stored result. A new one takes the row
   * from its start, as on a server whose scanner is reopened.
   */
  void dropFilter(Result stored) throws RefusedException {
    if (openRow != null) {
      throw ReadFailures.recordRefusal(
          backend.table(),
          stored.rawCells()[0],
          "a fetch failed while its row was being filtered in parts; scan again");
    }
    filter = plan.newReplay();
    isBegun = false;
  }

  /** Takes the cells that the filter kept of a stored result. */
  void end(Result stored, List<Cell> kept, List<Result> out) throws IOException {
    isBegun = false;
    openRow = stored;
    pending.addAll(kept);
    rowHadCells |= !kept.isEmpty();
    int batch = scan.getBatch() > 0 ? scan.getBatch() : Integer.MAX_VALUE;
    while (pending.size() > batch) {
      emit(stored, batch, true, out);
    }
    if (!stored.mayHaveMoreCellsInRow()) {
      closeRow(out);
    } else if (scan.getAllowPartialResults()) {
      emit(stored, pending.size(), true, out);
    }
  }

  void closeRow(List<Result> out) throws IOException {
    if (openRow == null) {
      return;
    }
    emit(openRow, pending.size(), false, out);
    if (rowHadCells) {
      rowsLeft--;
      regionHadRows = true;
    }
    rowHadCells = false;
    openRow = null;
    filter.endRow();
  }

  boolean isSatisfied() {
    return rowsLeft == 0 || filter.isStopped();
  }

  /** Like a server, goes on to the next region unless the filter stopped before passing a row. */
  @Nullable Scan nextScan() throws IOException {
    if (region == null || rowsLeft == 0 || !filter.isStopped() || !regionHadRows) {
      return null;
    }
    boolean reversed = scan.isReversed();
    byte[] edge = reversed ? region.getStartKey() : region.getEndKey();
    byte[] stop = scan.getStopRow();
    int order = stop.length == 0 ? -1 : Bytes.compareTo(edge, stop) * (reversed ? -1 : 1);
    if (edge.length == 0 || order > 0 || (order == 0 && (reversed || !scan.includeStopRow()))) {
      return null;
    }
    region = null;
    startRegion();
    return new Scan(serverScan).withStartRow(edge, !reversed);
  }

  private void startRegion() {
    filter = plan.newReplay();
    regionHadRows = false;
  }

  private void emit(Result like, int count, boolean rowGoesOn, List<Result> out) {
    if (count > 0) {
      List<Cell> cells = pending.subList(0, count);
      out.add(Copies.withCells(like, cells, rowGoesOn));
      cells.clear();
    }
  }
}
