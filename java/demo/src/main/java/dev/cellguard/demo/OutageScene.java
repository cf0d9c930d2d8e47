package dev.cellguard.demo;

import static dev.cellguard.testing.SplitTable.row;

import dev.cellguard.Cellguard;
import dev.cellguard.testing.EmbeddedHBase;
import dev.cellguard.testing.ScratchTable;
import dev.cellguard.testing.SplitTable;
import java.io.IOException;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Table;

/** Takes a region away while a stock and a guarded client write to its table. */
final class OutageScene {
  private static final int REGIONS = 8;
  private static final int AWAY = 3;
  private static final int SECONDS = 5;
  private static final int ROWS = 100_000;

  private final String name;
  private final AtomicInteger accepted = new AtomicInteger();
  private final FutureTask<Long> put;
  private final FutureTask<Long> stream;

  private OutageScene(String name, Connection connection, SplitTable table) {
    this.name = name;
    put =
        start(
            () -> {
              try (Table handle = connection.getTable(table.name())) {
                handle.put(put(AWAY));
              }
              return System.nanoTime();
            });
    stream = start(() -> stream(connection, table));
  }

  static void play(EmbeddedHBase hbase) throws Exception {
    System.out.printf(
        "%nOne region of %d is away for %d s, as in a split or a move%n", REGIONS, SECONDS);
    try (Connection stock = ConnectionFactory.createConnection(hbase.configuration());
        Connection guarded = Cellguard.connect(hbase.configuration());
        SplitTable table = SplitTable.create(stock, REGIONS, UnaryOperator.identity())) {
      SplitTable.Outage outage = table.takeAway(AWAY);
      OutageScene[] clients = {
        new OutageScene("stock", stock, table), new OutageScene("Cellguard", guarded, table)
      };
      Thread.sleep(SECONDS * 1_000L);
      for (OutageScene client : clients) {
        System.out.printf(
            Locale.ROOT,
            "  %-14s its mutator has taken %,d of %,d rows meanwhile%n",
            client.name,
            client.accepted.get(),
            ROWS);
      }
      long reopenedNanos = System.nanoTime();
      outage.close();
      for (OutageScene client : clients) {
        double lateSeconds = (client.put.get() - reopenedNanos) / 1e9;
        System.out.printf(
            Locale.ROOT,
            "  %-14s a waiting put ends %.1f s after the region is reassigned%n",
            client.name,
            lateSeconds);
        client.stream.get();
      }
    }
  }

  private long stream(Connection connection, SplitTable table) throws IOException {
    try (BufferedMutator mutator = connection.getBufferedMutator(table.name())) {
      for (; accepted.get() < ROWS; accepted.incrementAndGet()) {
        mutator.mutate(put(accepted.get()));
      }
    }
    return System.nanoTime();
  }

  private static Put put(int index) {
    return new Put(row(index % REGIONS, index)).addColumn(ScratchTable.family(), null, new byte[8]);
  }

  private static FutureTask<Long> start(Callable<Long> work) {
    FutureTask<Long> task = new FutureTask<>(work);
    new Thread(task).start();
    return task;
  }
}
