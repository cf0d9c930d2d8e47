package dev.cellguard.internal.codec;

import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.jspecify.annotations.Nullable;

/**
 * What a row says about the blocks of one value, outside its envelope. A label is written with
 * them, and a receipt, which has the same form, when they are reclaimed. Rust makes it.
 */
public final class Label {
  /** Stands in for the label that a value of format 1 lacks. It names no column. */
  public static final Label NONE = new Label(new byte[0], false, 0, 0, false, 0, 0);

  /** How many chunks the value has. An external one has none. */
  public final int chunkCount;

  /** The length of those chunks together. */
  public final long chunkBytes;

  /** Whether HBase chose the timestamp, so that no program will write at it again. */
  public final boolean stampedByServer;

  /** In a receipt, when the blocks were reclaimed. */
  public final long reclaimedMs;

  private final byte[] value;
  private final boolean namesAColumn;
  private final long deadBelow;

  Label(
      byte[] value,
      boolean namesAColumn,
      int chunkCount,
      long chunkBytes,
      boolean stampedByServer,
      long reclaimedMs,
      long deadBelow) {
    this.value = value;
    this.namesAColumn = namesAColumn;
    this.chunkCount = chunkCount;
    this.chunkBytes = chunkBytes;
    this.stampedByServer = stampedByServer;
    this.reclaimedMs = reclaimedMs;
    this.deadBelow = deadBelow;
  }

  /** Reads a label or receipt. Returns null for an emptied one, or for a delete marker. */
  public static @Nullable Label parse(Cell cell) {
    return Native.parseLabel(CellUtil.cloneValue(cell));
  }

  /** Whether it names any column. The receipt of a value of format 1 does not. */
  public boolean namesAColumn() {
    return namesAColumn;
  }

  /** Whether the value was written to the column with this qualifier. */
  public boolean names(byte[] qualifier) {
    return Native.labelNames(value, qualifier);
  }

  /** The value of the receipt, given the next older version of the column if that is dead too. */
  public byte[] toReceipt(long nowMs, @Nullable Cell olderAndDead) {
    return Native.receipt(value, nowMs, olderAndDead == null ? 0 : olderAndDead.getTimestamp() + 1);
  }

  /** In a receipt, whether this older version of the column was dead already. */
  public boolean outlived(Cell older) {
    return older.getTimestamp() + 1 == deadBelow;
  }
}
