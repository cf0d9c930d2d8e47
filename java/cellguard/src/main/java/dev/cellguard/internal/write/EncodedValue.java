package dev.cellguard.internal.write;

import dev.cellguard.internal.codec.Blocks;
import dev.cellguard.internal.codec.Envelope;
import dev.cellguard.internal.codec.Marks;
import dev.cellguard.internal.codec.Placement;
import dev.cellguard.internal.codec.SizeRules;
import dev.cellguard.internal.codec.WriteId;
import dev.cellguard.internal.config.Settings;
import dev.cellguard.internal.support.Workers;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.IndividualBytesFieldCell;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.util.Bytes;

/** A value cut into coded blocks. Raw blocks stay in the caller's array. */
final class EncodedValue {
  private final Cell source;
  private final byte[] array;
  private final int blockBytes;
  private final long[] entries;
  private final ByteBuffer[] blocks;
  private final Placement placement;

  /** Codes the cell's value so that no stored cell passes {@code limitBytes}. */
  EncodedValue(Cell source, long limitBytes, Settings settings, Workers workers)
      throws IOException {
    this.source = source;
    this.array = source.getValueArray();
    int keyBytes =
        source.getSerializedSize() - source.getValueLength() - source.getQualifierLength();
    blockBytes = SizeRules.blockBytes(limitBytes, keyBytes, settings.chunkBytes);
    int count = (int) ((source.getValueLength() + (long) blockBytes - 1) / blockBytes);
    entries = new long[count];
    blocks = new ByteBuffer[count];
    AtomicLong storedBytes = new AtomicLong();
    workers.forEach(
        count,
        Workers.CODERS,
        index -> {
          long soFar = storedBytes.addAndGet(encodeBlock(index, settings.compress));
          // Throws as soon as the value cannot fit, without coding the rest.
          SizeRules.isExternal(settings.inRowMaxBytes, 0, soFar);
        });
    placement =
        SizeRules.placement(
            limitBytes,
            keyBytes,
            source.getQualifierLength(),
            settings.inRowMaxBytes,
            0,
            count,
            storedBytes.get());
  }

  Placement placement() {
    return placement;
  }

  /**
   * The cells to store, under a fresh write id.
   *
   * @param mayReplay whether the stock client may apply them a second time
   */
  List<Cell> cells(boolean mayReplay) {
    WriteId id = WriteId.fresh();
    byte[] header =
        Envelope.header(
            Bytes.copy(array, source.getValueOffset(), Marks.PREVIEW_BYTES),
            placement,
            source.getValueLength(),
            blockBytes,
            entries,
            id,
            Envelope.NO_OWNER);
    List<Cell> cells = new ArrayList<>();
    byte[] envelope = placement == Placement.INLINE ? withPayload(header) : header;
    cells.add(cell(CellUtil.cloneQualifier(source), ByteBuffer.wrap(envelope)));
    if (placement == Placement.CHUNKS) {
      for (int index = 0; index < blocks.length; index++) {
        cells.add(cell(id.chunkQualifier(index), blocks[index]));
      }
      // A replay with the server's timestamp makes new versions. One with the caller's timestamp
      // would land behind a clean-up's tombstones, so clean-up must know to wait.
      if (mayReplay && source.getTimestamp() != HConstants.LATEST_TIMESTAMP) {
        cells.add(cell(id.holdQualifier(), ByteBuffer.allocate(0)));
      }
    }
    return cells;
  }

  private int encodeBlock(int index, boolean compress) throws IOException {
    int start = index * blockBytes;
    int offset = source.getValueOffset() + start;
    int length = Math.min(blockBytes, source.getValueLength() - start);
    long[] entry = new long[1];
    byte[] packed = Blocks.encodeBlock(array, offset, length, compress, entry);
    entries[index] = entry[0];
    blocks[index] =
        packed == null ? ByteBuffer.wrap(array, offset, length) : ByteBuffer.wrap(packed);
    return blocks[index].remaining();
  }

  private byte[] withPayload(byte[] header) {
    int payloadBytes = Arrays.stream(blocks).mapToInt(ByteBuffer::remaining).sum();
    ByteBuffer envelope = ByteBuffer.allocate(header.length + payloadBytes).put(header);
    for (ByteBuffer block : blocks) {
      envelope.put(block.duplicate());
    }
    return envelope.array();
  }

  /** A cell with the source's row, family, timestamp and tags, over bytes that are not copied. */
  private Cell cell(byte[] qualifier, ByteBuffer value) {
    return new IndividualBytesFieldCell(
        source.getRowArray(),
        source.getRowOffset(),
        source.getRowLength(),
        source.getFamilyArray(),
        source.getFamilyOffset(),
        source.getFamilyLength(),
        qualifier,
        0,
        qualifier.length,
        source.getTimestamp(),
        KeyValue.Type.Put,
        0,
        value.array(),
        value.arrayOffset() + value.position(),
        value.remaining(),
        source.getTagsArray(),
        source.getTagsOffset(),
        source.getTagsLength());
  }
}
