package dev.cellguard.bench;

import dev.cellguard.Cellguard;
import dev.cellguard.testing.ScratchTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.AsyncBufferedMutator;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;

/** Small writes through the buffered mutators, with enough rows to fill the buffer many times. */
final class MutatorScenario implements Scenario {
  private static final int ROUNDS = 12;
  private static final int ROWS = 40_000;

  /** Writes the rows, and returns when all are acknowledged. */
  private interface Writer {
    void write(TableName table, int rows) throws IOException;
  }

  @Override
  public String name() {
    return "mutator";
  }

  @Override
  public String description() {
    return "small rows through both mutators, near and 5 ms away, and through the spool";
  }

  @Override
  public void run(Bench bench) throws Exception {
    measure(bench, "", bench.configuration());
    try (Link link = new Link(100, Duration.ofMillis(5))) {
      measure(bench, ", 5 ms away", link.through(bench.configuration()));
    }
    Path spool = Files.createTempDirectory("cellguard-spool-");
    Configuration spooling = bench.configuration();
    spooling.set("cellguard.spool.dir", spool.toString());
    try (Connection guarded = Cellguard.connect(spooling);
        Connection stock = ConnectionFactory.createConnection(bench.configuration())) {
      compare(bench, "blocking, spooled", blocking(guarded), blocking(stock));
    } finally {
      FileUtil.fullyDelete(spool.toFile());
    }
  }

  private static void measure(Bench bench, String where, Configuration conf) throws Exception {
    try (Connection guarded = Cellguard.connect(conf);
        Connection stock = ConnectionFactory.createConnection(conf)) {
      compare(bench, "blocking" + where, blocking(guarded), blocking(stock));
    }
    try (AsyncConnection guarded =
            Cellguard.wrap(ConnectionFactory.createAsyncConnection(conf).join());
        AsyncConnection stock = ConnectionFactory.createAsyncConnection(conf).join()) {
      compare(bench, "async" + where, async(guarded), async(stock));
    }
  }

  private static void compare(Bench bench, String title, Writer guarded, Writer stock)
      throws Exception {
    try (Connection checker = ConnectionFactory.createConnection(bench.configuration())) {
      bench
          .compare(title, ROUNDS)
          .each(ROWS, "rows")
          .add("cellguard", round -> fillTable(guarded, checker))
          .add("stock", round -> fillTable(stock, checker))
          .run();
    }
  }

  private static Writer blocking(Connection connection) {
    return (table, rows) -> {
      try (BufferedMutator mutator = connection.getBufferedMutator(table)) {
        for (int row = 0; row < rows; row++) {
          mutator.mutate(SmallRows.put(row));
        }
      }
    };
  }

  private static Writer async(AsyncConnection connection) {
    return (table, rows) -> {
      List<CompletableFuture<Void>> writes = new ArrayList<>(rows);
      try (AsyncBufferedMutator mutator = connection.getBufferedMutator(table)) {
        for (int row = 0; row < rows; row++) {
          writes.add(mutator.mutate(SmallRows.put(row)));
        }
      }
      writes.forEach(CompletableFuture::join);
    };
  }

  /** Takes a new table each time, since writes slow down as a memstore grows. */
  private static long fillTable(Writer writer, Connection checker) throws Exception {
    try (ScratchTable scratch = ScratchTable.create(checker);
        Table table = checker.getTable(scratch.name())) {
      // The first write looks the region up.
      writer.write(scratch.name(), 1);
      long nanos = Trial.of(round -> writer.write(scratch.name(), ROWS)).nanos(0);
      SmallRows.drain(table.getScanner(new Scan()), ROWS);
      return nanos;
    }
  }
}
