package dev.cellguard.it.api;

import static dev.cellguard.it.api.SmallTable.F;
import static dev.cellguard.it.api.SmallTable.Q;
import static dev.cellguard.it.api.SmallTable.ROW;
import static dev.cellguard.it.api.SmallTable.chunked;
import static dev.cellguard.it.api.SmallTable.drain;
import static dev.cellguard.it.api.SmallTable.put;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cellguard.testing.EmbeddedHBase;
import dev.cellguard.testing.SampleData;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.hadoop.hbase.CompareOperator;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.client.AdvancedScanResultConsumer;
import org.apache.hadoop.hbase.client.Append;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.filter.SubstringComparator;
import org.apache.hadoop.hbase.filter.ValueFilter;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.Test;

/** Decoding takes time. Neither an event loop nor a scanner's lease may pay for it. */
class ThreadsTest {
  private static final int LEASE_MS = 2000;

  @Test
  void noEventLoopEverRunsTheCodecOrWaits() throws Exception {
    try (SmallTable table = new SmallTable()) {
      AsyncTable<AdvancedScanResultConsumer> async = table.connectAsync().getTable(table.name());
      byte[] value = SampleData.logs(8 << 20, 1);
      Filter replayed =
          new ValueFilter(CompareOperator.NOT_EQUAL, new SubstringComparator("none!"));
      CheckAndMutate conditional =
          CheckAndMutate.newBuilder(ROW).ifEquals(F, Q, value).build(put(value));

      // Each call is made from the callback of a small one, and so from an event loop.
      List<Supplier<CompletableFuture<?>>> calls =
          List.of(
              () -> async.put(put(value)),
              () -> async.get(new Get(ROW)),
              () -> async.scanAll(new Scan().setFilter(replayed)),
              () -> async.checkAndMutate(conditional),
              () -> async.append(new Append(ROW).addColumn(F, Q, Q)));
      Set<String> coding = new TreeSet<>();
      for (Supplier<CompletableFuture<?>> call : calls) {
        CompletableFuture<?> done = async.exists(new Get(Q)).thenCompose(unused -> call.get());
        while (!done.isDone()) {
          Thread.getAllStackTraces().forEach((thread, stack) -> noteIfBusy(thread, stack, coding));
          Thread.sleep(2);
        }
        done.get();
      }

      assertThat(coding).isNotEmpty().noneMatch(name -> name.contains("EventLoop"));
    }
  }

  @Test
  void aScannersLeaseOutlastsSlowChunks() throws Exception {
    Map<String, String> settings =
        Map.of(
            HConstants.HBASE_CLIENT_SCANNER_TIMEOUT_PERIOD,
            Integer.toString(LEASE_MS),
            HConstants.THREAD_WAKE_FREQUENCY,
            "100",
            "hbase.coprocessor.user.region.classes",
            SlowChunks.class.getName());
    try (EmbeddedHBase server = EmbeddedHBase.start(settings);
        SmallTable table = new SmallTable(server, family -> family)) {
      table.settings().setInt(HConstants.HBASE_CLIENT_SCANNER_TIMEOUT_PERIOD, LEASE_MS);
      int rowsPerCall = 3 * LEASE_MS / 2 / SlowChunks.DELAY_MS + 1;
      Table guarded = table.guarded();
      for (int i = 0; i <= rowsPerCall; i++) {
        guarded.put(new Put(Bytes.toBytes(i)).addColumn(F, Q, chunked(i)));
      }
      Scan scan = new Scan().addColumn(F, Q).setCaching(rowsPerCall).setScanMetricsEnabled(true);
      scan.setAttribute(SlowChunks.ATTRIBUTE, Q);

      for (Callable<ResultScanner> open :
          List.<Callable<ResultScanner>>of(
              () -> guarded.getScanner(new Scan(scan)),
              () -> table.connectAsync().getTable(table.name()).getScanner(new Scan(scan)))) {
        long start = System.nanoTime();
        ResultScanner scanner = open.call();
        assertThat(drain(scanner)).hasSize(rowsPerCall + 1);
        assertThat(Duration.ofNanos(System.nanoTime() - start).toMillis()).isGreaterThan(LEASE_MS);
        // A scanner that lost its lease is opened again, which counts as another region.
        assertThat(scanner.getScanMetrics().countOfRegions).hasValue(1);
      }
    }
  }

  /** Notes a thread that is coding a block, or parked inside the library. */
  private static void noteIfBusy(Thread thread, StackTraceElement[] stack, Set<String> names) {
    boolean inLibrary =
        Arrays.stream(stack)
            .anyMatch(frame -> frame.getClassName().startsWith("dev.cellguard.internal"));
    if (inLibrary
        && stack[0].isNativeMethod()
        && Set.of("sealBlock", "openBlock", "park").contains(stack[0].getMethodName())) {
      names.add(thread.getName());
    }
  }
}
