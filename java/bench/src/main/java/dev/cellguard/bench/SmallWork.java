package dev.cellguard.bench;

import dev.cellguard.testing.ScratchTable;
import java.io.IOException;
import org.apache.hadoop.hbase.client.Scan;

/** Everyday requests, made of the very same table by a guarded client and a stock one. */
record SmallWork(Bench bench, SmallCalls guarded, SmallCalls stock) {
  private static final int ROUNDS = 300;
  private static final int CALLS = 20;
  private static final int BATCH_ROWS = 100;

  private interface Work {
    void run(SmallCalls calls, int round) throws IOException;
  }

  /** Fills the table that both clients use, and measures reads of it and then writes. */
  void measure(ScratchTable scratch) throws Exception {
    stock.putEach(SmallRows.puts(SmallRows.COUNT));
    scratch.flush();
    compare(
        "get",
        CALLS,
        (calls, round) -> calls.getEach(SmallRows.gets(round, CALLS)).forEach(SmallRows::verify));
    compare(
        "multi-get of " + BATCH_ROWS,
        BATCH_ROWS,
        (calls, round) ->
            calls.getTogether(SmallRows.gets(round, BATCH_ROWS)).forEach(SmallRows::verify));
    compare(
        "scan",
        SmallRows.COUNT,
        (calls, round) -> SmallRows.drain(calls.scanner(new Scan()), SmallRows.COUNT));
    compare(
        "filtered scan",
        SmallRows.COUNT,
        (calls, round) ->
            SmallRows.drain(
                calls.scanner(SmallRows.filteredScan()), SmallRows.COUNT / SmallRows.KINDS));
    compare(
        "scan limited to " + BATCH_ROWS,
        BATCH_ROWS,
        (calls, round) ->
            SmallRows.drain(calls.scanner(new Scan().setLimit(BATCH_ROWS)), BATCH_ROWS));
    compare("put", CALLS, (calls, round) -> calls.putEach(SmallRows.puts(CALLS)));
  }

  private void compare(String title, int rowsPerTrial, Work work) throws Exception {
    bench
        .compare(title, ROUNDS)
        .each(rowsPerTrial, "rows")
        .add("cellguard", Trial.of(round -> work.run(guarded, round)))
        .add("stock", Trial.of(round -> work.run(stock, round)))
        .run();
  }
}
