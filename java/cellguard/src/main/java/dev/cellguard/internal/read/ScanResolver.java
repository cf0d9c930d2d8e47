package dev.cellguard.internal.read;

import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.codec.Envelope;
import dev.cellguard.internal.filter.FilterReplay;
import dev.cellguard.internal.messages.ReadFailures;
import dev.cellguard.internal.requests.Copies;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellComparator;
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

  ScanResolver(TableReader reader, Backend backend, Scan scan) throws IOException {
    this.reader = reader;
    this.backend = backend;
    this.plan = ReadPlan.of(scan, reader.settings(), backend.stopsAtCursors());
    this.serverScan = plan.serverScan();
    this.scan = scan;
    this.template = serverScan == scan && scan.getLimit() <= 0 ? scan : new Scan(serverScan);
    this.watch = plan.newWatch(template);
    this.replay = plan.isReplayed() ? new ScanReplay(backend, plan, template) : null;
    this.limit = replay == null && scan.getLimit() > 0 ? new RowLimit(scan) : null;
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
    boolean isAnswer = plan.isAnswer(stored) && (limit == null || limit.admits(stored));
    if (isAnswer) {
      remember(stored);
    }
    return isAnswer;
  }

  @Override
  public List<Result> resolve(Result stored) throws IOException {
    if (limit == null || limit.admits(stored)) {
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
    return limit == null ? next : next == null ? limit.rest(template) : limit.toRowsLeft(next);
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
      FilterReplay filter = replay.begin(stored, resolved);
      if (filter != null) {
        replay.end(stored, resolveCells(stored, filter), resolved);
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
    Result current = stored;
    Query origin = scan;
    while (true) {
      try {
        RowResolver row =
            new RowResolver(reader, backend, plan, origin, plan.withinVersionLimit(current));
        return origin == scan ? row.resolve(filter) : row.resolveAlone();
      } catch (MissingChunkException miss) {
        misses.note(miss);
        Scan again = wholeRow(stored.getRow());
        origin = again;
        current = refresh(stored, current, misses.readAgain(again), miss.envelope());
      }
    }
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

  /** What takes a result's place once its row has been read again. */
  private Result refresh(Result first, Result current, Result row, Envelope missed)
      throws IOException {
    Cell delivered = lastOfOpenRow;
    if (delivered != null && !CellUtil.matchingRows(delivered, first.getRow())) {
      delivered = null;
    }
    if (delivered == null && !first.mayHaveMoreCellsInRow()) {
      return row;
    }
    // Other parts of this row have their own results, so only the column in question is renewed.
    Cell stale = missed.cell();
    List<Cell> fresh =
        row.getColumnCells(CellUtil.cloneFamily(stale), CellUtil.cloneQualifier(stale));
    if (replay != null && fresh.stream().noneMatch(cell -> CellUtil.matchingValue(cell, stale))) {
      throw ReadFailures.recordRefusal(
          backend.table(),
          stale,
          "it was replaced while its row was being filtered in parts; scan again");
    }
    List<Cell> cells = new ArrayList<>();
    int slots = 0;
    for (Cell cell : current.rawCells()) {
      if (CellUtil.matchingColumn(cell, stale)) {
        slots++;
      } else {
        cells.add(cell);
      }
    }
    CellComparator order = CellComparator.getInstance();
    for (Cell cell : fresh) {
      if ((delivered == null || order.compare(cell, delivered) > 0) && slots-- > 0) {
        cells.add(cell);
      }
    }
    cells.sort(order);
    return Copies.withCells(current, cells);
  }
}
