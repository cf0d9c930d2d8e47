package dev.cellguard.internal.backend;

import dev.cellguard.internal.requests.Copies;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hbase.thirdparty.io.netty.buffer.ByteBufOutputStream;

/**
 * A cell that, as it is written into a request, makes room for the cells that follow it.
 *
 * <p>The stock client builds a batch's cells in a buffer that grows by 4 MiB at a time, and is
 * copied each time. That doubles the time of a 12 MiB put, and grows with the square of the size.
 * The only setting for it would give every small batch of the connection a large buffer too.
 */
public final class RoomyCell extends KeyValue {
  /** The cell is copied, so it must be small. The envelope that leads a value's chunks is. */
  private static final int LARGEST_COPY_BYTES = 64 << 10;

  private final int roomBytes;

  private RoomyCell(Cell cell, int roomBytes) {
    super(cell);
    this.roomBytes = roomBytes;
  }

  /** Puts one in place of the first small cell of a Put that is the library's own. */
  public static void lead(Put put) {
    long leftBytes = 0;
    for (Cell cell : Copies.cellsOf(put)) {
      leftBytes += Integer.BYTES + cell.getSerializedSize();
    }
    for (List<Cell> cells : put.getFamilyCellMap().values()) {
      for (int i = 0; i < cells.size() && leftBytes > LARGEST_COPY_BYTES; i++) {
        Cell cell = cells.get(i);
        if (cell.getSerializedSize() <= LARGEST_COPY_BYTES) {
          cells.set(i, new RoomyCell(cell, (int) Math.min(leftBytes, Integer.MAX_VALUE / 2)));
          return;
        }
        leftBytes -= Integer.BYTES + cell.getSerializedSize();
      }
    }
  }

  @Override
  public int write(OutputStream out, boolean withTags) throws IOException {
    if (out instanceof ByteBufOutputStream) {
      ((ByteBufOutputStream) out).buffer().ensureWritable(roomBytes);
    }
    return super.write(out, withTags);
  }
}
