package dev.cellguard.bench;

import dev.cellguard.testing.ScratchTable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;

/** Large values through the interfaces other than single blocking calls. */
final class InterfacesScenario implements Scenario {
  private static final int ROUNDS = 8;
  private static final int ROWS = 6;

  @Override
  public String name() {
    return "interfaces";
  }

  @Override
  public String description() {
    return "six 12 MiB values through a mutator, a scan and async gets, against one plain cell"
        + " each";
  }

  @Override
  public void run(Bench bench) throws Exception {
    for (Map.Entry<String, byte[]> named : bench.values(1).entrySet()) {
      byte[] value = named.getValue();
      double megabytes = (double) ROWS * value.length / 1e6;
      Comparison mutator =
          bench.compare(named.getKey() + ": mutator", ROUNDS).each(megabytes, "MB");
      Comparison scan = bench.compare(named.getKey() + ": scan", ROUNDS).each(megabytes, "MB");
      Comparison gets =
          bench.compare(named.getKey() + ": async gets", ROUNDS).each(megabytes, "MB");
      try (Method cellguard = Method.Kind.CELLGUARD.open(bench.configuration());
          Method oneCell = Method.Kind.ONE_CELL.open(bench.configuration());
          AsyncConnection guardedAsync = cellguard.connectAsync();
          AsyncConnection stockAsync = oneCell.connectAsync()) {
        for (Method method : List.of(cellguard, oneCell)) {
          AsyncTable<?> async =
              (method.equals(cellguard) ? guardedAsync : stockAsync).getTable(method.table());
          method.warmUp();
          mutator.add(method.name(), round -> timeMutator(method, round, value));
          scan.add(method.name(), round -> timeRead(() -> scan(method, round), value));
          gets.add(
              method.name(),
              round ->
                  timeRead(
                      () -> async.get(gets(round)).stream().map(CompletableFuture::join).toList(),
                      value));
        }
        mutator.run();
        scan.run();
        gets.run();
      }
    }
  }

  private static long timeMutator(Method method, int round, byte[] value) throws IOException {
    long start = System.nanoTime();
    try (BufferedMutator mutator = method.connection().getBufferedMutator(method.table())) {
      for (Get row : gets(round)) {
        mutator.mutate(
            new Put(row.getRow()).addColumn(ScratchTable.family(), ValueStore.column(), value));
      }
    }
    long nanos = System.nanoTime() - start;
    method.flush();
    return nanos;
  }

  private static long timeRead(Callable<List<Result>> read, byte[] value) throws Exception {
    long start = System.nanoTime();
    List<Result> rows = read.call();
    long nanos = System.nanoTime() - start;
    Bench.verify(
        rows.size() == ROWS
            && rows.stream().allMatch(row -> CellUtil.matchingValue(row.rawCells()[0], value)),
        "other bytes were read back");
    return nanos;
  }

  private static List<Result> scan(Method method, int round) throws IOException {
    Scan range =
        new Scan()
            .withStartRow(Bytes.toBytes(round * ROWS))
            .withStopRow(Bytes.toBytes((round + 1) * ROWS))
            .setCacheBlocks(false);
    try (Table table = method.connection().getTable(method.table());
        ResultScanner scanner = table.getScanner(range)) {
      return List.of(scanner.next(ROWS + 1));
    }
  }

  private static List<Get> gets(int round) {
    return IntStream.range(round * ROWS, (round + 1) * ROWS)
        .mapToObj(row -> new Get(Bytes.toBytes(row)))
        .toList();
  }
}
