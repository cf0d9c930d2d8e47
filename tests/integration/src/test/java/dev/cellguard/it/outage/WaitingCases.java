package dev.cellguard.it.outage;

import static dev.cellguard.testing.SplitTable.row;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cellguard.Cellguard;
import dev.cellguard.ValueStreams;
import dev.cellguard.errors.OutcomeUnknownException;
import dev.cellguard.internal.compat.ClientVersion;
import dev.cellguard.it.api.Beans;
import dev.cellguard.testing.MiniCluster;
import dev.cellguard.testing.SampleData;
import dev.cellguard.testing.SplitTable;
import dev.cellguard.testing.Traffic;
import java.io.ByteArrayInputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.hadoop.hbase.CompareOperator;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.AdvancedScanResultConsumer;
import org.apache.hadoop.hbase.client.Append;
import org.apache.hadoop.hbase.client.AsyncBufferedMutator;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.BufferedMutatorParams;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.CheckAndMutateResult;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Consistency;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Increment;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.RowMutations;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.regionserver.HRegion;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Calls that meet an absent region, and end when it is back. */
abstract class WaitingCases extends Cases {
  /** A stock client with this pause would sleep through the end of any test. */
  private static final String[] LONG_PAUSE = {"hbase.client.pause", "100000"};

  WaitingCases(MiniCluster cluster) {
    super(cluster);
  }

  @Test
  void manyWaitersShareOneProbeAndSendNothingAgain() throws Exception {
    SplitTable table = createTable(2);
    Connection connection = connect(LONG_PAUSE);
    List<Future<?>> calls = new ArrayList<>();
    SplitTable.Outage outage = closeLater(table.takeAway(1));
    Traffic atStart = Traffic.of(cluster);
    for (int i = 0; i < 64; i++) {
      Put put = put(row(1, i), "v");
      calls.add(
          threads.submit(
              () -> {
                connection.getTable(table.name()).put(put);
                return null;
              }));
    }
    eventually("the outage is logged", () -> !logged("is away").isEmpty());
    connection.getTable(table.name()).put(put(row(0, 0), "healthy"));

    Traffic before = Traffic.of(cluster);
    long startNanos = System.nanoTime();
    awaitProbes(20);
    Traffic during = Traffic.of(cluster).since(before);
    long awayMs = NANOSECONDS.toMillis(System.nanoTime() - startNanos);
    // A table check reads hbase:meta too, about once a second.
    assertThat(during.gets()).isLessThanOrEqualTo(awayMs / 100 * 3 / 2);
    assertThat(Traffic.of(cluster).since(atStart).writes()).isLessThanOrEqualTo(64 + 1);
    assertThat(calls).noneMatch(Future::isDone);
    outage.close();
    for (Future<?> call : calls) {
      result(call);
    }
    assertThat(count(table, 1)).isEqualTo(64);
    String region = Bytes.toString(table.regionName(1));
    assertThat(logged("is away")).singleElement().asString().contains(region);
    assertThat(Beans.read(table.name(), "OutageMillisCount")).isOne();
    assertThat(Beans.read(table.name(), "OutageWaitMillisCount")).isGreaterThanOrEqualTo(64);
    assertThat(Beans.read(table.name(), "OutageWaitMillisMax")).isGreaterThanOrEqualTo(awayMs);
    assertThat(logged("is back"))
        .singleElement()
        .asString()
        .contains(region)
        .containsPattern("after \\d{4,} ms");
  }

