package dev.cellguard.bench;

import dev.cellguard.testing.ScratchTable;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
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

    try (Connection stock = ConnectionFactory.createConnection(bench.configuration());
        ScratchTable scratch = ScratchTable.create(stock);
        Table table = stock.getTable(scratch.name())) {
      table.put(new Put(KEY).addColumn(KEY, KEY, KEY));
      String name = scratch.name().getNameAsString();
      List<String> cellguard = Programs.cellguard();
      bench
          .compare("whole runs", ROUNDS)
          .inMilliseconds()
          .add("get", Programs.trial(cellguard, "get", name, "f", "f:f"))
          .add("stock get", Programs.trial(stockGet(Programs.dist()), Programs.quorum(), name))
          .add("audit", Programs.trial(cellguard, "audit", name))
          .add("--help", Programs.trial(cellguard, "--help"))
          .run();
    }
  }

  /** Has the launcher's libraries, so that only Cellguard's work differs. */
  private static List<String> stockGet(Path dist) {
    String own = StockGet.class.getProtectionDomain().getCodeSource().getLocation().getPath();
    return List.of(
        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        "--add-opens=java.base/java.nio=ALL-UNNAMED",
        "-Dorg.slf4j.simpleLogger.defaultLogLevel=off",
        "-cp",
        own + File.pathSeparator + dist.resolve("lib") + File.separator + "*",
        StockGet.class.getName());
  }
}
