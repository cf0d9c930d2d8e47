package dev.cellguard.cli;

import java.io.IOException;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellBuilderFactory;
import org.apache.hadoop.hbase.CellBuilderType;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.regionserver.NoSuchColumnFamilyException;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/** One cell of one table, to read or to write. */
final class CellAddress {
  private interface TableCall<T> {
    T on(Table table) throws IOException;
  }

  private final TableName tableName;
  private final byte[] row;
  private final byte[] family;
  private final byte[] qualifier;
  private final @Nullable Long timestamp;

  CellAddress(
      TableName tableName, byte[] row, byte[] family, byte[] qualifier, @Nullable Long timestamp) {
    this.tableName = tableName;
    this.row = row;
    this.family = family;
    this.qualifier = qualifier;
    this.timestamp = timestamp;
  }

  Cell read(Connection connection) throws IOException {
    Get get = new Get(row).addColumn(family, qualifier);
    if (timestamp != null) {
      get.setTimestamp(timestamp);
    }
    Result result = call(connection, table -> table.get(get));
    if (result.isEmpty()) {
      throw new Failure(ExitCode.NOT_FOUND, "no such cell: " + this);
    }
    return result.rawCells()[0];
  }

  void write(Connection connection, byte[] value) throws IOException {
    // Put.addColumn would copy the value.
    Cell cell =
        CellBuilderFactory.create(CellBuilderType.SHALLOW_COPY)
            .setRow(row)
            .setFamily(family)
            .setQualifier(qualifier)
            .setTimestamp(timestamp == null ? HConstants.LATEST_TIMESTAMP : timestamp)
            .setType(Cell.Type.Put)
            .setValue(value)
            .build();
    Put put = new Put(row).add(cell);
    call(
        connection,
        table -> {
          table.put(put);
          return put;
        });
  }

  /** Starts a report on this cell. */
  Report report() {
    return new Report()
        .add("table", tableName.getNameAsString())
        .add("row", Bytes.toStringBinary(row))
        .add("column", column());
  }

  @Override
  public String toString() {
    return ("table " + tableName + ", row " + Bytes.toStringBinary(row) + ", column " + column())
        + (timestamp == null ? "" : ", timestamp " + timestamp);
  }

  private String column() {
    return Bytes.toStringBinary(family) + ":" + Bytes.toStringBinary(qualifier);
  }

  private <T> T call(Connection connection, TableCall<T> call) throws IOException {
    try (Table table = connection.getTable(tableName)) {
      return call.on(table);
    } catch (IOException e) {
      if (Failure.stemsFrom(e, NoSuchColumnFamilyException.class)) {
        String name = Bytes.toStringBinary(family);
        throw new Failure(ExitCode.NOT_FOUND, "table " + tableName + " has no family " + name, e);
      }
      throw e;
    }
  }
}
