package dev.cellguard.bench;

import dev.cellguard.Cellguard;
import dev.cellguard.testing.SampleData;
import dev.cellguard.testing.ScratchTable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.util.Bytes;

/** Values above the cell limit, against the three ways to store them without Cellguard. */
final class LargeScenario implements Scenario {
  private static final int VALUE_BYTES = 12 << 20;
  private static final int ROUNDS = 12;

  @Override
  public String name() {
    return "large";
  }

  @Override
  public String description() {
    return "12 MiB values against chunking by hand, a lifted limit and MOB";
  }

  @Override
  public void run(Bench bench) throws Exception {
    Configuration lifted = bench.configuration();
    lifted.setInt("hbase.client.keyvalue.maxsize", 0);
    try (Connection guarded = Cellguard.connect(bench.configuration());
        Connection stock = ConnectionFactory.createConnection(lifted)) {
      Clients clients = new Clients(guarded, stock);
      measure(bench, clients, "logs", SampleData.logs(VALUE_BYTES, 1));
      measure(bench, clients, "JSON", SampleData.json(VALUE_BYTES, 1));
      measure(bench, clients, "random", SampleData.random(VALUE_BYTES, 1));
      if (bench.files().isEmpty()) {
        Path modules = Path.of(System.getProperty("java.home"), "lib", "modules");
        try (InputStream in = Files.newInputStream(modules)) {
          measure(bench, clients, "JDK modules", in.readNBytes(VALUE_BYTES));
        }
      }
      for (Path file : bench.files()) {
        measure(bench, clients, String.valueOf(file.getFileName()), Files.readAllBytes(file));
      }
    }
  }

  private static void measure(Bench bench, Clients clients, String data, byte[] value)
      throws Exception {
    double megabytes = value.length / 1e6;
    String title = String.format(Locale.ROOT, "%s, %.0f MiB: ", data, value.length / 1048576.0);
    Comparison puts = bench.compare(title + "put", ROUNDS).each(megabytes, "MB");
    Comparison gets = bench.compare(title + "first get", ROUNDS).each(megabytes, "MB");
    UnaryOperator<TableDescriptorBuilder> same = UnaryOperator.identity();
    try (Method cellguard = new Method("cellguard", clients.guarded(), ValueStore.ONE_CELL, same);
        Method recipe = new Method("recipe", clients.stock(), ValueStore.RECIPE, same);
        Method oneCell =
            new Method("one cell", clients.stock(), ValueStore.ONE_CELL, LargeScenario::lift);
        Method mob = new Method("MOB", clients.stock(), ValueStore.ONE_CELL, LargeScenario::mob)) {
      for (Method method : List.of(cellguard, recipe, oneCell, mob)) {
        puts.add(method.name, round -> method.put(round, value));
        gets.add(method.name, round -> method.firstGet(round, value));
      }
      puts.run();
      gets.run();
    }
  }

  private static TableDescriptorBuilder lift(TableDescriptorBuilder table) {
    return table.setValue("hbase.server.keyvalue.maxsize", "0");
  }

  private static TableDescriptorBuilder mob(TableDescriptorBuilder table) {
    return lift(table)
        .modifyColumnFamily(
            ColumnFamilyDescriptorBuilder.newBuilder(ScratchTable.family())
                .setMobEnabled(true)
                .build());
  }

  private record Clients(Connection guarded, Connection stock) {}

  /** One way to store values, on a table of its own with a row for each round. */
  private static final class Method implements AutoCloseable {
    private final String name;
    private final ValueStore store;
    private final ScratchTable scratch;
    private final Table table;

    Method(
        String name,
        Connection connection,
        ValueStore store,
        UnaryOperator<TableDescriptorBuilder> adjust)
        throws IOException {
      this.name = name;
      this.store = store;
      // Background work for one contender would be charged to whichever runs next.
      scratch =
          ScratchTable.create(
              connection,
              builder -> adjust.apply(builder).setCompactionEnabled(false).setSplitEnabled(false));
      table = connection.getTable(scratch.name());
    }

    /** Flushes off the clock, so that the row's first get finds it in no memstore or cache. */
    long put(int round, byte[] value) throws Exception {
      long nanos = Trial.of(row -> store.put(table, Bytes.toBytes(row), value)).nanos(round);
      scratch.flush();
      return nanos;
    }

    long firstGet(int round, byte[] expected) throws IOException {
      long start = System.nanoTime();
      byte[] value = store.get(table, Bytes.toBytes(round));
      long nanos = System.nanoTime() - start;
      Bench.verify(Arrays.equals(value, expected), name + " read back other bytes");
      return nanos;
    }

    @Override
    public void close() throws IOException {
      table.close();
      scratch.close();
    }
  }
}
