package dev.cellguard.bench;

import dev.cellguard.testing.SampleData;
import dev.cellguard.testing.ScratchTable;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;

/** Everyday requests, made of the very same table by a guarded client and a stock one. */
record SmallWork(Bench bench, SmallCalls guarded, SmallCalls stock) {
  private static final int ROUNDS = 1000;
  private static final int WARM_UP_ROUNDS = 1000;
  private static final int CALLS = 20;
  private static final int BATCH_ROWS = 100;

  private static final byte[] LARGE_ROW = {'z'};

  private interface Work {
    void run(SmallCalls calls, int round) throws IOException;
  }

  /** Fills the table that both clients use, and measures reads of it and then writes. */
  void measure(ScratchTable scratch) throws Exception {
    stock.putEach(SmallRows.puts(SmallRows.COUNT));
    // One comparison has too few calls for the compiler to reach the code that each call runs once.
    for (int round = 0; round < WARM_UP_ROUNDS; round++) {
      for (SmallCalls calls : List.of(guarded, stock)) {
        get(calls, round);
        calls.putEach(SmallRows.puts(CALLS / 2));
        for (int scan = 0; scan < CALLS / 2; scan++) {
          SmallRows.drain(calls.scanner(new Scan().setLimit(CALLS)), CALLS);
          calls.getTogether(SmallRows.gets(round, 2)).forEach(SmallRows::verify);
        }
      }
    }

    scratch.flush();

    compare("get", CALLS, SmallWork::get);
    compare(
        "multi-get of " + BATCH_ROWS,
        BATCH_ROWS,
        (calls, round) ->
            calls.getTogether(SmallRows.gets(round, BATCH_ROWS)).forEach(SmallRows::verify));
    compare("scan", SmallRows.COUNT, SmallWork::scan);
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

    byte[] large = SampleData.random(LargeScenario.VALUE_BYTES, 1);
    guarded.putEach(List.of(new Put(LARGE_ROW).addColumn(ScratchTable.family(), null, large)));
    scratch.flush();
    compare("get, table with chunks", CALLS, SmallWork::get);
    compare("scan, table with chunks", SmallRows.COUNT, SmallWork::scan);

    // A scan that meets chunks starts again with a filter. The stock client reads past them.
    byte[] firstRow = {'a'};
    guarded.putEach(List.of(new Put(firstRow).addColumn(ScratchTable.family(), null, large)));
    scratch.flush();
    bench
        .compare("scan through a chunked row", ROUNDS / 20)
        .each(SmallRows.COUNT + 1, "rows")
        .add("cellguard", Trial.of(round -> scanThrough(guarded)))
        .add("stock", Trial.of(round -> scanThrough(stock)))
        .run();
  }

  private static void get(SmallCalls calls, int round) throws IOException {
    calls.getEach(SmallRows.gets(round, CALLS)).forEach(SmallRows::verify);
  }

  private static void scan(SmallCalls calls, int round) throws IOException {
    SmallRows.drain(calls.scanner(new Scan().withStopRow(LARGE_ROW)), SmallRows.COUNT);
  }

  private static void scanThrough(SmallCalls calls) throws IOException {
    ResultScanner scanner = calls.scanner(new Scan().withStopRow(LARGE_ROW));
    Bench.verify(!scanner.next().isEmpty(), "a large row with no cells");
    SmallRows.drain(scanner, SmallRows.COUNT);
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
