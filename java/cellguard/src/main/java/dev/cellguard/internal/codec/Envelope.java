package dev.cellguard.internal.codec;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.UUID;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/** A header that has passed its checks, and the cell that it was read from. */
public final class Envelope {
  /** Enough of an envelope to include its write id, and not its key. */
  private static final int IDENTIFYING_BYTES = 110;

  private final Cell cell;
  private final Header header;

  /** What the core finds in a cell. Rust makes it. */
  static final class Header {
    final int version;
    final Placement placement;
    final long valueBytes;
    final int blockBytes;
    final int headerBytes;
    final int envelopeBytes;
    final UUID owner;
    final byte @Nullable [] key;
    final long[] table;
    final long[] storedOffsets;
    final ReservedNames names;

    Header(
        int version,
        int placement,
        long valueBytes,
        int blockBytes,
        int headerBytes,
        int envelopeBytes,
        byte[] owner,
        byte @Nullable [] key,
        long[] table,
        long[] storedOffsets,
        ReservedNames names) {
      this.version = version;
      this.placement = Placement.of(placement);
      this.valueBytes = valueBytes;
      this.blockBytes = blockBytes;
      this.headerBytes = headerBytes;
      this.envelopeBytes = envelopeBytes;
      this.owner = new UUID(Bytes.toLong(owner, 0), Bytes.toLong(owner, Long.BYTES));
      this.key = key;
      this.table = table;
      this.storedOffsets = storedOffsets;
      this.names = names;
    }
  }

  private Envelope(Cell cell, Header header) {
    this.cell = cell;
    this.header = header;
  }

  /** Returns null for a plain cell, and throws for a damaged envelope or one of a later format. */
  public static @Nullable Envelope parse(Cell cell) throws IOException {
    if (!Marks.mayBeEnvelope(cell)) {
      return null;
    }
    Header header =
        Native.parseHeader(cell.getValueArray(), cell.getValueOffset(), cell.getValueLength());
    return header == null ? null : new Envelope(cell, header);
  }

  /** The bytes that only the envelopes of this cell's write start with. They are safe to send. */
  public static byte[] identityOf(Cell cell) {
    int length = Math.min(IDENTIFYING_BYTES, cell.getValueLength());
    return Bytes.copy(cell.getValueArray(), cell.getValueOffset(), length);
  }

  /** The cell as it is stored. */
  public Cell cell() {
    return cell;
  }

  /** The version of the stored format. */
  public int formatVersion() {
    return header.version;
  }

  /** Where the blocks are. */
  public Placement placement() {
    return header.placement;
  }

  /** The write that the blocks belong to. */
  public WriteId id() {
    return header.names.id;
  }

  /** The qualifiers of that write's cells. */
  public ReservedNames names() {
    return header.names;
  }

  /** The cluster that wrote an external object. */
  public UUID owner() {
    return header.owner;
  }

  /** The value's whole length, tail included. */
  public long valueBytes() {
    return header.valueBytes + tailBytes();
  }

  /** How many bytes Appends have added after the envelope. They are the end of the cell's value. */
  public int tailBytes() {
    return cell.getValueLength() - header.envelopeBytes;
  }

  /** How many blocks the value has. */
  public int blockCount() {
    return header.table.length;
  }

  /** Where a block starts in the true value. */
  public long blockStart(int index) {
    return Math.min((long) index * header.blockBytes, header.valueBytes);
  }

  /** The length of a block as it is stored. */
  public int storedBytes(int index) {
    return (int) (storedStart(index + 1) - storedStart(index));
  }

  /** The length of all stored blocks together. */
  public long storedBytes() {
    return storedStart(blockCount());
  }

  /** Where a stored block starts when all are joined. */
  public long storedStart(int index) {
    return header.storedOffsets[index];
  }

  /** A stored block of an inline value. */
  public ByteBuffer inlineBlock(int index) {
    int offset = cell.getValueOffset() + header.headerBytes + (int) storedStart(index);
    return ByteBuffer.wrap(cell.getValueArray(), offset, storedBytes(index));
  }

  /** The block that holds a position in the true value, or the block count for one in the tail. */
  public int blockAt(long position) {
    return position < header.valueBytes ? (int) (position / header.blockBytes) : blockCount();
  }

  /** Checks a stored block, and writes its true bytes to {@code target} at {@code targetOffset}. */
  public void decode(int index, ByteBuffer stored, byte[] target, int targetOffset)
      throws IOException {
    Native.openBlock(
        header.key,
        index,
        header.table[index],
        Bytes.copy(cell.getValueArray(), cell.getValueOffset(), Marks.PREVIEW_BYTES),
        stored.array(),
        stored.arrayOffset() + stored.position(),
        stored.remaining(),
        target,
        targetOffset,
        (int) (blockStart(index + 1) - blockStart(index)));
  }
}