  @Test
  void everyKindOfBlockingCallWaits() throws Exception {
    SplitTable table = createTable(2);
    Table guarded =
        connect("hbase.client.pause", "100000", "cellguard.threshold", "64k")
            .getTable(table.name());
    guarded.put(List.of(put(row(0, 0), "a"), put(row(1, 0), "b"), put(row(1, 1), "doomed")));
    byte[] large = SampleData.random(300_000, 1);
    Object[] mixed = new Object[4];
    SplitTable.Outage outage = closeLater(table.takeAway(1));

    Future<Result> get = threads.submit(() -> guarded.get(new Get(row(1, 0))));
    Future<Result[]> gets =
        threads.submit(() -> guarded.get(List.of(new Get(row(0, 0)), new Get(row(1, 0)))));
    Future<Long> increment =
        threads.submit(() -> guarded.incrementColumnValue(row(1, 2), FAMILY, COLUMN, 5));
    Future<Boolean> conditional =
        threads.submit(() -> guarded.checkAndMutate(ifAbsent(row(1, 3))).isSuccess());
    Future<Result[]> scan =
        threads.submit(() -> guarded.getScanner(new Scan().withStopRow(row(1, 1))).next(9));
    Future<?> writes =
        threads.submit(
            () -> {
              guarded.put(new Put(row(1, 4)).addColumn(FAMILY, COLUMN, large));
              guarded.mutateRow(RowMutations.of(List.of(new Delete(row(1, 1)))));
              return null;
            });
    Future<?> batch =
        threads.submit(
            () -> {
              guarded.batch(
                  List.of(
                      put(row(0, 5), "c"),
                      put(row(1, 5), "d"),
                      new Increment(row(1, 6)).addColumn(FAMILY, COLUMN, 1),
                      ifAbsent(row(1, 7))),
                  mixed);
              return null;
            });
    eventually("the healthy part of the batch is written", () -> stored(table, row(0, 5)) != null);
    awaitProbes(5);
    assertThat(List.of(get, gets, increment, conditional, scan, writes, batch))
        .noneMatch(Future::isDone);
    outage.close();

    assertThat(result(get).value()).asString().isEqualTo("b");
    assertThat(result(gets))
        .extracting(row -> Bytes.toString(row.value()))
        .containsExactly("a", "b");
    assertThat(result(increment)).isEqualTo(5);
    assertThat(result(conditional)).isTrue();
    assertThat(result(scan))
        .extracting(row -> Bytes.toString(row.value()))
        .startsWith("a")
        .endsWith("b");
    result(writes);
    result(batch);
    assertThat(guarded.get(new Get(row(1, 4))).value()).isEqualTo(large);
    assertThat(stored(table, row(1, 1))).isNull();
    assertThat(stored(table, row(1, 5))).isEqualTo("d");
    assertThat(Bytes.toLong(((Result) mixed[2]).value())).isEqualTo(1);
    assertThat(stored(table, row(1, 7))).isEqualTo("won");
  }

  @Test
  void asynchronousCallsWaitOnlyForTheirOwnRegion() throws Exception {
    SplitTable table = createTable(3);
    AsyncTable<?> guarded = connectAsync(LONG_PAUSE).getTable(table.name());
    result(
        guarded.putAll(
            IntStream.range(0, 3).mapToObj(region -> put(row(region, 0), "old")).toList()));
    SplitTable.Outage first = closeLater(table.takeAway(1));
    SplitTable.Outage second = closeLater(table.takeAway(2));

    List<CompletableFuture<Void>> puts =
        guarded.put(IntStream.range(0, 3).mapToObj(region -> put(row(region, 1), "new")).toList());
    CompletableFuture<Long> increment = guarded.incrementColumnValue(row(1, 2), FAMILY, COLUMN, 7);
    CompletableFuture<List<Result>> scan = guarded.scanAll(new Scan().withStopRow(row(2, 1)));
    result(puts.get(0));
    eventually("both regions are logged", () -> logged("is away").size() == 2);
    // By then the scan has used up its brisk attempts, and has gone on in a new leg.
    awaitProbes(30);
    second.close();
    result(puts.get(2));
    assertThat(List.of(puts.get(1), increment, scan)).noneMatch(Future::isDone);
    first.close();

    result(puts.get(1));
    assertThat(result(increment)).isEqualTo(7);
    assertThat(result(scan))
        .extracting(row -> Bytes.toString(row.getRow()))
        .doesNotHaveDuplicates()
        .isSorted()
        .contains(Bytes.toString(row(0, 0)), Bytes.toString(row(1, 0)), Bytes.toString(row(2, 0)));
  }

