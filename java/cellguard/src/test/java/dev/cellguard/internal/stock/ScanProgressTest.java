package dev.cellguard.internal.stock;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cellguard.internal.codec.NativeLibrary;
import dev.cellguard.internal.concurrent.Futures;
import dev.cellguard.internal.mutator.VirtualScheduler;
import dev.cellguard.internal.retry.Regions;
import dev.cellguard.internal.retry.RetryBudget;
import dev.cellguard.internal.retry.RetryEngine;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.util.OptionalLong;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HRegionLocation;
import org.apache.hadoop.hbase.NotServingRegionException;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.AdvancedScanResultConsumer;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.RegionInfoBuilder;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A scan whose filter finds nothing, through outages on a virtual clock. */
class ScanProgressTest implements Regions {
  private static final TableName TABLE = TableName.valueOf("sparse");
  private static final long WAIT_MS = MINUTES.toMillis(1);

  private final VirtualScheduler clock = new VirtualScheduler(new Random(1));
  private ScanProgress progress;
  private long backAtMs;

  @BeforeEach
  void start() throws IOException {
    NativeLibrary.load();
    RetryBudget budget = RetryBudget.of(new Configuration(false), OptionalLong.of(WAIT_MS));
    progress =
        new ScanProgress(
            new Scan(),
            new RetryEngine(clock, this),
            new ScanProgress.Legs(table(), table(), table(), budget));
  }

  @Test
  void timeSpentScanningIsNoPartOfTheWait() {
    assertThat(outage(WAIT_MS / 4)).isCompleted();
    clock.sleep(10 * WAIT_MS);

    assertThat(outage(WAIT_MS / 4)).isCompleted();
  }

  @Test
  void waitsWithNoRowBetweenThemAddUp() {
    assertThat(outage(WAIT_MS * 3 / 4)).isCompleted();

    assertThat(outage(WAIT_MS * 3 / 4)).isCompletedExceptionally();
  }

  private CompletableFuture<?> outage(long lengthMs) {
    backAtMs = clock.nowMs() + lengthMs;
    CompletableFuture<?> ready = progress.recover(new NotServingRegionException());
    clock.sleep(lengthMs + 1_000);
    return ready;
  }

  /** A table that knows only its name. */
  @SuppressWarnings("unchecked") // A class literal has no type argument.
  private static AsyncTable<AdvancedScanResultConsumer> table() {
    return (AsyncTable<AdvancedScanResultConsumer>)
        Proxy.newProxyInstance(
            AsyncTable.class.getClassLoader(),
            new Class<?>[] {AsyncTable.class},
            (proxy, method, arguments) -> TABLE);
  }

  @Override
  public CompletableFuture<HRegionLocation> locate(TableName table, byte[] row) {
    return completedFuture(new HRegionLocation(RegionInfoBuilder.newBuilder(table).build(), null));
  }

  @Override
  public CompletableFuture<Result> probe(TableName table, Get probe) {
    return clock.nowMs() < backAtMs
        ? Futures.failed(new NotServingRegionException())
        : completedFuture(Result.EMPTY_RESULT);
  }

  @Override
  public CompletableFuture<Boolean> isDisabled(TableName table) {
    return completedFuture(false);
  }
}
