package dev.cellguard.internal.table;

import static java.util.stream.Collectors.toList;

import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.backend.RegionAwayException;
import dev.cellguard.internal.codec.Envelope;
import dev.cellguard.internal.codec.Marks;
import dev.cellguard.internal.codec.Placement;
import dev.cellguard.internal.filter.StoredFilters;
import dev.cellguard.internal.messages.CellNames;
import dev.cellguard.internal.read.MissingChunkException;
import dev.cellguard.internal.read.ReturnedVersions;
import dev.cellguard.internal.requests.Actions;
import dev.cellguard.internal.requests.Copies;
import dev.cellguard.internal.write.SizeRefusal;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellComparator;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.client.Append;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Increment;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Row;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.io.TimeRange;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * The Appends in one action.
 *
 * <p>HBase appends to an envelope as to any value, and the bytes become its tail. That gives the
 * cell a new timestamp but not its chunks, which a TTL or a family delete could then take alone,
 * and which a peer may not have. So an Append that is seen to meet a chunked value becomes a Put,
 * in {@link AppendAsPut}. After any other, the value is written again at the new timestamp. A cell
 * that outgrows the limit is for {@link AppendAsPut} too, or else for {@link AppendRoom}.
 *
 * <p>Each step may end with a {@link RegionAwayException}, and is then run again. It keeps what it
 * has done so far, so that nothing is appended twice.
 */
final class Appends {
  /** Other appends can use up the room that was made, each time. */
  private static final int MAX_REFUSALS = 100;

  private final TableOperations table;
  private final List<Mutation> mutations;
  private final AppendRoom room;

  /** The true values of results, whose chunks may be gone once the value is written again. */
  private final IdentityHashMap<Cell, Cell> opened = new IdentityHashMap<>(0);

  /** Those of them that are chunked, and are yet to be written again. */
  private final Set<Cell> unrenewed = Collections.newSetFromMap(new IdentityHashMap<>(0));

  private @Nullable AppendAsPut asPut;
  private boolean wasRefused;
  private boolean looksFirst;
  private int refusals;

  private Appends(TableOperations table, List<Mutation> mutations) {
    this.table = table;
    this.mutations = mutations;
    this.room = new AppendRoom(table);
    this.looksFirst =
        mutations.size() == 1
            && table.encoder().mayEncode()
            && table.state().appendCaution.takeLook();
  }

