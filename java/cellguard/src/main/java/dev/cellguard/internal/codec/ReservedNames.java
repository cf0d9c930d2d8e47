package dev.cellguard.internal.codec;

import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.jspecify.annotations.Nullable;

/** The qualifiers of the cells that belong to one write. Rust makes it. */
public final class ReservedNames {
  /** The write. */
  public final WriteId id;

  /** One for each chunk, in order. */
  public final byte[][] chunks;

  /** That of the {@link Label} that was written with the value. */
  public final byte[] label;

  /** That of the cell which says that the value's blocks were reclaimed. */
  public final byte[] receipt;

  ReservedNames(byte[] id, byte[][] chunks, byte[] label, byte[] receipt) {
    this.id = new WriteId(id);
    this.chunks = chunks;
    this.label = label;
    this.receipt = receipt;
  }

  /** The names of the write that a cell belongs to, or null if it is named after none. */
  public static @Nullable ReservedNames of(Cell cell, int chunkCount) {
    return Marks.isReserved(cell)
        ? Native.namesOf(CellUtil.cloneQualifier(cell), chunkCount)
        : null;
  }
}
