package dev.cellguard.cli.cells;

import dev.cellguard.Cellguard;
import dev.cellguard.ValueStream;
import dev.cellguard.ValueStreams;
import dev.cellguard.cli.command.ExitCode;
import dev.cellguard.cli.command.Failure;
import dev.cellguard.cli.command.Report;
import java.io.IOException;
import java.io.InputStream;
import org.apache.hadoop.hbase.Cell;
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
  private interface Call<T> {
    T run() throws IOException;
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
    try (Table table = connection.getTable(tableName)) {
      Result result = call(() -> table.get(get()));
      if (result.isEmpty()) {
        throw absent();
      }
      return result.rawCells()[0];
    }
  }

  ValueStream open(Connection connection, long offset, long length) throws IOException {
    ValueStreams streams = Cellguard.streams(connection, tableName);
    return call(() -> streams.open(get(), offset, length)).orElseThrow(this::absent);
  }

  /** Stores a stream of {@code length} bytes, or of any if that is negative, and counts them. */
  long write(Connection connection, InputStream in, long length) throws IOException {
    ValueStreams streams = Cellguard.streams(connection, tableName);
    Put put = timestamp == null ? new Put(row) : new Put(row, timestamp);
    return call(
        () ->
            length < 0
                ? streams.write(put, family, qualifier, in)
                : streams.write(put, family, qualifier, in, length));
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

  private Get get() {
    Get get = new Get(row).addColumn(family, qualifier);
    return timestamp == null ? get : get.setTimestamp(timestamp);
  }

  private Failure absent() {
    return new Failure(ExitCode.NOT_FOUND, "no such cell: " + this);
  }

  private <T> T call(Call<T> call) throws IOException {
    try {
      return call.run();
    } catch (IOException e) {
      if (Failure.stemsFrom(e, NoSuchColumnFamilyException.class)) {
        String name = Bytes.toStringBinary(family);
        throw new Failure(ExitCode.NOT_FOUND, "table " + tableName + " has no family " + name, e);
      }
      throw e;
    }
  }
}