  @Test
  void anIncrementAloneGetsItsOutageLogged() throws Exception {
    SplitTable table = createTable(2);
    Table guarded = connect(LONG_PAUSE).getTable(table.name());
    SplitTable.Outage outage = closeLater(table.takeAway(1));
    Future<Long> increment =
        threads.submit(() -> guarded.incrementColumnValue(row(1, 0), FAMILY, COLUMN, 1));
    eventually("the outage is logged", () -> !logged("is away").isEmpty());
    outage.close();
    assertThat(result(increment)).isEqualTo(1);
    eventually("the return is logged", () -> !logged("is back").isEmpty());
  }

  @Test
  void aWrappedConnectionAndAsynchronousStreamsWaitToo() throws Exception {
    SplitTable table = createTable(2);
    Connection wrapped =
        closeLater(Cellguard.wrap(ConnectionFactory.createConnection(configuration(LONG_PAUSE))));
    Table alone =
        closeLater(
            Cellguard.wrap(
                closeLater(ConnectionFactory.createConnection(configuration(LONG_PAUSE)))
                    .getTable(table.name())));
    ValueStreams streams = Cellguard.streams(connectAsync(LONG_PAUSE), table.name());
    SplitTable.Outage outage = closeLater(table.takeAway(1));

    List<Future<?>> calls =
        List.of(
            threads.submit(
                () -> wrapped.getTable(table.name()).checkAndMutate(ifAbsent(row(1, 0)))),
            threads.submit(() -> alone.checkAndMutate(ifAbsent(row(1, 1)))),
            threads.submit(
                () ->
                    streams.write(
                        new Put(row(1, 2)), FAMILY, COLUMN, new ByteArrayInputStream(COLUMN))));
    eventually("each connection has met the outage", () -> logged("is away").size() == 3);
    outage.close();

    for (Future<?> call : calls) {
      result(call);
    }
    assertThat(count(table, 1)).isEqualTo(3);
  }

  @Test
  void aScanAloneWaitsAtTheGateOfALaterRegion() throws Exception {
    SplitTable table = createTable(2);
    Table guarded = connect(LONG_PAUSE).getTable(table.name());
    guarded.put(List.of(put(row(0, 0), "a"), put(row(1, 0), "b")));
    SplitTable.Outage outage = closeLater(table.takeAway(1));

    Future<Result[]> scan = threads.submit(() -> guarded.getScanner(new Scan()).next(9));
    if (ClientVersion.IS_HBASE_2) {
      eventually("the outage is logged", () -> !logged("is away").isEmpty());
    } else {
      // An asynchronous scanner does not tell which later region it waits for, so it polls instead.
      HRegion first = cluster.hbase().getRegions(table.name()).get(0);
      eventually("the scan has begun", () -> first.getReadRequestsCount() > 0);
    }
    outage.close();

    assertThat(result(scan)).hasSize(2);
  }

