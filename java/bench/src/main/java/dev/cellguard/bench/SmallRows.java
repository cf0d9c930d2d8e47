package dev.cellguard.bench;

import dev.cellguard.testing.SampleData;
import dev.cellguard.testing.ScratchTable;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.CompareOperator;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.filter.SingleColumnValueFilter;
import org.apache.hadoop.hbase.util.Bytes;

/** Ordinary rows, of a short kind and three 100-byte fields, and the requests made of them. */
final class SmallRows {
  static final int COUNT = 2000;
  static final int KINDS = 10;

  private static final byte[] FAMILY = ScratchTable.family();
  private static final byte[] KIND = Bytes.toBytes("kind");
  private static final byte[] FIELD = SampleData.random(100, 1);
  private static final int FIELDS = 3;

  private SmallRows() {}

  static Put put(int index) {
    Put put = new Put(key(index)).addColumn(FAMILY, KIND, Bytes.toBytes(index % KINDS));
    for (int field = 0; field < FIELDS; field++) {
      put.addColumn(FAMILY, Bytes.toBytes(field), FIELD);
    }
    return put;
  }

  static List<Put> puts(int count) {
    return IntStream.range(0, count).mapToObj(SmallRows::put).toList();
  }

  /** Returns Gets of whole rows, which differ from round to round. */
  static List<Get> gets(int round, int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> new Get(key((round * count + i) % COUNT)))
        .toList();
  }

  /** Returns a scan that matches one row in {@link #KINDS}. */
  static Scan filteredScan() {
    return new Scan()
        .setFilter(
            new SingleColumnValueFilter(FAMILY, KIND, CompareOperator.EQUAL, Bytes.toBytes(1)));
  }

  static void verify(Result row) {
    Bench.verify(row.size() == 1 + FIELDS, "a row with the wrong number of cells");
    for (int field = 0; field < FIELDS; field++) {
      Bench.verify(CellUtil.matchingValue(row.rawCells()[field], FIELD), "a field's value");
    }
  }

  /** Reads the scanner to its end, closes it and checks what it gave. */
  static void drain(ResultScanner scanner, int expectedRows) throws IOException {
    int rows = 0;
    try (scanner) {
      for (Result row = scanner.next(); row != null; row = scanner.next()) {
        verify(row);
        rows++;
      }
    }
    Bench.verify(rows == expectedRows, "a scan with the wrong number of rows");
  }

  static byte[] key(int index) {
    return Bytes.add(Bytes.toBytes("row-"), Bytes.toBytes(index));
  }
}
