package dev.cellguard.bench;

import dev.cellguard.Cellguard;
import dev.cellguard.testing.ScratchTable;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;

/** Small writes through the buffered mutators, with enough rows to fill the buffer many times. */
final class MutatorScenario implements Scenario {
  private static final int ROUNDS = 12;
  private static final int ROWS = 20_000;

  @Override
  public String name() {
    return "mutator";
  }

  @Override
  public String description() {
    return "small rows through BufferedMutator, against the stock one";
  }

  @Override
  public void run(Bench bench) throws Exception {
    try (Connection guarded = Cellguard.connect(bench.configuration());
        Connection stock = ConnectionFactory.createConnection(bench.configuration())) {
      bench
          .compare("mutate and flush", ROUNDS)
          .each(ROWS, "rows")
          .add("cellguard", round -> fillTable(guarded, stock))
          .add("stock", round -> fillTable(stock, stock))
          .run();
    }
  }

  /** Takes a new table each time, since writes slow down as a memstore grows. */
  private static long fillTable(Connection writer, Connection checker) throws Exception {
    try (ScratchTable scratch = ScratchTable.create(checker);
        BufferedMutator mutator = writer.getBufferedMutator(scratch.name());
        Table table = checker.getTable(scratch.name())) {
      // The first write looks the region up.
      mutator.mutate(SmallRows.put(0));
      mutator.flush();
      long start = System.nanoTime();
      for (int row = 0; row < ROWS; row++) {
        mutator.mutate(SmallRows.put(row));
      }
      mutator.flush();
      long nanos = System.nanoTime() - start;
      SmallRows.drain(table.getScanner(new Scan()), ROWS);
      return nanos;
    }
  }
}
