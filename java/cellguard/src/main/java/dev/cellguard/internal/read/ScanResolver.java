package dev.cellguard.internal.read;

import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.codec.Marks;
import dev.cellguard.internal.filter.FilterReplay;
import dev.cellguard.internal.messages.ReadFailures;
import dev.cellguard.internal.requests.Copies;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.client.Consistency;
import org.apache.hadoop.hbase.client.PackagePrivateFieldAccessor;
import org.apache.hadoop.hbase.client.Query;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.jspecify.annotations.Nullable;

/** The steps of a scan that follows one {@link ReadPlan}. */
final class ScanResolver implements ScanSteps {
  private final TableReader reader;
  private final Backend backend;
  private final Scan scan;
  private final ReadPlan plan;
  private final Scan serverScan;

  /** What further scans are made from. Older stock clients keep their position in the first. */
  private final Scan template;

  private final @Nullable ScanReplay replay;
  private final @Nullable RowLimit limit;
  private final @Nullable ChunkWatch watch;

  /** A failure leaves this as it is, so that the same call can be made again. */
  private List<Result> resolved = new ArrayList<>();

  /** The last cell of the previous result, if its row may go on. */
  private @Nullable Cell lastOfOpenRow;

  /** The previous result, if its last column was read again and may go on. */
  private @Nullable RowPart renewed;

  /** The result in hand, from the time that the replayed filter is shown it. */
  private @Nullable RowResolver shown;

  ScanResolver(TableReader reader, Backend backend, Scan wanted) throws IOException {
    this.reader = reader;
    this.backend = backend;
    // A program may change its Scan as soon as it has the scanner.
    this.scan = new Scan(wanted);
    this.plan = ReadPlan.of(scan, reader.settings(), backend.stopsAtCursors());
    this.serverScan = plan.serverScan();
    this.template = serverScan == scan && scan.getLimit() <= 0 ? scan : new Scan(serverScan);
    this.watch = plan.newWatch(template);
    this.replay = plan.isReplayed() ? new ScanReplay(backend, plan, template) : null;
    this.limit = replay == null && scan.getLimit() > 0 ? new RowLimit(scan) : null;
    if (watch != null) {
      watch.start(serverScan);
    }
  }

  @Override
  public Scan serverScan() {
    return serverScan;
  }

  @Override
  public boolean passesCursor() {
    if (watch != null) {
      watch.noteCursor();
    }
    return watch == null;
  }

  @Override
  public boolean tryPass(Result stored) {
    boolean isAnswer =
        renewed == null && plan.isAnswer(stored) && (limit == null || limit.admits(stored));
    if (isAnswer) {
      remember(stored);
    }
    return isAnswer;
  }

  @Override
  public List<Result> resolve(Result stored) throws IOException {
    if ((watch == null || !watch.stopsBefore(stored)) && (limit == null || limit.admits(stored))) {
      resolveOne(stored);
    }
    List<Result> results = resolved;
    resolved = new ArrayList<>();
    return results;
  }

  @Override
  public boolean isSatisfied() {
    return replay != null
        ? replay.isSatisfied()
        : (limit != null && limit.isReached()) || (watch != null && watch.metChunks());
  }

  @Override
  public boolean drainsQuickly() {
    return true;
  }

  @Override
  public List<Result> drain() throws IOException {
    List<Result> results = new ArrayList<>();
    if (replay != null) {
      replay.closeRow(results);
    }
    return results;
  }

  @Override
  public @Nullable Scan nextScan() throws IOException {
    if (replay != null) {
      return replay.nextScan();
    }
    if (limit != null && limit.isReached()) {
      return null;
    }
    Scan next = watch == null ? null : watch.nextScan();
    if (limit != null) {
      next = next == null ? limit.rest(template) : limit.toRowsLeft(next);
    }
    if (watch != null && next != null) {
      watch.start(next);
    }
    return next;
  }

  private void resolveOne(Result stored) throws IOException {
    if (replay == null) {
      List<Cell> cells = resolveCells(stored, null);
      if (!cells.isEmpty()) {
        resolved.add(Copies.withCells(stored, cells));
      } else if (limit != null && !RowLimit.replacesStockLimit(scan)) {
        limit.refund();
      }
    } else {
      if (shown != null && !shown.isJudged()) {
        replay.dropFilter(stored);
        shown = null;
      }
      FilterReplay filter = replay.begin(stored, resolved);
      if (filter != null) {
        replay.end(stored, resolveCells(stored, filter), resolved);
        shown = null;
      }
    }
    if (watch != null) {
      watch.inspect(stored);
    }
    remember(stored);
  }

