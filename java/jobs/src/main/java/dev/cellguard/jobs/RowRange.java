package dev.cellguard.jobs;

import java.io.Serializable;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * The rows that a region held when a job began. They stay the same through splits and merges.
 *
 * @param start the first row, spelt as in the HBase shell
 * @param end the row after the last, or empty at the table's end
 */
public record RowRange(String table, String start, String end) implements Serializable {
  /** Returns the rows from {@code start} up to {@code end}. */
  public static RowRange of(TableName table, byte[] start, byte[] end) {
    return new RowRange(
        table.getNameAsString(), Bytes.toStringBinary(start), Bytes.toStringBinary(end));
  }

  /** Returns one row. */
  public static RowRange ofRow(TableName table, byte[] row) {
    return of(table, row, Bytes.add(row, new byte[1]));
  }

  /** Returns the table's name. */
  public TableName tableName() {
    return TableName.valueOf(table);
  }

  /** Returns a scan of every version, which spares the servers' caches and holds no whole row. */
  public Scan scan() {
    byte[] first = Bytes.toBytesBinary(start);
    byte[] after = Bytes.toBytesBinary(end);
    // The key after the longest possible row is too long to be a stop row.
    boolean oneRow = Bytes.equals(after, Bytes.add(first, new byte[1])) && first.length > 0;
    return new Scan()
        .withStartRow(first)
        .withStopRow(oneRow ? first : after, oneRow)
        .readAllVersions()
        .setCacheBlocks(false)
        .setAllowPartialResults(true);
  }
}