  /** There is one worker, and the fetches that follow the envelopes find their region gone. */
  @Test
  void readsOfLargeValuesHoldNoWorkerWhileTheyWait() throws Exception {
    SplitTable table = createTable(2);
    byte[] large = SampleData.random(300_000, 1);
    String[] settings = {"hbase.hconnection.threads.max", "1", "cellguard.threshold", "64k"};
    connect(settings)
        .getTable(table.name())
        .put(
            List.of(
                new Put(row(0, 0)).addColumn(FAMILY, COLUMN, large),
                new Put(row(1, 0)).addColumn(FAMILY, COLUMN, large)));
    AsyncTable<?> async = connectAsync(settings).getTable(table.name());
    Saboteur.HIDDEN_CHUNKS.add(Bytes.toString(row(1, 0)));

    List<CompletableFuture<Result>> waiting = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      waiting.add(async.get(new Get(row(1, 0)).addColumn(FAMILY, COLUMN)));
      waiting.add(async.scanAll(new Scan().withStartRow(row(1, 0))).thenApply(rows -> rows.get(0)));
    }
    Table blocking = connect(settings).getTable(table.name());
    Future<Result> scanned =
        threads.submit(() -> blocking.getScanner(new Scan().withStartRow(row(1, 0))).next());
    CompletableFuture<CheckAndMutateResult> judged =
        async.checkAndMutate(
            CheckAndMutate.newBuilder(row(1, 0))
                .ifMatches(FAMILY, COLUMN, CompareOperator.LESS_OR_EQUAL, large)
                .build(new Delete(row(1, 0)).addColumns(FAMILY, FAMILY)));
    eventually("both connections have met the outage", () -> logged("is away").size() == 2);
    assertThat(result(async.get(new Get(row(0, 0)))).value()).isEqualTo(large);
    assertThat(waiting).noneMatch(Future::isDone);
    Saboteur.HIDDEN_CHUNKS.clear();

