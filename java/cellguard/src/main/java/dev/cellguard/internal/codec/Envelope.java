package dev.cellguard.internal.codec;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.UUID;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/** A header that has passed its checks, and the cell that it was read from. */
public final class Envelope {
  // Positions in what Format.parseHeader returns.
  private static final int VERSION = 0;
  private static final int PLACEMENT = 1;
  private static final int VALUE_BYTES = 2;
  private static final int BLOCK_BYTES = 3;
  private static final int HEADER_BYTES = 4;
  private static final int ENVELOPE_BYTES = 5;
  private static final int ID = 6;
  private static final int OWNER = 8;
  private static final int TABLE = 10;

  /** The owner of every value that is not external. */
  public static final UUID NO_OWNER = new UUID(0, 0);

  private final Cell cell;
  private final long[] fields;

  private Envelope(Cell cell, long[] fields) {
    this.cell = cell;
    this.fields = fields;
  }

  /** Returns null for a plain cell, and throws for a damaged envelope or one of a later format. */
  public static @Nullable Envelope parse(Cell cell) throws IOException {
    if (!Marks.mayBeEnvelope(cell)) {
      return null;
    }
    long[] fields =
        Format.parseHeader(cell.getValueArray(), cell.getValueOffset(), cell.getValueLength());
    return fields == null ? null : new Envelope(cell, fields);
  }

  /** Writes the header of a value whose first bytes are {@code preview}. */
  public static byte[] header(
      byte[] preview,
      Placement placement,
      long valueBytes,
      int blockBytes,
      long[] entries,
      WriteId id,
      UUID owner) {
    return Format.writeHeader(
        preview,
        placement.code(),
        valueBytes,
        blockBytes,
        entries,
        id.high,
        id.low,
        owner.getMostSignificantBits(),
        owner.getLeastSignificantBits());
  }

  /** The cell as it is stored. */
  public Cell cell() {
    return cell;
  }

  /** The version of the stored format. */
  public int formatVersion() {
    return (int) fields[VERSION];
  }

  /** Where the blocks are. */
  public Placement placement() {
    return Placement.of(fields[PLACEMENT]);
  }

  /** The write that the blocks belong to. */
  public WriteId id() {
    return new WriteId(fields[ID], fields[ID + 1]);
  }

  /** The cluster that wrote an external object. */
  public UUID owner() {
    return new UUID(fields[OWNER], fields[OWNER + 1]);
  }

  /** The value's whole length, tail included. */
  public long valueBytes() {
    return fields[VALUE_BYTES] + tailBytes();
  }

  /** How many bytes Appends have added after the envelope. They are the end of the cell's value. */
  public int tailBytes() {
    return cell.getValueLength() - (int) fields[ENVELOPE_BYTES];
  }

  /** The header's length, which is where an inline payload starts. */
  public int headerBytes() {
    return (int) fields[HEADER_BYTES];
  }

  /** How many blocks the value has. */
  public int blockCount() {
    return fields.length - TABLE;
  }

  /** Where a block starts in the true value. */
  public long blockStart(int index) {
    return Math.min(index * fields[BLOCK_BYTES], fields[VALUE_BYTES]);
  }

  /** The length of a block as it is stored. */
  public int storedBytes(int index) {
    return Blocks.storedBytes(fields[TABLE + index]);
  }

  /** Where each stored block starts when all are joined, and then where the last one ends. */
  public long[] storedOffsets() {
    long[] offsets = new long[blockCount() + 1];
    for (int index = 0; index < blockCount(); index++) {
      offsets[index + 1] = offsets[index] + storedBytes(index);
    }
    return offsets;
  }

  /** The block that holds a position in the true value, or the block count for one in the tail. */
  public int blockAt(long position) {
    return position < fields[VALUE_BYTES] ? (int) (position / fields[BLOCK_BYTES]) : blockCount();
  }

  /**
   * Checks a stored block, and writes its true bytes to {@code target} at {@code targetOffset}.
   * They may overwrite the stored ones.
   */
  public void decode(int index, ByteBuffer stored, byte[] target, int targetOffset)
      throws IOException {
    Blocks.decodeBlock(
        fields[TABLE + index],
        index > 0
            ? null
            : Bytes.copy(cell.getValueArray(), cell.getValueOffset(), Marks.PREVIEW_BYTES),
        stored.array(),
        stored.arrayOffset() + stored.position(),
        stored.remaining(),
        target,
        targetOffset,
        (int) (blockStart(index + 1) - blockStart(index)));
  }
}
