package dev.cellguard.internal.messages;

import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.util.Bytes;

/** Names a cell in messages, by its key alone. */
public final class CellNames {
  private static final int SHOWN_BYTES = 256;

  private CellNames() {}

  /** The table, row and column of a cell, spelt as in the HBase shell. */
  public static String of(TableName table, Cell cell) {
    return of(table, CellUtil.cloneRow(cell))
        + ", column "
        + shorten(CellUtil.cloneFamily(cell))
        + ":"
        + shorten(CellUtil.cloneQualifier(cell));
  }

  /** A table and row. */
  public static String of(TableName table, byte[] row) {
    return "table " + table + ", row " + shorten(row);
  }

  private static String shorten(byte[] key) {
    return key.length <= SHOWN_BYTES
        ? Bytes.toStringBinary(key)
        : Bytes.toStringBinary(key, 0, SHOWN_BYTES) + "... (" + key.length + " bytes)";
  }
}
