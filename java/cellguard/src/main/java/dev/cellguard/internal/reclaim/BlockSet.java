package dev.cellguard.internal.reclaim;

import static java.util.Objects.requireNonNull;

import dev.cellguard.internal.codec.Label;
import dev.cellguard.internal.codec.ReservedNames;
import dev.cellguard.internal.codec.WriteId;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/** What a row holds of one write outside its envelope: chunks, a label or a receipt. */
final class BlockSet {
  final WriteId id;

  /** The first of its cells that was listed. */
  final Cell witness;

  /** More than one if the stock client applied the write twice. */
  final SortedSet<Long> timestamps = new TreeSet<>();

  /** Its label, its receipt or, in format 1, neither. */
  Label label = Label.NONE;

  /** Whether it has cells that no sweep has emptied or hidden yet. */
  boolean isIntact;

  /** Whether its receipt must go even if that is early. */
  boolean mustLeaveNothing;

  /** What a raw read shows of its label, whose fate its chunks share. */
  boolean hasMarker;

  /** Its label or, in format 1, a chunk, as a read with tags showed it. */
  @Nullable Cell tagged;

  private @Nullable Cell rawLabel;

  private final Set<byte[]> listedChunks = new TreeSet<>(Bytes.BYTES_COMPARATOR);
  private long listedBytes;

  private BlockSet(WriteId id, Cell witness) {
    this.id = id;
    this.witness = witness;
  }

  /** Groups the cells of one family: labels and receipts whole, chunks with lengths for values. */
  static Map<WriteId, BlockSet> of(List<Cell> listed) {
    Map<WriteId, BlockSet> sets = new LinkedHashMap<>();
    for (Cell cell : listed) {
      ReservedNames names = ReservedNames.of(cell, 0);
      if (names != null && cell.getType() == Cell.Type.Put) {
        sets.computeIfAbsent(names.id, id -> new BlockSet(id, cell)).add(cell, names);
      }
    }
    return sets;
  }

  /** The length of the chunks that reclaiming it would free. */
  long bytes() {
    // A MOB family lists the lengths of its references.
    return isIntact ? Math.max(label.chunkBytes, listedBytes) : 0;
  }

  /** Takes a cell of its label's column from a raw read with tags, newest first. */
  void addRawLabel(Cell cell) {
    if (cell.getType() != Cell.Type.Put) {
      hasMarker = true;
    } else if (rawLabel == null) {
      rawLabel = cell;
      tagged = cell;
    }
  }

  /** Whether it has cells that are not yet both empty and hidden. */
  boolean needsErasing() {
    return isIntact || (rawLabel != null && (rawLabel.getValueLength() > 0 || !hasMarker));
  }

  /** Whether a sweep has done all that it can until a major compaction. */
  boolean awaitsCompaction() {
    return hasMarker && !needsErasing() && !mustLeaveNothing;
  }

  /** Whether a cell is of the column that the value was written to, as far as can be told. */
  boolean mayBelongTo(Cell cell) {
    return !label.namesAColumn() || label.names(CellUtil.cloneQualifier(cell));
  }

  /** The qualifiers of its chunks and its label. */
  Set<byte[]> cellNames() {
    ReservedNames names = names();
    Set<byte[]> all = new TreeSet<>(Bytes.BYTES_COMPARATOR);
    all.addAll(listedChunks);
    all.addAll(Arrays.asList(names.chunks));
    all.add(names.label);
    return all;
  }

  ReservedNames names() {
    return requireNonNull(ReservedNames.of(witness, label.chunkCount));
  }

  private void add(Cell cell, ReservedNames names) {
    timestamps.add(cell.getTimestamp());
    boolean isReceipt = CellUtil.matchingQualifier(cell, names.receipt);
    if (isReceipt || CellUtil.matchingQualifier(cell, names.label)) {
      Label parsed = Label.parse(cell);
      if (parsed != null) {
        label = parsed;
        isIntact |= !isReceipt;
      }
    } else if (listedChunks.add(CellUtil.cloneQualifier(cell))) {
      int bytes =
          cell.getValueLength() == Integer.BYTES
              ? Bytes.toInt(cell.getValueArray(), cell.getValueOffset())
              : cell.getValueLength();
      listedBytes += bytes;
      isIntact |= bytes > 0;
    }
  }
}
