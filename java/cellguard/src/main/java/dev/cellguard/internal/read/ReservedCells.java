package dev.cellguard.internal.read;

import dev.cellguard.internal.codec.Envelope;
import dev.cellguard.internal.codec.Marks;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/** Chunks, labels and receipts that have been read, of one family of one row or of a whole row. */
final class ReservedCells implements ChunkSource {
  /** The first cell of each column, which is the one that counts. Write ids keep families apart. */
  private final Map<byte[], Cell> newest = new TreeMap<>(Bytes.BYTES_COMPARATOR);

  private final Map<byte[], Cell> filled = new TreeMap<>(Bytes.BYTES_COMPARATOR);

  void add(Cell cell) {
    byte[] name = CellUtil.cloneQualifier(cell);
    newest.putIfAbsent(name, cell);
    // An empty cell is a delete marker, or one that was reclaimed.
    if (cell.getValueLength() > 0) {
      filled.putIfAbsent(name, cell);
    }
  }

  ReservedCells addAll(List<Cell> cells) {
    cells.stream().filter(Marks::isReserved).forEach(this::add);
    return this;
  }

  /** The cell of this name, if it holds any bytes. */
  @Nullable Cell get(byte[] name) {
    return filled.get(name);
  }

  /**
   * The evidence that a value's blocks were removed on purpose, or null. A receipt's delete marker
   * serves as well. Neither counts beside a label, which shows that the write has arrived again.
   */
  @Nullable Cell receiptOf(Envelope envelope) {
    Cell label = newest.get(envelope.names().label);
    byte[] name = envelope.names().receipt;
    return label != null && label.getValueLength() > 0
        ? null
        : filled.getOrDefault(name, newest.get(name));
  }

  @Override
  public List<ByteBuffer> fetch(Envelope envelope, int from, int to) throws MissingChunkException {
    List<ByteBuffer> blocks = new ArrayList<>();
    for (int index = from; index < to; index++) {
      Cell chunk = get(envelope.names().chunks[index]);
      if (chunk == null) {
        throw new MissingChunkException(envelope, index);
      }
      blocks.add(
          ByteBuffer.wrap(chunk.getValueArray(), chunk.getValueOffset(), chunk.getValueLength()));
    }
    return blocks;
  }
}
