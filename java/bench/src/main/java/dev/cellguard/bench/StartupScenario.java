package dev.cellguard.bench;

import dev.cellguard.testing.EmbeddedHBase;
import dev.cellguard.testing.ScratchTable;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Table;

/** Whole runs of the real launcher on a table of one cell, which is all start-up. */
final class StartupScenario implements Scenario {
  private static final int ROUNDS = 3;
  private static final byte[] KEY = ScratchTable.family();

  /** The least that any HBase program does: connect, get one cell and exit. */
  static final class StockGet {
    private StockGet() {}

    public static void main(String[] arguments) throws IOException {
      Configuration conf = HBaseConfiguration.create();
      conf.set("hbase.zookeeper.quorum", arguments[0]);
      try (Connection connection = ConnectionFactory.createConnection(conf);
          Table table = connection.getTable(TableName.valueOf(arguments[1]))) {
        System.exit(table.get(new Get(new byte[] {'f'})).isEmpty() ? 1 : 0);
      }
    }
  }

  @Override
  public String name() {
    return "startup";
  }

  @Override
  public String description() {
    return "whole runs of the cellguard command, against a stock program that gets one cell";
  }

  @Override
  public void run(Bench bench) throws Exception {
    Path dist =
        Path.of(Objects.requireNonNull(System.getenv("CELLGUARD_CHECKOUT"), "run ./dev bench"))
            .resolve("build/dist");
    String quorum = "127.0.0.1:" + EmbeddedHBase.shared().zooKeeperPort();
    try (Connection stock = ConnectionFactory.createConnection(bench.configuration());
        ScratchTable scratch = ScratchTable.create(stock);
        Table table = stock.getTable(scratch.name())) {
      table.put(new Put(KEY).addColumn(KEY, KEY, KEY));
      String name = scratch.name().getNameAsString();
      List<String> cellguard =
          List.of(
              dist.resolve("bin/cellguard").toString(),
              "--config=",
              "-Dhbase.zookeeper.quorum=" + quorum);
      bench
          .compare("whole runs", ROUNDS)
          .inMilliseconds()
          .add("get", process(cellguard, "get", name, "f", "f:f"))
          .add("stock get", process(stockGet(dist), quorum, name))
          .add("audit", process(cellguard, "audit", name))
          .add("--help", process(cellguard, "--help"))
          .run();
    }
  }

  /** Has the launcher's libraries and compiler setting, so that only Cellguard's work differs. */
  private static List<String> stockGet(Path dist) {
    String own = StockGet.class.getProtectionDomain().getCodeSource().getLocation().getPath();
    return List.of(
        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        "-XX:TieredStopAtLevel=1",
        "--add-opens=java.base/java.nio=ALL-UNNAMED",
        "-Dorg.slf4j.simpleLogger.defaultLogLevel=off",
        "-cp",
        own + File.pathSeparator + dist.resolve("lib") + File.separator + "*",
        StockGet.class.getName());
  }

  private static Trial process(List<String> program, String... arguments) {
    List<String> command = new ArrayList<>(program);
    command.addAll(List.of(arguments));
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .redirectError(ProcessBuilder.Redirect.INHERIT);
    return Trial.of(round -> Bench.verify(builder.start().waitFor() == 0, "the exit code"));
  }
}
