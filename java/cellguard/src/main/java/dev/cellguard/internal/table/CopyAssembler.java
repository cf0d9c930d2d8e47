package dev.cellguard.internal.table;

import static java.util.Objects.requireNonNull;

import dev.cellguard.internal.codec.Envelope;
import dev.cellguard.internal.codec.Marks;
import dev.cellguard.internal.codec.Placement;
import dev.cellguard.internal.codec.ReservedNames;
import dev.cellguard.internal.codec.WriteId;
import dev.cellguard.internal.config.HostProgram;
import dev.cellguard.internal.requests.Actions;
import dev.cellguard.internal.requests.Copies;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Turns the stored cells that Import or CopyTable gives a mutator back into true values.
 *
 * <p>Those tools mark each Put with a cluster id, and give a row's cells in order, in one Put or in
 * several. An envelope waits here for its chunks, and is refused if its row ends without them. Its
 * value is then written like any other, under a new id: the target may be the table that the cells
 * came from, where markers left by reclaiming would mask chunks of the old one.
 *
 * <p>Three kinds of value pass in stored form: an external one, one too large to hold in memory,
 * and one whose chunks another task of the same Import has. The methods lock this object, and call
 * no foreign code.
 */
public final class CopyAssembler {
  private final TableOperations table;
  private final HostProgram program;
  private final long maxDecodedBytes;

  /** The latest Put of the row in hand. Volatile, so that other writers need not take the lock. */
  private volatile @Nullable Put latest;

  private boolean isFirstRow = true;
  private final Map<WriteId, Parts> waiting = new LinkedHashMap<>();
  private final Set<WriteId> external = new HashSet<>();

  /** The cells of one write. An Append makes a second envelope over the same chunks. */
  private static final class Parts {
    final Envelope envelope;
    final List<Cell> cells = new ArrayList<>();
    final Set<byte[]> missing = new TreeSet<>(Bytes.BYTES_COMPARATOR);

    /** Marks a version that HBase still showed, but that had been reclaimed. It is left behind. */
    boolean hasReceipt;

    Parts(Envelope envelope) {
      this.envelope = envelope;
      if (envelope.placement() == Placement.CHUNKS) {
        Collections.addAll(missing, envelope.names().chunks);
      }
    }

    void addReserved(Cell cell) {
      cells.add(cell);
      if (cell.getValueLength() > 0) {
        missing.remove(CellUtil.cloneQualifier(cell));
      }
    }
  }

  /** Creates the assembler of one mutator. */
  public CopyAssembler(TableOperations table) {
    this.table = table;
    this.program = table.settings().program;
    this.maxDecodedBytes =
        Math.min(table.settings().valueMaxBytes, Runtime.getRuntime().maxMemory() / 4);
  }

  /** The mutations to write now in place of these. */
  public List<? extends Mutation> take(List<? extends Mutation> mutations) throws IOException {
    for (Mutation mutation : mutations) {
      if (isCopy(mutation)) {
        return assemble(mutations);
      }
    }
    return mutations;
  }

  /** The mutations that a flush must still write. Throws if an envelope lacks chunks. */
  public List<Mutation> finish() throws IOException {
    List<Mutation> ready = new ArrayList<>();
    if (latest != null) {
      endRow(program == HostProgram.UNFILTERED_IMPORT, ready);
    }
    return ready;
  }

  private boolean isCopy(Mutation mutation) {
    return Actions.hasClusterIds(mutation) && program != HostProgram.REGION_SERVER;
  }

  private synchronized List<Mutation> assemble(List<? extends Mutation> mutations)
      throws IOException {
    List<Mutation> ready = new ArrayList<>();
    for (Mutation mutation : mutations) {
      if (isCopy(mutation) && mutation instanceof Put && !mutation.isEmpty()) {
        take((Put) mutation, ready);
      } else {
        Copies.cellsOf(mutation).forEach(this::noteReceipt);
        ready.add(mutation);
      }
    }
    return ready;
  }