    for (CompletableFuture<Result> read : waiting) {
      assertThat(result(read).value()).isEqualTo(large);
    }
    assertThat(result(scanned).value()).isEqualTo(large);
    assertThat(result(judged).isSuccess()).isTrue();
  }

  private static Append appendTo(byte[] row) {
    return new Append(row).addColumn(FAMILY, COLUMN, COLUMN);
  }

  /** There is one worker, and one thread for the mutators' requests. */
  @Test
  void appendsToLargeValuesHoldNoWorkerWhileTheyWait() throws Exception {
    SplitTable table = createTable(2);
    byte[] large = SampleData.random(300_000, 1);
    String[] settings = {"hbase.hconnection.threads.max", "1", "cellguard.threshold", "64k"};
    Connection connection = connect(settings);
    AsyncConnection asyncConnection = connectAsync(settings);
    AsyncTable<?> async = asyncConnection.getTable(table.name());
    List<byte[]> rows = List.of(row(1, 0), row(1, 1), row(1, 2), row(1, 3));
    for (byte[] row : rows) {
      result(async.put(new Put(row).addColumn(FAMILY, COLUMN, large)));
    }
    SplitTable.Outage outage = closeLater(table.takeAway(1));

    CompletableFuture<Result> alone = async.append(appendTo(rows.get(0)));
    List<CompletableFuture<Result>> listed =
        async.batch(List.of(appendTo(rows.get(1)), appendTo(row(0, 1))));
    AsyncBufferedMutator asyncMutator =
        closeLater(asyncConnection.getBufferedMutator(table.name()));
    CompletableFuture<Void> buffered = asyncMutator.mutate(appendTo(rows.get(2)));
    asyncMutator.flush();
    BufferedMutator mutator =
        connection.getBufferedMutator(new BufferedMutatorParams(table.name()).writeBufferSize(1));
    mutator.mutate(appendTo(rows.get(3)));
    eventually("both connections have met the outage", () -> logged("is away").size() == 2);

    assertThat(result(listed.get(1)).value()).isEqualTo(COLUMN);
    result(async.put(new Put(row(0, 0)).addColumn(FAMILY, COLUMN, large)));
    try (BufferedMutator other = connection.getBufferedMutator(table.name())) {
      other.mutate(put(row(0, 2), "v"));
    }
    assertThat(List.of(alone, listed.get(0), buffered)).noneMatch(Future::isDone);
    outage.close();
    byte[] longer = Bytes.add(large, COLUMN);
    assertThat(result(alone).value()).isEqualTo(longer);
    assertThat(result(listed.get(0)).value()).isEqualTo(longer);
    result(buffered);
    mutator.close();
    for (byte[] row : rows) {
      assertThat(result(async.get(new Get(row))).value()).isEqualTo(longer);
    }
  }

  /** A plain Append becomes a Put. Under a condition, the server appends and the client follows. */
  @ParameterizedTest(name = "conditional: {0}, region returns: {1}")
  @CsvSource({"false, true", "true, true", "false, false", "true, false"})
  void anAppendWhoseRegionLeavesJustAfterItHoldsNoWorkerAndIsAppliedOnce(
      boolean isConditional, boolean returns) throws Exception {
    SplitTable table = createTable(2);
    byte[] large = SampleData.random(300_000, 1);
    AsyncTable<?> async =
        connectAsync(
                "hbase.hconnection.threads.max",
                "1",
                "cellguard.threshold",
                "64k",
                WAIT,
                returns ? "1h" : "500ms")
            .getTable(table.name());
    byte[] row = row(1, 0);
    result(async.put(new Put(row).addColumn(FAMILY, COLUMN, large)));
    Saboteur.AFTER.put(
        table.name(),
        mutation -> {
          if (mutation.has(FAMILY, COLUMN) && Saboteur.AFTER.remove(table.name()) != null) {
            Saboteur.UNREADABLE.add(Bytes.toString(row));
          }
        });

    CompletableFuture<Result> appended =
        isConditional
            ? async
                .checkAndMutate(
                    CheckAndMutate.newBuilder(row).ifNotExists(FAMILY, FAMILY).build(appendTo(row)))
                .thenApply(CheckAndMutateResult::getResult)
            : async.append(appendTo(row));
    eventually("the outage is logged", () -> !logged("is away").isEmpty());
    result(async.put(new Put(row(0, 0)).addColumn(FAMILY, COLUMN, large)));

    byte[] longer = Bytes.add(large, COLUMN);
    if (returns) {
      assertThat(appended).isNotDone();
      Saboteur.UNREADABLE.clear();
      assertThat(result(appended).value()).isEqualTo(longer);
    } else {
      assertThatThrownBy(() -> result(appended)).hasCauseInstanceOf(OutcomeUnknownException.class);
      Saboteur.UNREADABLE.clear();
    }
    assertThat(result(async.get(new Get(row))).value()).isEqualTo(longer);
  }

  @Test
  void aScanThatEndsAtALargeValueNeedsNoLaterRegion() throws Exception {
    SplitTable table = createTable(2);
    AsyncTable<AdvancedScanResultConsumer> async =
        connectAsync(WAIT, "300ms").getTable(table.name());
    byte[] compressible = new byte[11 << 20];
    result(async.put(new Put(row(0, 0)).addColumn(FAMILY, COLUMN, compressible)));
    closeLater(table.takeAway(1));
    CompletableFuture<Boolean> ended = new CompletableFuture<>();

    async.scan(
        new Scan().addColumn(FAMILY, COLUMN),
        new AdvancedScanResultConsumer() {
          @Override
          public void onNext(Result[] results, ScanController controller) {
            controller.terminate();
          }

          @Override
          public void onError(Throwable error) {
            ended.completeExceptionally(error);
          }

          @Override
          public void onComplete() {
            ended.complete(true);
          }
        });

    assertThat(result(ended)).isTrue();
  }

  @Test
  void aStaleLocationIsNoOutage() throws Exception {
    SplitTable table = createTable(2);
    Connection connection = connect(LONG_PAUSE);
    Table guarded = connection.getTable(table.name());
    guarded.put(put(row(1, 0), "before"));
    ServerName old =
        connection.getRegionLocator(table.name()).getRegionLocation(row(1, 0)).getServerName();
    try (Admin admin = stock().getAdmin()) {
      admin.move(Bytes.toBytes(RegionInfo.encodeRegionName(table.regionName(1))));
    }
    guarded.put(put(row(1, 0), "after"));
    assertThat(logged("is away")).isEmpty();
    assertThat(
            connection.getRegionLocator(table.name()).getRegionLocation(row(1, 0)).getServerName())
        .isNotEqualTo(old);
  }

  @Test
  void aReplicaAnswersWhileThePrimaryIsAway() throws Exception {
    SplitTable table = createTable(2, descriptor -> descriptor.setRegionReplication(2));
    Table guarded = connect().getTable(table.name());
    closeLater(table.takeAway(1));
    Future<Result> strong = threads.submit(() -> guarded.get(new Get(row(1, 0))));
    eventually("the outage is logged", () -> !logged("is away").isEmpty());
    Get timeline = new Get(row(1, 0)).setConsistency(Consistency.TIMELINE);
    assertThat(guarded.get(timeline).isStale()).isTrue();
    // The primary says that it is away long before the replicas are due to be asked.
    AsyncConnection async = connectAsync("hbase.client.primaryCallTimeout.get", "1000000");
    assertThat(result(async.getTable(table.name()).get(timeline)).isStale()).isTrue();
    assertThat(strong).isNotDone();
  }

  @Test
  void anAsynchronousScanOutlivesItsServer() throws Exception {
    SplitTable table = createTable(2);
    // A scan that kept calling the dead server would do so for longer than the test lasts.
    AsyncTable<AdvancedScanResultConsumer> guarded =
        connectAsync(WAIT, "1h", "hbase.client.scanner.timeout.period", "3600000")
            .getTable(table.name());
    // With two cells to a row and a tiny limit on a reply, the server dies between a row's parts.
    result(
        guarded.putAll(
            IntStream.range(0, 300)
                .mapToObj(i -> put(row(1, i), "v").addColumn(FAMILY, FAMILY, FAMILY))
                .toList()));
    Scan slow = new Scan().setCaching(1).setMaxResultSize(1);
    List<ResultScanner> scanners =
        List.of(
            guarded.getScanner(new Scan(slow).setLimit(250)),
            guarded.getScanner(new Scan(slow).setReversed(true)));
    for (ResultScanner scanner : scanners) {
      assertThat(closeLater(scanner).next(100)).hasSize(100);
    }

    List<Result> streamed = new CopyOnWriteArrayList<>();
    CompletableFuture<AdvancedScanResultConsumer.ScanResumer> suspended = new CompletableFuture<>();
    CompletableFuture<Void> ended = new CompletableFuture<>();
    guarded.scan(
        new Scan(slow),
        new AdvancedScanResultConsumer() {
          @Override
          public void onNext(Result[] results, ScanController controller) {
            streamed.addAll(List.of(results));
            if (streamed.size() == 100) {
              suspended.complete(controller.suspend());
            }
          }

          @Override
          public void onError(Throwable error) {
            ended.completeExceptionally(error);
          }

          @Override
          public void onComplete() {
            ended.complete(null);
          }
        });
    AdvancedScanResultConsumer.ScanResumer resumer = result(suspended);
    ServerName server =
        result(guarded.getRegionLocator().getRegionLocation(row(1, 0))).getServerName();
    cluster.hbase().killRegionServer(server);
    cluster.hbase().waitForRegionServerToStop(server, 60_000);
    cluster.hbase().startRegionServerAndWait(60_000);

    resumer.resume();
    result(ended);
    assertThat(streamed)
        .allMatch(row -> row.size() == 2)
        .extracting(Result::getRow)
        .containsExactlyElementsOf(IntStream.range(0, 300).mapToObj(i -> row(1, i)).toList());
    assertThat(scanners.get(0).next(999))
        .allMatch(row -> row.size() == 2)
        .extracting(Result::getRow)
        .containsExactlyElementsOf(IntStream.range(100, 250).mapToObj(i -> row(1, i)).toList());
    assertThat(scanners.get(1).next(999))
        .allMatch(row -> row.size() == 2)
        .extracting(Result::getRow)
        .containsExactlyElementsOf(
            IntStream.range(100, 300).mapToObj(i -> row(1, 299 - i)).toList());
  }

  static CheckAndMutate ifAbsent(byte[] row) {
    return CheckAndMutate.newBuilder(row).ifNotExists(FAMILY, COLUMN).build(put(row, "won"));
  }
}
