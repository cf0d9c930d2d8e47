package dev.cellguard.internal.write;

import static java.util.Objects.requireNonNull;

import dev.cellguard.internal.codec.Envelope;
import dev.cellguard.internal.codec.Layout;
import dev.cellguard.internal.codec.Placement;
import dev.cellguard.internal.codec.ValueInput;
import dev.cellguard.internal.codec.ValueSealer;
import dev.cellguard.internal.external.Upload;
import dev.cellguard.internal.requests.Copies;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.PrivateCellUtil;
import org.jspecify.annotations.Nullable;

/** A sealed value, whose stored blocks are either held here or in a complete object. */
final class EncodedValue {
  private final Cell source;
  private final ValueSealer sealer;
  private final List<byte[]> blocks;
  private final @Nullable Upload upload;
  private final Placement placement;

  /** The layout that showed that the value fits. It serves the first attempt. */
  private @Nullable Layout unused;

  EncodedValue(Cell source, ValueSealer sealer, List<byte[]> blocks, @Nullable Upload upload)
      throws IOException {
    this.source = source;
    this.sealer = sealer;
    this.blocks = blocks;
    this.upload = upload;
    this.unused = layOut();
    this.placement = unused.placement;
  }

  long valueBytes() {
    return sealer.valueBytes();
  }

  @Nullable Upload upload() {
    return upload;
  }

  Placement placement() {
    return placement;
  }

  /** The cells to store, under a fresh write id. An object keeps its id, which its claim covers. */
  List<Cell> cells() {
    Layout layout;
    try {
      layout = unused == null ? layOut() : unused;
      unused = null;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    List<Cell> cells = new ArrayList<>();
    if (placement == Placement.INLINE) {
      cells.add(cell(CellUtil.cloneQualifier(source), withPayload(layout.header)));
      return cells;
    }
    cells.add(cell(CellUtil.cloneQualifier(source), layout.header));
    cells.add(cell(layout.labelName, layout.label));
    for (int index = 0; index < layout.chunkNames.length; index++) {
      cells.add(cell(layout.chunkNames[index], blocks.get(index)));
    }
    return cells;
  }

  /** The value again, decoded from the blocks that are held. */
  InputStream trueBytes() throws IOException {
    Envelope envelope = requireNonNull(Envelope.parse(cells().get(0)));
    return new ValueInput(
        envelope,
        (from, to, target, offset) -> {
          for (int index = from; index < to; index++) {
            int start = (int) (envelope.blockStart(index) - envelope.blockStart(from));
            envelope.decode(index, ByteBuffer.wrap(blocks.get(index)), target, offset + start);
          }
        },
        0,
        valueBytes(),
        Runnable::run);
  }

  private Layout layOut() throws IOException {
    return upload == null
        ? sealer.layOut(source)
        : sealer.layOut(source, upload.owner(), upload.id());
  }

  private byte[] withPayload(byte[] header) {
    int payloadBytes = blocks.stream().mapToInt(block -> block.length).sum();
    ByteBuffer envelope = ByteBuffer.allocate(header.length + payloadBytes).put(header);
    blocks.forEach(envelope::put);
    return envelope.array();
  }

  /** A cell with the source's row, family, timestamp and tags, over bytes that are not copied. */
  private Cell cell(byte[] qualifier, byte[] value) {
    return Copies.putIn(source)
        .setQualifier(qualifier)
        .setTimestamp(source.getTimestamp())
        .setValue(value)
        .setTags(PrivateCellUtil.cloneTags(source))
        .build();
  }
}
