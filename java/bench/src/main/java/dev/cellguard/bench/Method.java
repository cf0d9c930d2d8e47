package dev.cellguard.bench;

import dev.cellguard.Cellguard;
import dev.cellguard.testing.ScratchTable;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.util.Bytes;

/** One way to store large values, on a table of its own. */
final class Method implements AutoCloseable {
  private static final int WARM_UP_ROWS = 1500;

  private final String name;
  private final ValueStore store;
  private final Connection connection;
  private final ScratchTable scratch;

  private Method(
      String name,
      Connection connection,
      ValueStore store,
      UnaryOperator<TableDescriptorBuilder> adjust)
      throws IOException {
    this.name = name;
    this.store = store;
    this.connection = connection;
    scratch = ScratchTable.create(connection, builder -> quiet(adjust.apply(builder)));
  }

  static Method cellguard(Configuration conf) throws IOException {
    return new Method(
        "cellguard", Cellguard.connect(conf), ValueStore.ONE_CELL, UnaryOperator.identity());
  }

  static Method recipe(Configuration conf) throws IOException {
    return new Method("recipe", unlimited(conf), ValueStore.RECIPE, UnaryOperator.identity());
  }

  static Method oneCell(Configuration conf) throws IOException {
    return new Method("one cell", unlimited(conf), ValueStore.ONE_CELL, Method::lift);
  }

  static Method mob(Configuration conf) throws IOException {
    ColumnFamilyDescriptor family =
        ColumnFamilyDescriptorBuilder.newBuilder(ScratchTable.family()).setMobEnabled(true).build();
    return new Method(
        "MOB",
        unlimited(conf),
        ValueStore.ONE_CELL,
        table -> lift(table).modifyColumnFamily(family));
  }

  /**
   * Background work for one contender would be charged to whichever runs next. And a flush that is
   * asked for while an automatic one runs can wait for minutes.
   */
  static TableDescriptorBuilder quiet(TableDescriptorBuilder table) {
    return table.setCompactionEnabled(false).setSplitEnabled(false).setMemStoreFlushSize(1L << 30);
  }

  String name() {
    return name;
  }

  TableName table() {
    return scratch.name();
  }

  void put(int row, byte[] value) throws IOException {
    try (Table table = connection.getTable(table())) {
      store.put(table, Bytes.toBytes(row), value);
    }
  }

  byte[] get(int row) throws IOException {
    try (Table table = connection.getTable(table())) {
      return store.get(table, Bytes.toBytes(row));
    }
  }

  /** A few large calls alone would leave the code that every call runs in the interpreter. */
  void warmUp() throws IOException {
    for (int row = -WARM_UP_ROWS; row < 0; row++) {
      put(row, new byte[100]);
      get(row);
    }
    flush();
  }

  void flush() throws IOException {
    scratch.flush();
  }

  /** Flushes off the clock, so that the row's first get finds it in no memstore or cache. */
  long timePut(int row, byte[] value) throws Exception {
    long nanos = Trial.of(unused -> put(row, value)).nanos(row);
    flush();
    return nanos;
  }

  long timeGet(int row, byte[] expected) throws IOException {
    long start = System.nanoTime();
    byte[] value = get(row);
    long nanos = System.nanoTime() - start;
    Bench.verify(Arrays.equals(value, expected), name + " read back other bytes");
    return nanos;
  }

  @Override
  public void close() throws IOException {
    try (connection) {
      scratch.close();
    }
  }

  private static Connection unlimited(Configuration conf) throws IOException {
    Configuration lifted = new Configuration(conf);
    lifted.setInt("hbase.client.keyvalue.maxsize", 0);
    return ConnectionFactory.createConnection(lifted);
  }

  private static TableDescriptorBuilder lift(TableDescriptorBuilder table) {
    return table.setValue("hbase.server.keyvalue.maxsize", "0");
  }
}
