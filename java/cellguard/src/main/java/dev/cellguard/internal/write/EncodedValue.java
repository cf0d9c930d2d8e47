package dev.cellguard.internal.write;

import static java.util.Objects.requireNonNull;

import dev.cellguard.internal.codec.Envelope;
import dev.cellguard.internal.codec.Placement;
import dev.cellguard.internal.codec.ValueInput;
import dev.cellguard.internal.codec.WriteId;
import dev.cellguard.internal.external.Upload;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.IndividualBytesFieldCell;
import org.apache.hadoop.hbase.KeyValue;
import org.jspecify.annotations.Nullable;

/** A value cut into coded blocks, which are either held here or in a complete object. */
final class EncodedValue {
  private final Cell source;
  private final byte[] preview;
  private final Placement placement;
  private final long valueBytes;
  private final int blockBytes;
  private final long[] entries;
  private final List<ByteBuffer> blocks;
  private final @Nullable Upload upload;

  EncodedValue(
      Cell source,
      byte[] preview,
      Placement placement,
      long valueBytes,
      int blockBytes,
      long[] entries,
      List<ByteBuffer> blocks,
      @Nullable Upload upload) {
    this.source = source;
    this.preview = preview;
    this.placement = placement;
    this.valueBytes = valueBytes;
    this.blockBytes = blockBytes;
    this.entries = entries;
    this.blocks = blocks;
    this.upload = upload;
  }

  long valueBytes() {
    return valueBytes;
  }

  @Nullable Upload upload() {
    return upload;
  }

  Placement placement() {
    return placement;
  }

  /**
   * The cells to store, under a fresh write id. An object keeps its id, which its claim covers.
   *
   * @param mayReplay whether the stock client may apply them a second time
   */
  List<Cell> cells(boolean mayReplay) {
    WriteId id = upload == null ? WriteId.fresh() : upload.id();
    byte[] header = header(placement, id);
    List<Cell> cells = new ArrayList<>();
    byte[] envelope = placement == Placement.INLINE ? withPayload(header) : header;
    cells.add(cell(CellUtil.cloneQualifier(source), ByteBuffer.wrap(envelope)));
    if (placement == Placement.CHUNKS) {
      for (int index = 0; index < blocks.size(); index++) {
        cells.add(cell(id.chunkQualifier(index), blocks.get(index)));
      }
      // A replay with the server's timestamp makes new versions. One with the caller's timestamp
      // would land behind a clean-up's tombstones, so clean-up must know to wait.
      if (mayReplay && source.getTimestamp() != HConstants.LATEST_TIMESTAMP) {
        cells.add(cell(id.holdQualifier(), ByteBuffer.allocate(0)));
      }
    }
    return cells;
  }

  /** The value again, decoded from the blocks that are held. */
  InputStream trueBytes() throws IOException {
    ByteBuffer header = ByteBuffer.wrap(header(Placement.CHUNKS, WriteId.fresh()));
    Envelope envelope = requireNonNull(Envelope.parse(cell(HConstants.EMPTY_BYTE_ARRAY, header)));
    return new ValueInput(
        envelope,
        (from, to, target, offset) -> {
          for (int index = from; index < to; index++) {
            int start = (int) (envelope.blockStart(index) - envelope.blockStart(from));
            envelope.decode(index, blocks.get(index), target, offset + start);
          }
        },
        0,
        valueBytes,
        Runnable::run);
  }

  private byte[] header(Placement where, WriteId id) {
    UUID owner = upload == null ? Envelope.NO_OWNER : upload.owner();
    return Envelope.header(preview, where, valueBytes, blockBytes, entries, id, owner);
  }

  private byte[] withPayload(byte[] header) {
    int payloadBytes = blocks.stream().mapToInt(ByteBuffer::remaining).sum();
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
