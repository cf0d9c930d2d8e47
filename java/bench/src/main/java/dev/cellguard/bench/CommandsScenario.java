package dev.cellguard.bench;

import dev.cellguard.testing.SampleData;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;

/** Each command once, since most change what the next one finds. */
final class CommandsScenario implements Scenario {
  private static final int ROWS = 16;

  @Override
  public String name() {
    return "commands";
  }

  @Override
  public String description() {
    return "one run of each command, on a table of " + ROWS + " values of 12 MiB";
  }

  @Override
  public void run(Bench bench) throws Exception {
    time("doctor");
    byte[] value = SampleData.random(LargeScenario.VALUE_BYTES, 1);
    Path file = Files.write(Files.createTempFile("cellguard-value-", ""), value);
    try (Method plain = Method.Kind.ONE_CELL.open(bench.configuration())) {
      for (int row = 0; row < ROWS; row++) {
        plain.put(row, value);
      }
      plain.flush();
      String table = plain.table().getNameAsString();
      time("audit", table);
      time("migrate", table, "--execute");
      time("verify", table);
      time("put", table, "row", "f:q", file.toString());
      time("get", table, "row", "f:q");
      time("inspect", table, "row", "f:q");
      time("purge", table, "row", "--execute");
      time("gc", table, "--execute");
      enableCompactions(bench, plain.table());
      time("unwrap", table, "--execute");
      plain.timeGet(0, value);
    } finally {
      Files.delete(file);
    }
    time("presplit", "hashed", "--family=f", "--regions=4", "--hashed=hex");
    time("daily", "days", "--family=f", "--regions=4", "--ahead=2", "--execute");
    time("balance", "--execute");
  }

  /** The benchmarks' tables have them off, and unwrap ends with one. */
  private static void enableCompactions(Bench bench, TableName table) throws IOException {
    try (Connection connection = ConnectionFactory.createConnection(bench.configuration());
        Admin admin = connection.getAdmin()) {
      admin.modifyTable(
          TableDescriptorBuilder.newBuilder(admin.getDescriptor(table))
              .setCompactionEnabled(true)
              .build());
    }
  }

  private static void time(String... arguments) throws Exception {
    long nanos = Programs.trial(Programs.cellguard(), arguments).nanos(0);
    System.out.printf(Locale.ROOT, "%-10s %4.1f s%n", arguments[0], nanos / 1e9);
  }
}
