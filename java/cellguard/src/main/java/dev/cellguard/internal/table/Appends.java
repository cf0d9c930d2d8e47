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
import org.apache.hadoop.hbase.client.Increment;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Row;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.util.Pair;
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
  private final List<Mutation> mutations;

  private Appends(TableOperations table, List<Mutation> mutations) {
    this.table = table;
    this.mutations = mutations;
  }

  /** Returns null if none of the mutations is an Append. */
  static @Nullable Appends in(TableOperations table, List<Mutation> mutations) {
    for (Mutation mutation : mutations) {
      if (mutation instanceof Append) {
        return new Appends(table, mutations);
      }
    }
    return null;
  }

  static boolean mayHaveEnvelope(@Nullable Result result) {
    return result != null
        && !result.isEmpty()
        && result.listCells().stream().anyMatch(Marks::mayBeEnvelope);
  }

  /** Only an Append's result shows whether it met an envelope. */
  Row askingForResults(Row action) {
    if (mutations.stream()
        .allMatch(it -> !(it instanceof Append) || ((Append) it).isReturnResults())) {
      return action;
    }
    List<Mutation> asking = new ArrayList<>(Actions.mutationsOf(action));
    asking.replaceAll(
        mutation ->
            mutation instanceof Append
                ? Copies.withOptions(new Append((Append) mutation), mutation).setReturnResults(true)
                : mutation);
    return Actions.withMutations(action, asking);
  }

  /** The result that the caller asked for, with true values. */
  Result resolve(Result stored) throws IOException {
    if (stored.isEmpty()) {
      return stored;
    }
    List<Cell> cells = new ArrayList<>();
    List<Pair<Cell, Mutation>> deltas = deltas();
    for (Cell cell : stored.rawCells()) {
      Append append = takeSource(cell, deltas);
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

  /** Each cell that a mutation adds to the result, with that mutation, in the result's order. */
  private List<Pair<Cell, Mutation>> deltas() {
    List<Pair<Cell, Mutation>> deltas = new ArrayList<>();
    for (Mutation mutation : mutations) {
      if (mutation instanceof Append
          || (mutation instanceof Increment && ((Increment) mutation).isReturnResults())) {
        for (List<Cell> cells : mutation.getFamilyCellMap().values()) {
          cells.forEach(cell -> deltas.add(new Pair<>(cell, mutation)));
        }
      }
    }
    return deltas;
  }

  /** Takes the first delta for the cell's column, since several mutations may have one. */
  private static @Nullable Append takeSource(Cell cell, List<Pair<Cell, Mutation>> deltas) {
    for (int i = 0; i < deltas.size(); i++) {
      if (CellUtil.matchingColumn(deltas.get(i).getFirst(), cell)) {
        Mutation source = deltas.remove(i).getSecond();
        return source instanceof Append ? (Append) source : null;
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
      // Raw, because a family delete in the same action or just after it masks the older chunks.
      value = table.reader().decode(table.backend(), new Scan().setRaw(true), stored);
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
