package dev.cellguard.it.api;

import static dev.cellguard.it.api.SmallTable.F;
import static dev.cellguard.it.api.SmallTable.Q;
import static dev.cellguard.it.api.SmallTable.ROW;
import static dev.cellguard.it.api.SmallTable.chunked;
import static dev.cellguard.it.api.SmallTable.put;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cellguard.Cellguard;
import dev.cellguard.GuardedAsyncConnection;
import dev.cellguard.testing.SampleData;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.AsyncBufferedMutator;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Closing a connection ends its threads, and those of the stock connections behind it. */
class ClosingTest {
  /** What HBase, Hadoop, Netty and the JDK start once for the whole JVM. */
  private static final Pattern SHARED =
      Pattern.compile(
          "RPCClient-NioEventLoopGroup.*|RpcClient-timer.*|Async-Client-Retry-Timer.*"
              + "|Idle-Rpc-Conn-Sweeper.*|.*StatisticsDataReferenceCleaner|process reaper.*"
              + "|ForkJoinPool.commonPool.*|CompletableFutureDelayScheduler");

  @Test
  void noThreadIsLeft(@TempDir Path directory) throws Exception {
    try (SmallTable table = new SmallTable()) {
      Configuration conf = table.settings();
      conf.set("cellguard.spool.dir", directory.resolve("spool").toString());
      conf.set("cellguard.external.root", directory.resolve("root").toUri().toString());
      conf.set("cellguard.external.threshold", "100k");
      conf.set("hbase.client.async.connection.impl", GuardedAsyncConnection.class.getName());
      Set<Thread> before = Thread.getAllStackTraces().keySet();
      Set<Thread> started = new HashSet<>();

      try (Connection connection = Cellguard.connect(conf)) {
        work(connection, table.name());
        started.addAll(startedSince(before));
      }
      try (AsyncConnection connection = ConnectionFactory.createAsyncConnection(conf).get()) {
        work(connection, table.name());
        started.addAll(startedSince(before));
      }

      assertThat(started).anyMatch(thread -> thread.getName().startsWith("cellguard-"));
      long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(30);
      while (!startedSince(before).isEmpty() && System.nanoTime() < deadline) {
        Thread.sleep(20);
      }
      assertThat(startedSince(before)).isEmpty();
    }
  }

  private static void work(Connection connection, TableName name) throws Exception {
    try (Table table = connection.getTable(name);
        BufferedMutator mutator = connection.getBufferedMutator(name)) {
      table.put(put(SampleData.random(200 << 10, 1)));
      mutator.mutate(put(chunked(1)));
      mutator.flush();
      assertThat(table.get(List.of(new Get(ROW)))[0].value()).isEqualTo(chunked(1));
      table.delete(new Delete(ROW).addColumns(F, Q));
    }
  }

  private static void work(AsyncConnection connection, TableName name) throws Exception {
    try (AsyncBufferedMutator mutator = connection.getBufferedMutator(name)) {
      CompletableFuture<Void> written = mutator.mutate(put(chunked(2)));
      mutator.flush();
      written.get();
    }
    assertThat(connection.getTable(name).get(new Get(ROW)).get().value()).isEqualTo(chunked(2));
    connection.getTable(name).put(put(SampleData.random(200 << 10, 2))).get();
  }

  private static List<Thread> startedSince(Set<Thread> before) {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> !before.contains(thread) && !SHARED.matcher(thread.getName()).matches())
        .toList();
  }
}
