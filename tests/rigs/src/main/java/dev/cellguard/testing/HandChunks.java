package dev.cellguard.testing;

import java.util.Arrays;
import java.util.Locale;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.util.Bytes;

/** Values as applications cut them up by hand: {@code data_0000} on, and a {@code chunk_count}. */
public final class HandChunks {
  private HandChunks() {}

  /** Returns the one Put that writes a value to the family of a {@link ScratchTable}. */
  public static Put put(byte[] row, long timestamp, byte[] value, int chunkBytes) {
    Put put = new Put(row, timestamp);
    int count = 0;
    for (int start = 0; start < value.length; start += chunkBytes) {
      put.addColumn(
          ScratchTable.family(),
          Bytes.toBytes(String.format(Locale.ROOT, "data_%04d", count++)),
          Arrays.copyOfRange(value, start, Math.min(value.length, start + chunkBytes)));
    }
    return put.addColumn(ScratchTable.family(), Bytes.toBytes("chunk_count"), Bytes.toBytes(count));
  }
}
