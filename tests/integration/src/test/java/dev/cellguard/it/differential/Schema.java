package dev.cellguard.it.differential;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.util.Bytes;

/** The few rows and columns that all operations share, so that they meet each other often. */
final class Schema {
  /** The guarded table's cell limit. Only its descriptor knows it. */
  static final int LIMIT_BYTES = 4096;

  static final List<byte[]> ROWS =
      IntStream.range(0, 16).mapToObj(i -> Bytes.toBytes("r" + i / 4 + i % 4)).toList();
  static final List<byte[]> FAMILIES = List.of(Bytes.toBytes("f"), Bytes.toBytes("g"));

  /** Always holds eight bytes, so that it can be incremented and compared as a number. */
  static final byte[] COUNTER = Bytes.toBytes("n");

  /** Always holds {@link #DOCUMENT_MIN_BYTES}, for the comparators that read past short values. */
  static final byte[] DOCUMENT = Bytes.toBytes("doc");

  static final int DOCUMENT_MIN_BYTES = 100;

  /**
   * The last one sorts just before the qualifiers of chunks. None is empty: whether HBase obeys a
   * filter's "next column" in such a column depends on where its files' blocks end.
   */
  static final List<byte[]> VALUE_QUALIFIERS =
      List.of(
          new byte[1],
          Bytes.toBytes("a"),
          Bytes.toBytes("ab"),
          DOCUMENT,
          Bytes.toBytesBinary("\\xFF".repeat(31)));

  static final List<byte[]> QUALIFIERS =
      Stream.concat(VALUE_QUALIFIERS.stream(), Stream.of(COUNTER)).toList();

  private Schema() {}

  /** One column of one row. */
  record Slot(byte[] row, byte[] family, byte[] qualifier) {
    /** The longest value that the guarded table's server accepts here. */
    int room() {
      return LIMIT_BYTES - 24 - row.length - family.length - qualifier.length;
    }

    Get get() {
      return new Get(row).addColumn(family, qualifier);
    }

    boolean holds(byte[] name) {
      return Bytes.equals(qualifier, name);
    }
  }
}
