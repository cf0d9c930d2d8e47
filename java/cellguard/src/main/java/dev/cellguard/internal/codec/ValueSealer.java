package dev.cellguard.internal.codec;

import dev.cellguard.internal.concurrent.Workers;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.HConstants;
import org.jspecify.annotations.Nullable;

/**
 * Has the core seal one value under a fresh key, a run of blocks at a time, and lay it out.
 *
 * <p>One thread calls it. The blocks of a run are sealed on several.
 */
public final class ValueSealer {
  private final Slot slot;
  private final Plan plan;
  private final boolean compress;
  private byte[] preview = {};
  private long[] table = {};
  private int blockCount;
  private long valueBytes;
  private long storedBytes;

  /** What the core decides before the first block. Rust makes it. */
  static final class Plan {
    final byte[] key;
    final int blockBytes;
    final long rowBytes;
    final long maxBlocks;

    Plan(byte[] key, int blockBytes, long rowBytes, long maxBlocks) {
      this.key = key;
      this.blockBytes = blockBytes;
      this.rowBytes = rowBytes;
      this.maxBlocks = maxBlocks;
    }
  }

  /** Plans a value. Throws if its cell has no room for an envelope. */
  public ValueSealer(Slot slot, boolean compress) throws IOException {
    this.slot = slot;
    this.plan = Native.planValue(slot);
    this.compress = compress;
  }

  /** The true length of every block but the last. */
  public int blockBytes() {
    return plan.blockBytes;
  }

  /** How much of the value has been sealed. */
  public long valueBytes() {
    return valueBytes;
  }

  /** Returns the stored form of the next blocks, of which only the value's last may be short. */
  public List<byte[]> seal(byte[] array, int offset, int length, Workers workers)
      throws IOException {
    if (valueBytes == 0) {
      preview = Arrays.copyOfRange(array, offset, offset + Marks.PREVIEW_BYTES);
    }
    byte[][] blocks = new byte[(length + plan.blockBytes - 1) / plan.blockBytes][];
    if (table.length < blockCount + blocks.length) {
      table = Arrays.copyOf(table, 2 * blockCount + blocks.length);
    }
    workers.forEach(
        blocks.length,
        Workers.CODERS,
        step -> {
          int start = offset + step * plan.blockBytes;
          int bytes = Math.min(plan.blockBytes, offset + length - start);
          blocks[step] =
              Native.sealBlock(plan.key, blockCount + step, array, start, bytes, compress, table);
        });
    blockCount += blocks.length;
    valueBytes += length;
    storedBytes += Arrays.stream(blocks).mapToLong(block -> block.length).sum();
    return Arrays.asList(blocks);
  }

  /** Whether the blocks so far need an object. Throws if they, or their table, fit nowhere. */
  public boolean leavesRow() throws IOException {
    return (storedBytes > plan.rowBytes || blockCount > plan.maxBlocks)
        && Placement.of(Native.place(slot, blockCount, storedBytes)) == Placement.EXTERNAL;
  }

  /** Lays out a value that stays in its row, under a fresh write id. */
  public Layout layOut(Cell key) throws IOException {
    return layOut(key, null);
  }

  /** Lays out a value whose blocks are in this object. */
  public Layout layOut(Cell key, UUID owner, WriteId id) throws IOException {
    ByteBuffer object = ByteBuffer.allocate(4 * Long.BYTES);
    object.putLong(owner.getMostSignificantBits()).putLong(owner.getLeastSignificantBits());
    return layOut(key, object.putLong(id.high()).putLong(id.low()).array());
  }

  private Layout layOut(Cell key, byte @Nullable [] object) throws IOException {
    return Native.layOut(
        slot,
        plan.key,
        preview,
        valueBytes,
        Arrays.copyOf(table, blockCount),
        CellUtil.cloneQualifier(key),
        key.getTimestamp() == HConstants.LATEST_TIMESTAMP,
        System.currentTimeMillis(),
        object);
  }
}
