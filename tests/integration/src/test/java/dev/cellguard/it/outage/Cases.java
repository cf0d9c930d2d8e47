package dev.cellguard.it.outage;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cellguard.it.dropin.Hooks;
import dev.cellguard.testing.LogCapture;
import dev.cellguard.testing.MiniCluster;
import dev.cellguard.testing.ScratchTable;
import dev.cellguard.testing.SplitTable;
import dev.cellguard.testing.Traffic;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.UnaryOperator;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;

/** What every case needs. Whatever a case opens through it is closed afterwards. */
@Timeout(120)
abstract class Cases {
  static final byte[] FAMILY = ScratchTable.family();
  static final byte[] COLUMN = Bytes.toBytes("q");
  static final String WAIT = "cellguard.outage.wait";

  final MiniCluster cluster;
  final ExecutorService threads = Executors.newCachedThreadPool();
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();
  private final LogCapture log = closeLater(LogCapture.start());

  Cases(MiniCluster cluster) {
    this.cluster = cluster;
  }

  @AfterEach
  void closeAll() throws Exception {
    Saboteur.BEFORE.clear();
    Saboteur.AFTER.clear();
    Saboteur.HIDDEN_CHUNKS.clear();
    Saboteur.UNREADABLE.clear();
    threads.shutdownNow();
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
  }

  final <T extends AutoCloseable> T closeLater(T resource) {
    opened.push(resource);
    return resource;
  }

  final Connection stock() throws IOException {
    return cluster.utility().getConnection();
  }

  final SplitTable createTable(int regions) throws IOException {
    return createTable(regions, UnaryOperator.identity());
  }

  final SplitTable createTable(int regions, UnaryOperator<TableDescriptorBuilder> adjust)
      throws IOException {
    return closeLater(SplitTable.create(stock(), regions, adjust));
  }

  final Configuration configuration(String... keysAndValues) {
    Configuration conf = cluster.configuration();
    for (int i = 0; i < keysAndValues.length; i += 2) {
      conf.set(keysAndValues[i], keysAndValues[i + 1]);
    }
    return conf;
  }

  final Connection connect(String... keysAndValues) throws IOException {
    return closeLater(Hooks.connect(configuration(keysAndValues)));
  }

  final AsyncConnection connectAsync(String... keysAndValues) throws Exception {
    Configuration conf = Hooks.inXml(configuration(keysAndValues));
    return closeLater(ConnectionFactory.createAsyncConnection(conf).get());
  }

  static Put put(byte[] row, String value) {
    return new Put(row).addColumn(FAMILY, COLUMN, Bytes.toBytes(value));
  }

  /** Reads a value through a stock client. */
  final @Nullable String stored(SplitTable table, byte[] row) throws IOException {
    try (Table plain = stock().getTable(table.name())) {
      return Bytes.toString(plain.get(new Get(row)).getValue(FAMILY, COLUMN));
    }
  }

  /** Counts the rows of one region through a stock client. */
  final int count(SplitTable table, int region) throws IOException {
    Scan scan =
        new Scan().withStartRow(SplitTable.row(region, 0)).withStopRow(Bytes.toBytes(region + "."));
    try (Table plain = stock().getTable(table.name());
        ResultScanner scanner = plain.getScanner(scan)) {
      int rows = 0;
      for (Result row = scanner.next(); row != null; row = scanner.next()) {
        rows++;
      }
      return rows;
    }
  }

  final List<String> logged(String text) {
    return log.lines().stream().filter(line -> line.contains(text)).toList();
  }

  /** Waits for more probes of absent regions, each a chance to release a call wrongly. */
  final void awaitProbes(int count) throws Exception {
    Traffic before = Traffic.of(cluster);
    eventually("the region is probed", () -> Traffic.of(cluster).since(before).gets() >= count);
  }

  static <T> T result(Future<T> future) throws Exception {
    return future.get(60, SECONDS);
  }

  static void eventually(String what, Callable<Boolean> condition) throws Exception {
    long deadlineNanos = System.nanoTime() + SECONDS.toNanos(60);
    while (!condition.call()) {
      assertThat(System.nanoTime() - deadlineNanos).as(what).isNegative();
      Thread.sleep(20);
    }
  }
}
