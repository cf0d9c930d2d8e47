package dev.cellguard.internal.table;

import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.codec.Envelope;
import dev.cellguard.internal.codec.Marks;
import dev.cellguard.internal.codec.Placement;
import dev.cellguard.internal.support.Actions;
import dev.cellguard.internal.support.Copies;
import dev.cellguard.internal.support.Locations;
import dev.cellguard.internal.write.SizeRefusal;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.client.Append;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Row;
import org.jspecify.annotations.Nullable;

/**
 * The Appends in one action.
 *
 * <p>HBase appends to an envelope as to any value, and the bytes become its tail. That gives the
 * cell a new timestamp but not its chunks, which a TTL or a family delete could then take alone. So
 * a chunked value is written again, at the new timestamp and under a fresh id.
 */
final class Appends {
  private final TableOperations table;
  private final List<Append> appends;

  private Appends(TableOperations table, List<Append> appends) {
    this.table = table;
    this.appends = appends;
  }

  /** Returns null if none of the mutations is an Append. */
  static @Nullable Appends in(TableOperations table, List<Mutation> mutations) {
    List<Append> appends = null;
    for (Mutation mutation : mutations) {
      if (mutation instanceof Append) {
        appends = appends == null ? new ArrayList<>() : appends;
        appends.add((Append) mutation);
      }
    }
    return appends == null ? null : new Appends(table, appends);
  }

  static boolean mayHaveEnvelope(@Nullable Result result) {
    return result != null
        && !result.isEmpty()
        && result.listCells().stream().anyMatch(Marks::mayBeEnvelope);
  }

  /** Only an Append's result shows whether it met an envelope. */
  Row askingForResults(Row action) {
    if (appends.stream().allMatch(Append::isReturnResults)) {
      return action;
    }
    List<Mutation> mutations = new ArrayList<>(Actions.mutationsOf(action));
    mutations.replaceAll(
        mutation ->
            mutation instanceof Append
                ? Copies.withOptions(new Append((Append) mutation), mutation).setReturnResults(true)
                : mutation);
    return Actions.withMutations(action, mutations);
  }

  /** The result that the caller asked for, with true values. */
  Result resolve(Result stored) throws IOException {
    if (stored.isEmpty()) {
      return stored;
    }
    List<Cell> cells = new ArrayList<>();
    for (Cell cell : stored.rawCells()) {
      Append append = appendTo(cell);
      boolean wanted = append == null || append.isReturnResults();
      Cell value = append != null && Marks.mayBeEnvelope(cell) ? open(append, cell) : cell;
      if (wanted) {
        cells.add(value);
      }
    }
    return Copies.withCells(stored, cells);
  }

  RefusedException tooLarge(byte[] row, SizeRefusal refusal, Throwable cause) {
    return new RefusedException(
        "Cannot append in "
            + Locations.of(table.backend().table(), row)
            + ": the result exceeds limit of "
            + refusal.limitBytes()
            + " bytes for one cell, and a server builds it on its own; get the value and put the"
            + " longer one, which Cellguard can split",
        cause);
  }

  private @Nullable Append appendTo(Cell cell) {
    for (Append append : appends) {
      List<Cell> deltas = append.getFamilyCellMap().get(CellUtil.cloneFamily(cell));
      if (deltas != null && deltas.stream().anyMatch(d -> CellUtil.matchingQualifier(d, cell))) {
        return append;
      }
    }
    return null;
  }

  private Cell open(Append append, Cell stored) throws IOException {
    Cell value;
    boolean chunked;
    try {
      Envelope envelope = table.reader().parse(stored);
      chunked = envelope != null && envelope.placement() == Placement.CHUNKS;
      if (!chunked && !append.isReturnResults()) {
        return stored;
      }
      value = table.reader().decode(table.backend(), new Get(append.getRow()), stored);
    } catch (IOException e) {
      if (append.isReturnResults()) {
        throw new DoNotRetryIOException(
            "The append to "
                + Locations.of(table.backend().table(), stored)
                + " was applied and must not be repeated, but its result cannot be read: "
                + e.getMessage(),
            e);
      }
      warn(stored, e);
      return stored;
    }
    if (chunked) {
      try {
        new Rewrite(table, stored).to(value, append.getDurability());
      } catch (IOException | UncheckedIOException e) {
        // The append itself has succeeded, and to throw would invite a second one.
        warn(stored, e);
      }
    }
    return value;
  }

  private void warn(Cell stored, Exception cause) {
    table
        .state()
        .unrenewedChunks
        .warn(
            () ->
                "After an append, the chunks of "
                    + Locations.of(table.backend().table(), stored)
                    + " keep their older timestamp and may expire before it; put the value again."
                    + " Cause: "
                    + cause);
  }
}
