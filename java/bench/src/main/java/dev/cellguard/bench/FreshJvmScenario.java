package dev.cellguard.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cellguard.testing.ChildJvm;
import dev.cellguard.testing.ScratchTable;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;

/** Small rows in a JVM that has just started, so that warming up Cellguard's code counts. */
final class FreshJvmScenario implements Scenario {
  private static final int ROUNDS = 2;
  private static final int SECONDS = 20;
  private static final int THREADS = 4;

  /** The mixes of YCSB's workloads A and E. */
  private enum Workload {
    GETS_AND_UPDATES,
    SHORT_SCANS
  }

  /** Works for some seconds, and prints how many operations it completed. */
  static final class Client {
    private Client() {}

    public static void main(String[] arguments) throws Exception {
      Configuration conf = HBaseConfiguration.create();
      conf.set("hbase.zookeeper.quorum", arguments[0]);
      if (Boolean.parseBoolean(arguments[2])) {
        conf.set("hbase.client.connection.impl", "dev.cellguard.GuardedConnection");
      }
      Workload workload = Workload.valueOf(arguments[3]);
      LongAdder done = new LongAdder();
      try (Connection connection = ConnectionFactory.createConnection(conf)) {
        long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(Long.parseLong(arguments[4]));
        Crowd.time(
            Executors.newFixedThreadPool(THREADS),
            0,
            THREADS,
            thread -> {
              Random random = new Random(thread);
              try (Table table = connection.getTable(TableName.valueOf(arguments[1]))) {
                while (System.nanoTime() < end) {
                  step(table, workload, random);
                  done.increment();
                }
              }
            });
      }
      System.out.println(done.sum());
      System.exit(0);
    }

    private static void step(Table table, Workload workload, Random random) throws IOException {
      int row = random.nextInt(SmallRows.COUNT - 100);
      if (random.nextInt(100) < (workload == Workload.SHORT_SCANS ? 5 : 50)) {
        table.put(SmallRows.put(row));
      } else if (workload == Workload.SHORT_SCANS) {
        int rows = 1 + random.nextInt(100);
        SmallRows.drain(
            table.getScanner(new Scan().withStartRow(SmallRows.key(row)).setLimit(rows)), rows);
      } else {
        SmallRows.verify(table.get(new Get(SmallRows.key(row))));
      }
    }
  }

  @Override
  public String name() {
    return "fresh";
  }

  @Override
  public String description() {
    return "gets and updates, and short scans, from 4 threads of a new JVM for 20 s";
  }

  @Override
  public boolean runsByDefault() {
    return false;
  }

  @Override
  public void run(Bench bench) throws Exception {
    try (Connection stock = ConnectionFactory.createConnection(bench.configuration())) {
      for (Workload workload : Workload.values()) {
        Comparison comparison =
            bench.compare(workload.name().toLowerCase(Locale.ROOT), ROUNDS).each(1, "calls");
        for (boolean guarded : List.of(true, false)) {
          comparison.add(
              guarded ? "cellguard" : "stock",
              round ->
                  nanosPerCall(
                      stock,
                      workload,
                      guarded,
                      round < comparison.warmUpRounds() ? SECONDS / 4 : SECONDS));
        }
        comparison.run();
      }
    }
  }

  private static long nanosPerCall(
      Connection stock, Workload workload, boolean guarded, int seconds) throws IOException {
    try (ScratchTable scratch = ScratchTable.create(stock);
        Table table = stock.getTable(scratch.name())) {
      table.put(SmallRows.puts(SmallRows.COUNT));
      scratch.flush();
      Process client =
          ChildJvm.of(
                  List.of("-Xmx1g"),
                  Client.class,
                  Programs.quorum(),
                  scratch.name().getNameAsString(),
                  Boolean.toString(guarded),
                  workload.name(),
                  Integer.toString(seconds))
              .redirectError(ProcessBuilder.Redirect.INHERIT)
              .start();
      long calls =
          Long.parseLong(new String(client.getInputStream().readAllBytes(), UTF_8).strip());
      return TimeUnit.SECONDS.toNanos(seconds) / calls;
    }
  }
}
