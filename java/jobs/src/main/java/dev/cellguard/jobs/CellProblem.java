package dev.cellguard.jobs;

import java.io.Serializable;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.util.Bytes;

/** What is wrong with one version of a cell, whose key is spelt as in the HBase shell. */
public record CellProblem(String table, String row, String column, long timestamp, String problem)
    implements Serializable {
  /** Describes a cell with the first line of what went wrong. */
  public static CellProblem of(TableName table, Cell cell, Exception cause) {
    return new CellProblem(
        table.getNameAsString(),
        Bytes.toStringBinary(CellUtil.cloneRow(cell)),
        columnOf(cell),
        cell.getTimestamp(),
        String.valueOf(cause.getMessage()).lines().findFirst().orElse(""));
  }

  /** Returns a cell's family and qualifier, spelt as in the HBase shell. */
  public static String columnOf(Cell cell) {
    return Bytes.toStringBinary(CellUtil.cloneFamily(cell))
        + ":"
        + Bytes.toStringBinary(CellUtil.cloneQualifier(cell));
  }
}