  /** Returns null if none of the mutations is an Append. */
  static @Nullable Appends in(TableOperations table, List<Mutation> mutations) {
    for (Mutation mutation : mutations) {
      if (mutation instanceof Append) {
        return new Appends(table.impatient(), mutations);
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
    Map<Cell, Queue<Mutation>> sources = sources();
    for (Cell cell : stored.rawCells()) {
      Append append = takeSource(cell, sources);
      boolean wanted = append == null || append.isReturnResults();
      Cell value = append != null && Marks.mayBeEnvelope(cell) ? open(append, cell) : cell;
      if (wanted) {
        cells.add(value);
      }
    }
    return Copies.withCells(stored, cells);
  }

  /** Takes a server's refusal of a cell, and says whether {@link #makeRoom} may answer it. */
  boolean mayFitAfter(SizeRefusal refusal) {
    wasRefused = table.encoder().mayEncode() && (refusal.ofAppendedValue() || hasOversizedCell());
    return wasRefused;
  }

  /** Whether {@link #makeRoom} must come before the action is sent. */
  boolean needsRoom() {
    return wasRefused
        || looksFirst
        || mayBeApplied()
        || (table.encoder().mayEncode() && hasOversizedCell());
  }

  /** Returns null if the action should now be sent, or its result if it was applied another way. */
  @Nullable Result makeRoom(Row action) throws IOException {
    AppendAsPut begun = asPut;
    Result result = begun != null && begun.mayBeApplied() ? begun.run() : null;
    if (result == null && looksFirst) {
      Cell chunked = action instanceof Append ? firstChunked((Append) action) : null;
      result = chunked == null ? null : runAsPut((Append) action, chunked);
      looksFirst = false;
    }
    if (result == null && needsRoom()) {
      result = fit(action);
      wasRefused = false;
    }
    return result;
  }

  private @Nullable Result fit(Row action) throws IOException {
    if (++refusals > MAX_REFUSALS) {
      throw refuse(action, null);
    }
    Cell delta = action instanceof Append ? soleOverflow((Append) action) : null;
    if (delta != null) {
      return runAsPut((Append) action, delta);
    }
    if (hasOversizedCell()) {
      throw refuse(action, null);
    }
    for (Mutation mutation : mutations) {
      try {
        if (mutation instanceof Append) {
          room.make((Append) mutation);
        }
      } catch (RefusedException e) {
        throw refuse(action, e);
      }
    }
    return null;
  }

  private @Nullable Result runAsPut(Append append, Cell delta) throws IOException {
    AppendAsPut begun = new AppendAsPut(table, this, append, delta);
    asPut = begun;
    return begun.run();
  }

  /** Whether {@link #makeRoom} has sent a Put that may have done the appending. */
  boolean mayBeApplied() {
    return asPut != null && asPut.mayBeApplied();
  }

  /** Tells of the work that is left when the region stays away after the action was applied. */
  void abandon(Throwable cause) {
    unrenewed.forEach(stored -> warn(stored, cause));
    if (needsTidying()) {
      warnUntidy(cause);
    }
  }

  /** A value, which may be absent, and then more bytes. */
  static byte[] join(@Nullable Cell start, byte[] rest) {
    return start == null ? rest : Bytes.add(CellUtil.cloneValue(start), rest);
  }

  /** Whether {@link #tidy} has work to do. */
  boolean needsTidying() {
    return room.hasBorrowed();
  }

  /**
   * Undoes what {@link #makeRoom} did to older versions. The action's outcome stands either way.
   */
  void tidy() throws RegionAwayException {
    try {
      room.restore();
    } catch (RegionAwayException away) {
      throw away;
    } catch (IOException | UncheckedIOException e) {
      warnUntidy(e);
    }
  }

  private void warnUntidy(Throwable cause) {
    table
        .state()
        .unrenewedChunks
        .warn(
            () ->
                "After an append, an older version in "
                    + CellNames.of(table.backend().table(), mutations.get(0).getRow())
                    + " stays in a form that only Cellguard reads. Cause: "
                    + cause);
  }

  /** A cell of the Append whose column may hold a chunked value, from one light read. */
  private @Nullable Cell firstChunked(Append append) throws IOException {
    TimeRange times = append.getTimeRange();
    Get get = new Get(append.getRow()).setTimeRange(times.getMin(), times.getMax());
    List<Cell> deltas = Copies.cellsOf(append);
    deltas.forEach(it -> get.addColumn(CellUtil.cloneFamily(it), CellUtil.cloneQualifier(it)));
    Result found;
    try {
      found = table.backend().get(get.setFilter(StoredFilters.outOfLine()));
    } catch (DoNotRetryIOException notReadable) {
      // The user may only write, or the Append is about to fail in HBase's own words.
      return null;
    }
    for (Cell stored : found.isEmpty() ? new Cell[0] : found.rawCells()) {
      List<Cell> same =
          deltas.stream().filter(it -> CellUtil.matchingColumn(it, stored)).collect(toList());
      if (same.size() == 1 && isChunked(stored)) {
        table.state().appendCaution.noteChunks();
        return same.get(0);
      }
    }
    return null;
  }

  static boolean isChunked(Cell stored) {
    try {
      Envelope envelope = Envelope.parse(stored);
      return envelope != null && envelope.placement() == Placement.CHUNKS;
    } catch (IOException unreadable) {
      return false;
    }
  }

  private @Nullable Cell soleOverflow(Append append) throws IOException {
    List<Cell> overflowing = room.overflowing(append);
    if (overflowing.size() != 1) {
      return null;
    }
    Cell delta = overflowing.get(0);
    return Copies.cellsOf(append).stream().filter(it -> CellUtil.matchingColumn(it, delta)).count()
            == 1
        ? delta
        : null;
  }

  private boolean hasOversizedCell() {
    long limitBytes = table.encoder().limits().serverCellBytes();
    return mutations.stream()
        .anyMatch(it -> it instanceof Append && table.encoder().cannotFit(it, limitBytes));
  }

  private RefusedException refuse(Row action, @Nullable RefusedException cause)
      throws RegionAwayException {
    tidy();
    table.encoder().rules().countRefusal();
    return new RefusedException(
        "Cannot append in "
            + CellNames.of(table.backend().table(), action.getRow())
            + ": the cell would exceed the server's limit, and no room can be made in it"
            + (cause == null ? "" : " (" + cause.getMessage() + ")")
            + ". Nothing was appended. Send a large part in an Append of its own, with no"
            + " condition, or get the value and put the longer one");
  }

  /** The mutations that add each column to the result, in the result's order. */
  private Map<Cell, Queue<Mutation>> sources() {
    CellComparator order = CellComparator.getInstance();
    Comparator<Cell> byFamily = order::compareFamilies;
    Map<Cell, Queue<Mutation>> sources =
        new TreeMap<>(byFamily.thenComparing(order::compareQualifiers));
    for (Mutation mutation : mutations) {
      if (mutation instanceof Append
          || (mutation instanceof Increment && ((Increment) mutation).isReturnResults())) {
        for (Cell cell : Copies.cellsOf(mutation)) {
          sources.computeIfAbsent(cell, column -> new ArrayDeque<>(1)).add(mutation);
        }
      }
    }
    return sources;
  }

  /** Takes the first mutation of the cell's column, since several may have it. */
  private static @Nullable Append takeSource(Cell cell, Map<Cell, Queue<Mutation>> sources) {
    Queue<Mutation> ofColumn = sources.get(cell);
    Mutation source = ofColumn == null ? null : ofColumn.poll();
    return source instanceof Append ? (Append) source : null;
  }

  private Cell open(Append append, Cell stored) throws IOException {
    Cell value = opened.get(stored);
    if (value == null) {
      value = read(append, stored);
      opened.put(stored, value);
    }
    if (unrenewed.contains(stored)) {
      try {
        new Rewrite(table, stored).to(value, append.getDurability());
      } catch (RegionAwayException away) {
        throw away;
      } catch (IOException | UncheckedIOException e) {
        // The append itself has succeeded, and to throw would invite a second one.
        warn(stored, e);
      }
      unrenewed.remove(stored);
    }
    return value;
  }

  /** The true value of a result, or the result as it is if nothing needs the value. */
  private Cell read(Append append, Cell stored) throws IOException {
    try {
      Envelope envelope = table.reader().parse(stored);
      if (envelope != null && envelope.placement() == Placement.CHUNKS) {
        table.state().appendCaution.noteChunks();
        unrenewed.add(stored);
      } else if (envelope == null || !append.isReturnResults()) {
        return stored;
      }
      return valueOf(append, envelope);
    } catch (RegionAwayException away) {
      throw away;
    } catch (IOException e) {
      unrenewed.remove(stored);
      if (append.isReturnResults()) {
        throw new DoNotRetryIOException(
            "The append to "
                + CellNames.of(table.backend().table(), stored)
                + " was applied and must not be repeated, but its result cannot be read: "
                + e.getMessage(),
            e);
      }
      warn(stored, e);
      return stored;
    }
  }

  private Cell valueOf(Append append, Envelope envelope) throws IOException {
    StoredTable cells = new StoredTable(table);
    Cell stored = envelope.cell();
    TimeRange times = append.getTimeRange();
    try {
      return cells.decode(stored);
    } catch (MissingChunkException miss) {
      boolean isReclaimed = table.reader().isBack(table.backend(), envelope);
      // Raw, because a family delete in the same action or just after it masks the older chunks.
      // A read of the past, as this Append may have made, also sees behind reclaiming's markers.
      try {
        if (!isReclaimed || times.getMax() != Long.MAX_VALUE) {
          return table.reader().decode(table.backend(), new Scan().setRaw(true), stored);
        }
      } catch (MissingChunkException alsoRaw) {
        if (!isReclaimed) {
          throw alsoRaw;
        }
      }
    }
    // The server has appended to a reclaimed version, so the tail belongs on what readers saw.
    Get range = new Get(append.getRow()).setTimeRange(times.getMin(), times.getMax());
    return new ReturnedVersions(table.reader(), table.backend(), range).appendedTo(envelope);
  }

  private void warn(Cell stored, Throwable cause) {
    table
        .state()
        .unrenewedChunks
        .warn(
            () ->
                "After an append, the chunks of "
                    + CellNames.of(table.backend().table(), stored)
                    + " keep their older timestamp and may expire before it; put the value again."
                    + " Cause: "
                    + cause);
  }
}
