package dev.cellguard.internal.write;

import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.codec.Marks;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.Arrays;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.KeyValue;
import org.jspecify.annotations.Nullable;

/**
 * Stands in a Put for a value that a stream has yet to deliver. Its own value is only the start,
 * which is what the rules for input look at.
 */
final class StreamedCell extends KeyValue {
  private static final int START_BYTES = 2 * Marks.PREVIEW_BYTES;
  private static final int FIRST_READ_BYTES = 64 << 10;

  private final long statedBytes;
  private @Nullable InputStream unread;
  private @Nullable EncodedValue coded;

  private StreamedCell(Cell key, byte[] start, InputStream whole, long statedBytes) {
    super(
        CellUtil.cloneRow(key),
        CellUtil.cloneFamily(key),
        CellUtil.cloneQualifier(key),
        key.getTimestamp(),
        start);
    this.unread = whole;
    this.statedBytes = statedBytes;
  }

  /** An ordinary cell if the stream ends within {@code limitBytes}, and else a streamed one. */
  static Cell of(Cell key, InputStream in, long statedBytes, long limitBytes) throws IOException {
    long room = Math.min(limitBytes - key.getSerializedSize(), Integer.MAX_VALUE / 2);
    long wanted = Math.max(START_BYTES, statedBytes > room ? 0 : room + 1);
    byte[] head = new byte[(int) Math.min(wanted, FIRST_READ_BYTES)];
    int filled = MeteredInput.fill(in, head, 0);
    while (filled == head.length && filled < wanted) {
      head = Arrays.copyOf(head, (int) Math.min(wanted, 4L * filled));
      filled = MeteredInput.fill(in, head, filled);
    }
    if (filled < wanted) {
      return new KeyValue(
          CellUtil.cloneRow(key),
          CellUtil.cloneFamily(key),
          CellUtil.cloneQualifier(key),
          key.getTimestamp(),
          Arrays.copyOf(head, filled));
    }
    InputStream whole = new SequenceInputStream(new ByteArrayInputStream(head), in);
    return new StreamedCell(key, Arrays.copyOf(head, START_BYTES), whole, statedBytes);
  }

  /** Codes the value. After a server has stated a lower limit, it codes its own blocks again. */
  EncodedValue code(ValueWriter writer, long limitBytes) throws IOException {
    InputStream in = unread;
    unread = null;
    if (in != null) {
      coded = writer.write(in, statedBytes);
    } else if (coded != null && coded.upload() == null) {
      coded = writer.write(coded.trueBytes(), coded.valueBytes());
    } else if (coded == null || coded.cells().get(0).getSerializedSize() > limitBytes) {
      throw new RefusedException(
          "the server's cell limit of about "
              + limitBytes
              + " bytes turned out too small for the value's envelope; write it again with its"
              + " length stated and cellguard.threshold set to that limit");
    }
    return coded;
  }
}
