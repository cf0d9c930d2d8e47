package dev.cellguard.internal.read;

import static java.util.Objects.requireNonNull;

import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.codec.Envelope;
import dev.cellguard.internal.codec.Marks;
import dev.cellguard.internal.concurrent.Futures;
import dev.cellguard.internal.filter.FilterReplay;
import dev.cellguard.internal.messages.CellNames;
import dev.cellguard.internal.requests.Copies;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.ExtendedCell;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.client.Consistency;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Query;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.filter.KeyOnlyFilter;
import org.jspecify.annotations.Nullable;

/** Turns one stored row, or one part of it, into the cells that the caller asked for. */
public final class RowResolver {
  private final TableReader reader;
  private final ReadPlan plan;
  private final ChunkFetcher chunks;
  private final List<Cell> userCells = new ArrayList<>();
  private long decodedBytes;

  /** What the filter kept. A filter has state, so it must not be shown the same cells again. */
  private @Nullable List<Cell> kept;

  /** Noted, since a custom filter may catch it. */
  private @Nullable IOException fetchFailure;

  /**
   * Sets a row's chunks apart from its other cells.
   *
   * @param origin the query that the row came from, whose consistency chunk fetches share
   */
  RowResolver(TableReader reader, Backend backend, ReadPlan plan, Query origin, Result stored) {
    this.reader = reader;
    this.plan = plan;
    ReservedCells atHand = new ReservedCells();
    this.chunks = new ChunkFetcher(new SideReads(backend, origin), atHand);
    for (Cell cell : stored.isEmpty() ? new Cell[0] : stored.rawCells()) {
      if (Marks.isReserved(cell)) {
        atHand.add(cell);
      } else {
        userCells.add(cell);
      }
    }
  }

  /** The answer to a Get, from the server's reply to {@link ReadPlan#serverGet}. */
  public static Result answer(TableReader reader, Backend backend, ReadPlan plan, Result stored)
      throws IOException {
    Get sent = plan.serverGet();
    MissingBlocks misses = new MissingBlocks(reader, backend, sent);
    Query origin = plan.query();
    Result row = plan.trustsServer(reader) ? stored : misses.readCarefully(sent);
    while (true) {
      try {
        List<Cell> cells = new RowResolver(reader, backend, plan, origin, row).resolveAlone(null);
        return plan.wantsExistenceOnly()
            ? Copies.asExistence(row, !cells.isEmpty())
            : Copies.withCells(row, cells);
      } catch (MissingChunkException miss) {
        misses.note(miss);
        origin = new Get(sent).setConsistency(Consistency.STRONG).setReplicaId(-1);
        row = misses.readAgain(sent);
      }
    }
  }

  /** Whether the row had nothing but chunks. */
  boolean isEmpty() {
    return userCells.isEmpty();
  }

  /**
   * Resolves a whole row with a filter that has seen no other.
   *
   * @param ofScan the replay that this one stands in for, and that stops if this one does
   */
  List<Cell> resolveAlone(@Nullable FilterReplay ofScan) throws IOException {
    if (!plan.isReplayed() || isEmpty()) {
      return resolve(null);
    }
    FilterReplay replay = plan.newReplay();
    replay.startRow(userCells.get(0));
    List<Cell> cells = resolve(replay);
    if (ofScan != null) {
      replay.endRow();
      ofScan.stopWith(replay);
    }
    return cells;
  }

  /** Whether the filter has finished, so that {@link #resolve} may be called again if it failed. */
  boolean isJudged() {
    return kept != null;
  }

  /** Resolves the cells, through a replay that has started this row if the plan has one. */
  List<Cell> resolve(@Nullable FilterReplay replay) throws IOException {
    if (kept == null) {
      List<Cell> cells = new ArrayList<>(userCells.size());
      for (Cell cell : userCells) {
        cells.add(Marks.mayBeEnvelope(cell) ? open(cell) : cell);
      }
      kept = replay == null ? cells : filter(replay, cells);
    }
    try {
      return plan.wantsExistenceOnly() ? kept : materialize(kept);
    } catch (UncheckedIOException e) {
      throw Futures.rethrow(requireNonNull(e.getCause()));
    }
  }

  /** A filter that crashes on a server reaches the caller as an IOException too. */
  private List<Cell> filter(FilterReplay replay, List<Cell> cells) throws IOException {
    List<Cell> passed;
    try {
      passed = replay.apply(cells);
    } catch (IOException e) {
      checkFetches();
      throw e;
    } catch (RuntimeException e) {
      checkFetches();
      String row = CellNames.of(reader.table(), CellUtil.cloneRow(userCells.get(0)));
      throw new DoNotRetryIOException(
          "The filter failed with " + e.getClass().getName() + " on " + row, e);
    }
    checkFetches();
    return passed;
  }

  private void checkFetches() throws IOException {
    if (fetchFailure != null) {
      throw fetchFailure;
    }
  }

  private Cell open(Cell stored) throws IOException {
    Envelope envelope = reader.parse(stored);
    Cell cell = envelope == null ? stored : new LazyCell(envelope, this::decode);
    return plan.filter().returnsLengths() ? new KeyOnlyFilter(true).transformCell(cell) : cell;
  }

  private Cell decode(Envelope envelope) throws IOException {
    try {
      reader.checkCap(envelope.cell(), decodedBytes + envelope.valueBytes());
      Cell decoded = reader.decode(envelope, chunks);
      decodedBytes += envelope.valueBytes();
      return decoded;
    } catch (IOException e) {
      fetchFailure = e;
      throw e;
    }
  }

  private List<Cell> materialize(List<Cell> cells) throws IOException {
    long totalBytes = 0;
    for (Cell cell : cells) {
      if (cell instanceof LazyCell) {
        totalBytes += ((LazyCell) cell).envelope().valueBytes();
        reader.checkCap(cell, totalBytes);
      }
    }
    for (int i = 0; i < cells.size(); i++) {
      Cell cell = cells.get(i);
      if (cell instanceof LazyCell) {
        cells.set(i, ((LazyCell) cell).resolve());
      } else if (!(cell instanceof ExtendedCell)) {
        // A filter's view of another cell, which would keep that cell's value alive.
        cells.set(i, new KeyValue(cell));
      }
    }
    return cells;
  }
}
