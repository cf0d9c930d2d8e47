package dev.cellguard.internal.maintenance;

import dev.cellguard.internal.codec.Envelope;
import dev.cellguard.internal.codec.Marks;
import dev.cellguard.internal.codec.Placement;
import dev.cellguard.internal.codec.ReservedNames;
import dev.cellguard.internal.filter.StoredFilters;
import dev.cellguard.internal.messages.CellNames;
import java.io.IOException;
import java.util.Optional;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.filter.Filter;
import org.jspecify.annotations.Nullable;

/**
 * Tells apart the cells that a stock client reads: plain ones, envelopes, and Cellguard's own in
 * the reserved range of qualifiers. The filters do the same on the server. Use it only once a
 * guarded connection is open, which loads the native library.
 */
public final class StoredParts {
  private StoredParts() {}

  /** Whether the cell is one of Cellguard's own, such as a chunk. */
  public static boolean isReserved(Cell cell) {
    return Marks.isReserved(cell);
  }

  /**
   * The write id, as {@code StoredForm} spells it, if the cell is a chunk and no label or receipt.
   */
  public static Optional<String> writeIdOfChunk(Cell cell) {
    ReservedNames names = ReservedNames.of(cell, 0);
    return names == null
            || CellUtil.matchingQualifier(cell, names.label)
            || CellUtil.matchingQualifier(cell, names.receipt)
        ? Optional.empty()
        : Optional.of(names.id.toString());
  }

  /** Whether the cell looks like an envelope, sound or not. */
  public static boolean mayBeEnvelope(Cell cell) {
    return Marks.mayBeEnvelope(cell);
  }

  /** The object that a cell names, if any. Throws for an envelope that cannot be parsed. */
  public static Optional<ObjectId> objectOf(Cell cell) throws IOException {
    Envelope envelope = Envelope.parse(cell);
    return envelope != null && envelope.placement() == Placement.EXTERNAL
        ? Optional.of(new ObjectId(envelope.owner(), envelope.id()))
        : Optional.empty();
  }

  /** The table, row and column of a cell, as messages spell them. */
  public static String describe(TableName table, Cell cell) {
    return CellNames.of(table, cell);
  }

  /** A table and row, as messages spell them. */
  public static String describe(TableName table, byte[] row) {
    return CellNames.of(table, row);
  }

  /** Passes those of the users' cells that {@code filter} passes, or all if it is null. */
  public static Filter userCells(@Nullable Filter filter) {
    return StoredFilters.hidingChunks(filter);
  }

  /** Passes the first reserved cell of each family of a row. */
  public static Filter firstReservedCell() {
    return StoredFilters.anyChunk();
  }

  /** Passes the users' cells that may be envelopes. */
  public static Filter envelopes() {
    return StoredFilters.envelopes();
  }

  /** Passes the users' cells that may be envelopes whose blocks are in chunks or an object. */
  public static Filter envelopesWithBlocksElsewhere() {
    return StoredFilters.outOfLine();
  }

  /** Passes every cell: whole if it may be an envelope, and else with its length for a value. */
  public static Filter lengthsAndEnvelopes() {
    return StoredFilters.lengthsAndEnvelopes();
  }
}