  private void remember(Result stored) {
    if (watch != null) {
      watch.count(stored);
    }
    if (limit != null) {
      limit.delivered(stored);
    }
    lastOfOpenRow = stored.mayHaveMoreCellsInRow() ? stored.rawCells()[stored.size() - 1] : null;
  }

  private List<Cell> resolveCells(Result stored, @Nullable FilterReplay filter) throws IOException {
    MissingBlocks misses = new MissingBlocks(reader, backend, template);
    RowPart part = renewed == null ? RowPart.of(stored, lastOfOpenRow) : renewed.next(stored);
    if (filter != null && !part.isWholeRow()) {
      part = withoutReturned(part, misses);
    }
    Result current = part.cells();
    Query origin = scan;
    boolean usesScansFilter = filter != null;
    while (true) {
      try {
        RowResolver row =
            new RowResolver(reader, backend, plan, origin, plan.withinVersionLimit(current));
        if (usesScansFilter) {
          shown = shown == null ? row : shown;
          row = shown;
        }
        List<Cell> cells =
            usesScansFilter
                ? row.resolve(filter)
                : row.resolveAlone(part.isWholeRow() ? filter : null);
        renewed = part.owesVersions() ? part : null;
        return cells;
      } catch (MissingChunkException miss) {
        misses.note(miss);
        Scan again = wholeRow(stored.getRow());
        origin = again;
        current = misses.readAgain(again);
        if (!part.isWholeRow()) {
          part = refresh(part, current, miss.envelope().cell());
          current = part.cells();
        }
        usesScansFilter = usesScansFilter && part.isWholeRow() && restartRow(filter, stored);
      }
    }
  }

  /**
   * Readies the scan's filter for a row that was read again, so that a page counts it. One that has
   * judged the row has counted it already, and a custom one may not forget what it saw.
   */
  private boolean restartRow(@Nullable FilterReplay filter, Result stored) throws IOException {
    if (filter == null || shown == null || shown.isJudged() || !plan.filter().isStock()) {
      return false;
    }
    filter.restartRow(stored.rawCells()[0]);
    shown = null;
    return true;
  }

  /** A filter cannot take back what it has seen of a row, so it must not come upon these. */
  private RowPart withoutReturned(RowPart part, MissingBlocks misses) throws IOException {
    RowPart left = part;
    for (Cell cell : part.cells().isEmpty() ? new Cell[0] : part.cells().rawCells()) {
      if (!Marks.isReserved(cell) && reader.isGone(backend, scan, cell)) {
        Result row = misses.readCarefully(wholeRow(CellUtil.cloneRow(cell)));
        left = left.renew(cell, columnOf(row, cell));
      }
    }
    return left;
  }

  private Scan wholeRow(byte[] row) throws IOException {
    Scan again = new Scan(template).withStartRow(row).withStopRow(row, true).setReversed(false);
    if (watch != null) {
      plan.hideChunksIn(again);
    }
    if (again.getBatch() > 0) {
      again.setBatch(-1);
    }
    // A stock client that has run this Scan may have left its read point in it.
    PackagePrivateFieldAccessor.setMvccReadPoint(again, -1);
    again.setAllowPartialResults(false).setNeedCursorResult(false).setScanMetricsEnabled(false);
    return again.setConsistency(Consistency.STRONG).setReplicaId(-1);
  }

  /** Other parts of the row have their own results, so only the column in question is renewed. */
  private RowPart refresh(RowPart part, Result row, Cell stale) throws IOException {
    List<Cell> fresh = columnOf(row, stale);
    if (replay != null && fresh.stream().noneMatch(cell -> CellUtil.matchingValue(cell, stale))) {
      throw ReadFailures.recordRefusal(
          backend.table(),
          stale,
          "it was replaced while its row was being filtered in parts; scan again");
    }
    return part.renew(stale, fresh);
  }

  private static List<Cell> columnOf(Result row, Cell cell) {
    List<Cell> column = new ArrayList<>(row.isEmpty() ? Collections.emptyList() : row.listCells());
    column.removeIf(other -> !CellUtil.matchingColumn(other, cell));
    return column;
  }
}
