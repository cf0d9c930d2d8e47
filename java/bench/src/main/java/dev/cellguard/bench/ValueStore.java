package dev.cellguard.bench;

import dev.cellguard.testing.ScratchTable;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.Locale;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;

/** How an application lays a large value out in a row. */
enum ValueStore {
  /** One column, leaving its size to the connection and the server. */
  ONE_CELL {
    @Override
    void put(Table table, byte[] row, byte[] value) throws IOException {
      table.put(new Put(row).addColumn(ScratchTable.family(), column(), value));
    }

    @Override
    byte[] get(Table table, byte[] row) throws IOException {
      return table.get(new Get(row)).getValue(ScratchTable.family(), column());
    }
  },

  /** The usual hand-written chunking: numbered 2 MiB copies and their count, in one Put. */
  RECIPE {
    private static final int CHUNK_BYTES = 2 << 20;

    @Override
    void put(Table table, byte[] row, byte[] value) throws IOException {
      Put put = new Put(row);
      int count = 0;
      for (int from = 0; from < value.length; from += CHUNK_BYTES) {
        byte[] chunk = Arrays.copyOfRange(value, from, Math.min(value.length, from + CHUNK_BYTES));
        put.addColumn(ScratchTable.family(), chunkName(count++), chunk);
      }
      put.addColumn(ScratchTable.family(), Bytes.toBytes("chunk_count"), Bytes.toBytes(count));
      table.put(put);
    }

    @Override
    byte[] get(Table table, byte[] row) throws IOException {
      Result result = table.get(new Get(row));
      int count = Bytes.toInt(result.getValue(ScratchTable.family(), Bytes.toBytes("chunk_count")));
      ByteArrayOutputStream value = new ByteArrayOutputStream();
      for (int i = 0; i < count; i++) {
        value.writeBytes(result.getValue(ScratchTable.family(), chunkName(i)));
      }
      return value.toByteArray();
    }

    private byte[] chunkName(int index) {
      return Bytes.toBytes(String.format(Locale.ROOT, "data_%04d", index));
    }
  };

  static byte[] column() {
    return Bytes.toBytes("data");
  }

  abstract void put(Table table, byte[] row, byte[] value) throws IOException;

  abstract byte[] get(Table table, byte[] row) throws IOException;
}
