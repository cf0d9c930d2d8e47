package dev.cellguard.it.values;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cellguard.Cellguard;
import dev.cellguard.StoredForm;
import dev.cellguard.it.dropin.Hooks;
import dev.cellguard.testing.EmbeddedHBase;
import dev.cellguard.testing.ScratchTable;
import java.io.IOException;
import java.util.Arrays;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

/**
 * A table for the class, a stock connection to look behind the guard, and short ways to use both.
 */
abstract class TableFixture {
  static final int MIB = 1 << 20;
  static final int DEFAULT_LIMIT = 10 * MIB;
  static final byte[] FAMILY = ScratchTable.family();
  static final byte[] COLUMN = Bytes.toBytes("doc");

  static Connection stockConnection;
  static ScratchTable scratch;
  static Table stock;

  @BeforeAll
  static void createTable() throws IOException {
    stockConnection = ConnectionFactory.createConnection(EmbeddedHBase.shared().configuration());
    scratch = ScratchTable.create(stockConnection);
    stock = stockConnection.getTable(scratch.name());
  }

  @AfterAll
  static void dropTable() throws IOException {
    scratch.close();
    stockConnection.close();
  }

  /** Connects as a service would: through the hook, with settings written {@code key=value}. */
  static Connection connect(String... settings) throws IOException {
    Configuration conf = Hooks.inXml(EmbeddedHBase.shared().configuration());
    for (String setting : settings) {
      String[] pair = setting.split("=", 2);
      conf.set(pair[0], pair[1]);
    }
    return ConnectionFactory.createConnection(conf);
  }

  static ScratchTable tableWithServerLimit(long bytes) throws IOException {
    return ScratchTable.create(
        stockConnection,
        table -> table.setValue("hbase.server.keyvalue.maxsize", Long.toString(bytes)));
  }

  static Put put(String row, byte[] value) {
    return new Put(Bytes.toBytes(row)).addColumn(FAMILY, COLUMN, value);
  }

  static Get get(String row) {
    return new Get(Bytes.toBytes(row));
  }

  /** The largest value whose cell, in this row and {@link #COLUMN}, weighs {@code cellBytes}. */
  static int valueBytesFor(String row, int cellBytes) {
    return cellBytes - 20 - row.length() - FAMILY.length - COLUMN.length;
  }

  static Cell storedCell(TableName table, String row) throws IOException {
    try (Table plain = stockConnection.getTable(table)) {
      return plain.get(get(row).addColumn(FAMILY, COLUMN)).getColumnLatestCell(FAMILY, COLUMN);
    }
  }

  static StoredForm.Placement placement(TableName table, String row) throws IOException {
    return Cellguard.inspect(storedCell(table, row)).placement();
  }

  /** Checks that the row is this one value, without printing megabytes if it is not. */
  static void assertHolds(Result result, byte[] value) {
    assertThat(result.size()).as("cells in the row").isEqualTo(1);
    assertThat(Arrays.mismatch(result.getValue(FAMILY, COLUMN), value))
        .as("first differing byte")
        .isEqualTo(-1);
  }
}