  private void take(Put put, List<Mutation> ready) throws IOException {
    Put previous = latest;
    if (previous != null && !Bytes.equals(previous.getRow(), put.getRow())) {
      isFirstRow = false;
      endRow(false, ready);
    }
    latest = put;
    List<Cell> passing = new ArrayList<>();
    List<Cell> reserved = new ArrayList<>();
    for (List<Cell> cells : put.getFamilyCellMap().values()) {
      for (Cell cell : cells) {
        if (Marks.isReserved(cell)) {
          reserved.add(cell);
        } else if (!takeEnvelope(cell)) {
          passing.add(cell);
        }
      }
    }
    for (Cell cell : reserved) {
      noteReceipt(cell);
      if (!takeReserved(cell)) {
        passing.add(cell);
      }
    }
    if (passing.size() == put.size() && put.heapSize() <= requestBytes()) {
      ready.add(put);
    } else {
      addInRequests(passing, ready);
    }
    for (Parts parts : new ArrayList<>(waiting.values())) {
      if (parts.missing.isEmpty()) {
        waiting.remove(parts.envelope.id());
        addValues(parts, ready);
      }
    }
  }

  /** Returns false for a cell that goes on as it is. */
  private boolean takeEnvelope(Cell cell) throws IOException {
    Envelope envelope = table.reader().parse(cell);
    if (envelope == null) {
      return false;
    } else if (envelope.placement() == Placement.EXTERNAL) {
      external.add(envelope.id());
      return false;
    }
    waiting.computeIfAbsent(envelope.id(), id -> new Parts(envelope)).cells.add(cell);
    return true;
  }

  /** In a dump with deleted cells, a receipt's delete marker may be all that is left of it. */
  private void noteReceipt(Cell cell) {
    ReservedNames names = ReservedNames.of(cell, 0);
    Parts parts = names == null ? null : waiting.get(names.id);
    if (names != null && parts != null) {
      parts.hasReceipt |= CellUtil.matchingQualifier(cell, names.receipt);
    }
  }

  /** Chunks that follow no envelope are dead, unless the task before this one had the envelope. */
  private boolean takeReserved(Cell cell) {
    ReservedNames names = ReservedNames.of(cell, 0);
    Parts parts = names == null ? null : waiting.get(names.id);
    if (parts != null) {
      parts.addReserved(cell);
      return true;
    }
    return names != null
        && !external.contains(names.id)
        && !(isFirstRow && program == HostProgram.UNFILTERED_IMPORT);
  }

  private synchronized void endRow(boolean nextTaskMayGoOn, List<Mutation> ready)
      throws IOException {
    List<Parts> incomplete = new ArrayList<>(waiting.values());
    waiting.clear();
    external.clear();
    for (Parts parts : incomplete) {
      if (nextTaskMayGoOn) {
        ready.add(putOf(parts.cells));
      } else if (!parts.hasReceipt) {
        throw table.encoder().rules().refuseParted(parts.envelope.cell());
      }
    }
  }

  private void addValues(Parts parts, List<Mutation> ready) throws IOException {
    if (parts.envelope.valueBytes() > maxDecodedBytes) {
      ready.add(putOf(parts.cells));
    } else {
      addInRequests(table.reader().decodeRow(parts.cells), ready);
    }
  }

  /** A dump's row can be larger than one request, and a restore needs no atomic rows. */
  private void addInRequests(List<Cell> cells, List<Mutation> ready) throws IOException {
    int from = 0;
    long bytes = 0;
    for (int i = 0; i < cells.size(); i++) {
      bytes += cells.get(i).heapSize();
      if (i + 1 == cells.size() || bytes + cells.get(i + 1).heapSize() > requestBytes()) {
        ready.add(putOf(cells.subList(from, i + 1)));
        from = i + 1;
        bytes = 0;
      }
    }
  }

  /** Half of what fits, since chunks add keys of their own. */
  private long requestBytes() {
    return table.encoder().requestPayloadBytes() / 2;
  }

  private Put putOf(List<Cell> cells) throws IOException {
    Put like = requireNonNull(latest);
    Put put = Copies.withOptions(new Put(like.getRow()), like);
    for (Cell cell : cells) {
      put.add(cell);
    }
    return put;
  }
}
