package dev.cellguard.probe;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.hadoop.hbase.CompareOperator;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.filter.SingleColumnValueFilter;
import org.apache.hadoop.hbase.filter.SubstringComparator;
import org.apache.hadoop.hbase.util.Bytes;

/** A value for each placement, and the requests and checks that the probe makes with them. */
final class Values {
  static final byte[] FAMILY = Bytes.toBytes("f");
  static final byte[] QUALIFIER = Bytes.toBytes("q");
  static final byte[] PLAIN = Bytes.toBytes("small");
  static final byte[] INLINE = Bytes.toBytes("hay ".repeat(3 << 20) + "needle");
  static final byte[] CHUNKED = new byte[12 << 20];

  static {
    new Random(1).nextBytes(CHUNKED);
  }

  private Values() {}

  static Put put(String row, byte[] value) {
    return new Put(Bytes.toBytes(row)).addColumn(FAMILY, QUALIFIER, value);
  }

  static Get get(String row) {
    return new Get(Bytes.toBytes(row));
  }

  /** Returns a scan of the rows that are the prefix and one digit. */
  static Scan scan(String prefix) {
    return new Scan()
        .withStartRow(Bytes.toBytes(prefix + "0"))
        .withStopRow(Bytes.toBytes(prefix + "9"));
  }

  /** Returns a scan that only a look at the far end of {@link #INLINE} can answer. */
  static Scan needleScan(String prefix) {
    return scan(prefix)
        .setFilter(
            new SingleColumnValueFilter(
                FAMILY, QUALIFIER, CompareOperator.EQUAL, new SubstringComparator("needle")));
  }

  /** Requires one row for each value, holding that value and no other cell. */
  static void expect(String what, Iterable<Result> results, byte[]... values) {
    List<Result> rows = new ArrayList<>();
    results.forEach(rows::add);
    require(what + ": " + rows.size() + " rows", rows.size() == values.length);
    for (int i = 0; i < values.length; i++) {
      Result row = rows.get(i);
      require(what + ": row " + i, row.size() == 1 && Arrays.equals(row.value(), values[i]));
    }
  }

  static void require(String what, boolean holds) {
    if (!holds) {
      throw new AssertionError("Wrong answer from " + what);
    }
  }
}
