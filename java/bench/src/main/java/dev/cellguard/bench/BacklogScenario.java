package dev.cellguard.bench;

import static dev.cellguard.testing.SplitTable.row;

import dev.cellguard.Cellguard;
import dev.cellguard.testing.MiniCluster;
import dev.cellguard.testing.SampleData;
import dev.cellguard.testing.ScratchTable;
import dev.cellguard.testing.SplitTable;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Put;

/** A mutator writes to eight regions, one of which is away. */
final class BacklogScenario implements Scenario {
  private static final int ROUNDS = 7;
  private static final int REGIONS = 8;
  private static final int BACKLOG_BYTES = 16 << 20;
  private static final int WATCH_MS = 5_000;
  private static final byte[] VALUE = SampleData.random(100, 1);

  /** So many that the absent region's share fills nine tenths of the backlog. */
  private static final int ROWS =
      (int) (0.9 * REGIONS * BACKLOG_BYTES / (double) put(0).heapSize());

  @Override
  public String name() {
    return "backlog";
  }

  @Override
  public String description() {
    return "a mutator with one region of eight away, on HDFS with two servers";
  }

  @Override
  public boolean runsByDefault() {
    return false;
  }

  @Override
  public void run(Bench bench) throws Exception {
    try (MiniCluster cluster = MiniCluster.start(2)) {
      Configuration conf = cluster.configuration();
      conf.setInt("cellguard.mutator.backlog", BACKLOG_BYTES);
      try (Connection guarded = Cellguard.connect(conf);
          Connection stock = ConnectionFactory.createConnection(cluster.configuration())) {
        bench
            .compare("rows accepted until the backlog is nearly full", ROUNDS)
            .each(ROWS, "rows")
            .add("one region away", round -> accept(guarded, true))
            .add("all regions there", round -> accept(guarded, false))
            .run();
        System.out.println("\nWriting on until mutate blocks");
        watch("cellguard", guarded);
        watch("stock", stock);
      }
    }
  }

  private static Put put(long index) {
    return new Put(row((int) (index % REGIONS), index))
        .addColumn(ScratchTable.family(), null, VALUE);
  }

  private static long accept(Connection connection, boolean away) throws IOException {
    try (SplitTable table = SplitTable.create(connection, REGIONS, UnaryOperator.identity());
        BufferedMutator mutator = connection.getBufferedMutator(table.name())) {
      SplitTable.Outage outage = away ? table.takeAway(3) : () -> {};
      try (outage) {
        long start = System.nanoTime();
        for (int i = 0; i < ROWS; i++) {
          mutator.mutate(put(i));
        }
        return System.nanoTime() - start;
      }
    }
  }

  private static void watch(String name, Connection connection) throws Exception {
    try (SplitTable table = SplitTable.create(connection, REGIONS, UnaryOperator.identity());
        BufferedMutator mutator = connection.getBufferedMutator(table.name())) {
      AtomicLong accepted = new AtomicLong();
      AtomicBoolean stop = new AtomicBoolean();
      FutureTask<Long> producer =
          new FutureTask<>(
              () -> {
                while (!stop.get()) {
                  mutator.mutate(put(accepted.get()));
                  accepted.incrementAndGet();
                }
                return accepted.get();
              });
      SplitTable.Outage outage = table.takeAway(3);
      try (outage) {
        new Thread(producer).start();
        for (long seen = -1; seen != accepted.get(); Thread.sleep(2_000)) {
          seen = accepted.get();
        }
        for (int sample = 0; sample < 3; sample++) {
          Thread.sleep(sample == 0 ? 0 : WATCH_MS);
          System.out.printf(
              "  %-10s blocked +%2d s: %,8d rows accepted, %s%n",
              name, sample * WATCH_MS / 1_000, accepted.get(), memory());
        }
        stop.set(true);
      }
      producer.get();
    }
  }

  /** The heap is touched in advance, so what the resident size gains is native memory. */
  private static String memory() throws IOException {
    System.gc();
    long heapMiB = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() >> 20;
    Path status = Path.of("/proc/self/status");
    String resident =
        Files.exists(status)
            ? Files.readAllLines(status).stream()
                .filter(line -> line.startsWith("VmRSS"))
                .findAny()
                .orElseThrow()
            : "";
    return "heap " + heapMiB + " MiB " + resident.replaceAll("\\s+", " ");
  }
}
