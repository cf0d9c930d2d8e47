package dev.cellguard.it.differential;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import org.apache.hadoop.hbase.client.AdvancedScanResultConsumer;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.ScanResultConsumer;
import org.apache.hadoop.hbase.client.ScanResultConsumerBase;
import org.apache.hadoop.hbase.util.Bytes;

/** Every way of running a Scan. */
final class Scanning {
  private Scanning() {}

  /** What a scan returned, with the settings that decide where its rows may be cut. */
  record Scanned(List<Result> results, boolean partial, int batch) {}

  static Operation<Scan> anyStyle(Dice dice, Scan scan) {
    return switch (dice.below(9)) {
      case 0 -> style("scan, next(n)", scan, (side, it) -> inPairs(side.table().getScanner(it)));
      case 1 -> style("async getScanner", scan, (side, it) -> drain(side.async().getScanner(it)));
      case 2 -> style("async scanAll", scan, (side, it) -> side.async().scanAll(it).get());
      case 3 -> style("async scan, consumer", scan, Scanning::consume);
      case 4 -> style("async scan, advanced", scan, (side, it) -> advanced(side, it, false));
      case 5 -> style("async scan, suspending", scan, (side, it) -> advanced(side, it, true));
      default -> plainly("scan", scan);
    };
  }

  static Operation<Scan> plainly(String kind, Scan scan) {
    return style(kind, scan, (side, it) -> drain(side.table().getScanner(it)));
  }

  static List<Result> drain(ResultScanner scanner) throws IOException {
    try (scanner) {
      List<Result> results = new ArrayList<>();
      for (Result result = scanner.next(); result != null; result = scanner.next()) {
        results.add(result);
      }
      return results;
    }
  }

  private interface Style {
    List<Result> run(Side side, Scan scan) throws Exception;
  }

  /** The stock client moves the start row of the Scan it is given, so it gets a copy. */
  private static Operation<Scan> style(String kind, Scan scan, Style style) {
    return Operation.of(
        kind,
        scan,
        (side, it) ->
            new Scanned(
                run(style, side, new Scan(it)), it.getAllowPartialResults(), it.getBatch()));
  }

  /** The stock client can overshoot a limit at the end of a region, so it is applied here. */
  private static List<Result> run(Style style, Side side, Scan scan) throws Exception {
    int limit = scan.getLimit();
    if (side.guarded() || limit <= 0) {
      return style.run(side, scan);
    }
    List<Result> results = new ArrayList<>(style.run(side, scan.setLimit(-1)));
    Set<byte[]> rows = new TreeSet<>(Bytes.BYTES_COMPARATOR);
    results.removeIf(result -> !result.isCursor() && addRow(rows, result) > limit);
    return results;
  }

  private static int addRow(Set<byte[]> rows, Result result) {
    rows.add(result.getRow());
    return rows.size();
  }

  private static List<Result> inPairs(ResultScanner scanner) throws IOException {
    try (scanner) {
      List<Result> results = new ArrayList<>();
      for (Result[] pair = scanner.next(2); pair.length > 0; pair = scanner.next(2)) {
        Collections.addAll(results, pair);
      }
      return results;
    }
  }

  private static List<Result> consume(Side side, Scan scan) throws Exception {
    class Consumer extends Collector implements ScanResultConsumer {
      @Override
      public boolean onNext(Result result) {
        return results.add(result);
      }
    }

    Consumer consumer = new Consumer();
    side.pooled().scan(scan, consumer);
    return consumer.done.get();
  }

  private static List<Result> advanced(Side side, Scan scan, boolean suspend) throws Exception {
    class Consumer extends Collector implements AdvancedScanResultConsumer {
      @Override
      public void onNext(Result[] next, ScanController controller) {
        Collections.addAll(results, next);
        if (suspend) {
          ForkJoinPool.commonPool().execute(controller.suspend()::resume);
        }
      }
    }

    Consumer consumer = new Consumer();
    side.async().scan(scan, consumer);
    return consumer.done.get();
  }

  private abstract static class Collector implements ScanResultConsumerBase {
    final List<Result> results = new ArrayList<>();
    final CompletableFuture<List<Result>> done = new CompletableFuture<>();

    @Override
    public void onError(Throwable error) {
      done.completeExceptionally(error);
    }

    @Override
    public void onComplete() {
      done.complete(results);
    }
  }
}
