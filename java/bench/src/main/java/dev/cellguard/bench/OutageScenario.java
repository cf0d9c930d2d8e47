package dev.cellguard.bench;

import static dev.cellguard.testing.SplitTable.row;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.cellguard.Cellguard;
import dev.cellguard.testing.MiniCluster;
import dev.cellguard.testing.SampleData;
import dev.cellguard.testing.ScratchTable;
import dev.cellguard.testing.SplitTable;
import dev.cellguard.testing.Traffic;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.UnaryOperator;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Table;

/** Many threads wait for one region. How late do they end, and what does the cluster see? */
final class OutageScenario implements Scenario {
  private static final int THREADS = 64;
  private static final byte[] VALUE = SampleData.random(10_000, 1);

  @Override
  public String name() {
    return "outage";
  }

  @Override
  public String description() {
    return THREADS + " puts wait for a region, on HDFS with two servers";
  }

  @Override
  public boolean runsByDefault() {
    return false;
  }

  @Override
  public void run(Bench bench) throws Exception {
    try (MiniCluster cluster = MiniCluster.start(2)) {
      Configuration tiny = cluster.configuration();
      tiny.setInt(HConstants.HBASE_CLIENT_PAUSE, 1);
      tiny.setInt(HConstants.HBASE_CLIENT_RETRIES_NUMBER, 1_000);
      for (int seconds : new int[] {10, 20}) {
        System.out.printf("%nAway for %d s%n", seconds);
        measure("cellguard", Cellguard.connect(cluster.configuration()), cluster, seconds);
        measure(
            "stock", ConnectionFactory.createConnection(cluster.configuration()), cluster, seconds);
        measure("stock, 1 ms pause", ConnectionFactory.createConnection(tiny), cluster, seconds);
      }
    }
  }

  private static void measure(String name, Connection connection, MiniCluster cluster, int seconds)
      throws Exception {
    ExecutorService threads = Executors.newCachedThreadPool();
    try (connection;
        SplitTable table =
            SplitTable.create(cluster.utility().getConnection(), 2, UnaryOperator.identity())) {
      // Warms the location cache, the threads and the code.
      lastEnd(startPuts(connection, table, threads));
      SplitTable.Outage outage = table.takeAway(1);
      Traffic before = Traffic.of(cluster);
      List<Future<Long>> puts = startPuts(connection, table, threads);
      Thread.sleep(seconds * 1_000L);
      Traffic during = Traffic.of(cluster).since(before);
      Future<Long> returned = threads.submit(() -> awaitReturn(cluster, table));
      outage.close();
      long lateMs = NANOSECONDS.toMillis(lastEnd(puts) - returned.get());
      System.out.printf(
          Locale.ROOT,
          "  %-18s last put ends %,6d ms late; while away %,5d puts sent, %5.1f gets and %5.1f meta"
              + " scan calls a second%n",
          name,
          lateMs,
          during.writes(),
          during.gets() / (double) seconds,
          during.scans() / (double) seconds);
    } finally {
      threads.shutdownNow();
    }
  }

  private static List<Future<Long>> startPuts(
      Connection connection, SplitTable table, ExecutorService threads) {
    List<Future<Long>> ends = new ArrayList<>();
    for (int i = 0; i < THREADS; i++) {
      Put put = new Put(row(1, i)).addColumn(ScratchTable.family(), null, VALUE);
      ends.add(
          threads.submit(
              () -> {
                try (Table handle = connection.getTable(table.name())) {
                  handle.put(put);
                }
                return System.nanoTime();
              }));
    }
    return ends;
  }

  private static long lastEnd(List<Future<Long>> ends) throws Exception {
    long lastNanos = Long.MIN_VALUE;
    for (Future<Long> end : ends) {
      lastNanos = Math.max(lastNanos, end.get());
    }
    return lastNanos;
  }

  /** The moment that a server has the region online, which is before hbase:meta says so. */
  private static long awaitReturn(MiniCluster cluster, SplitTable table)
      throws InterruptedException {
    while (cluster.hbase().getRegions(table.name()).size() < 2) {
      Thread.sleep(1);
    }
    return System.nanoTime();
  }
}
