package dev.cellguard.bench;

import dev.cellguard.GuardedAsyncConnection;
import dev.cellguard.GuardedConnection;
import dev.cellguard.testing.ScratchTable;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.io.compress.Compression;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.hbase.util.VersionInfo;
import org.jspecify.annotations.Nullable;

/** One way to store large values, on a table of its own. */
final class Method implements AutoCloseable {
  private static final int WARM_UP_ROWS = 1500;

  private final String name;
  private final ValueStore store;
  private final Configuration conf;
  private final Connection connection;
  private final ScratchTable scratch;

  /**
   * What a method is before it has a table.
   *
   * @param settings Cellguard's, or null for a stock client with no limit of its own
   */
  record Kind(
      String name,
      @Nullable Map<String, String> settings,
      ValueStore store,
      boolean liftsLimit,
      UnaryOperator<ColumnFamilyDescriptorBuilder> family) {
    static final Kind CELLGUARD =
        new Kind("cellguard", Map.of(), ValueStore.ONE_CELL, false, it -> it);

    /** With room in a row for ten times the usual value. */
    static final Kind ROOMY = CELLGUARD.with("cellguard", Map.of("cellguard.inrow.max", "128m"));

    static final Kind RECIPE = new Kind("recipe", null, ValueStore.RECIPE, false, it -> it);
    static final Kind ONE_CELL = new Kind("one cell", null, ValueStore.ONE_CELL, true, it -> it);
    static final Kind MOB = ONE_CELL.on("MOB", it -> it.setMobEnabled(true));

    /** The same on another kind of family. */
    Kind on(String newName, UnaryOperator<ColumnFamilyDescriptorBuilder> more) {
      return new Kind(newName, settings, store, liftsLimit, it -> more.apply(family.apply(it)));
    }

    Kind withSnappy(String newName) {
      return on(newName, it -> it.setCompressionType(Compression.Algorithm.SNAPPY));
    }

    /** Cellguard with these settings. */
    Kind with(String newName, Map<String, String> newSettings) {
      return new Kind(newName, newSettings, store, liftsLimit, family);
    }

    /** Gives it a table that is flushed only when asked, and never split or compacted. */
    Method open(Configuration conf) throws IOException {
      return new Method(this, conf, Method::quiet);
    }

    /** Gives it a table that HBase looks after as it does by default. */
    Method openBusy(Configuration conf) throws IOException {
      return new Method(this, conf, UnaryOperator.identity());
    }
  }

  private Method(Kind kind, Configuration server, UnaryOperator<TableDescriptorBuilder> upkeep)
      throws IOException {
    name = kind.name();
    store = kind.store();
    conf = new Configuration(server);
    if (kind.settings() == null) {
      conf.setInt("hbase.client.keyvalue.maxsize", 0);
    } else {
      kind.settings().forEach(conf::set);
      // Not by the library's own test, which another build of it may lack.
      if (VersionInfo.getVersion().startsWith("2.")) {
        conf.set("hbase.client.connection.impl", GuardedConnection.class.getName());
      }
      conf.set("hbase.client.async.connection.impl", GuardedAsyncConnection.class.getName());
    }
    connection = ConnectionFactory.createConnection(conf);
    ColumnFamilyDescriptor family =
        kind.family()
            .apply(ColumnFamilyDescriptorBuilder.newBuilder(ScratchTable.family()))
            .build();
    scratch =
        ScratchTable.create(
            connection,
            table ->
                upkeep.apply(kind.liftsLimit() ? lift(table) : table).modifyColumnFamily(family));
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

  Configuration configuration() {
    return conf;
  }

  Connection connection() {
    return connection;
  }

  AsyncConnection connectAsync() {
    return ConnectionFactory.createAsyncConnection(conf).join();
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

  private static TableDescriptorBuilder lift(TableDescriptorBuilder table) {
    return table.setValue("hbase.server.keyvalue.maxsize", "0");
  }
}
