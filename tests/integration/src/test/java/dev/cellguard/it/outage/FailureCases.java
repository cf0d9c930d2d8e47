package dev.cellguard.it.outage;

import static dev.cellguard.it.outage.WaitingCases.ifAbsent;
import static dev.cellguard.testing.SplitTable.row;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.cellguard.Cellguard;
import dev.cellguard.errors.OutcomeUnknownException;
import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.compat.ClientVersion;
import dev.cellguard.internal.retry.Fault;
import dev.cellguard.testing.MiniCluster;
import dev.cellguard.testing.SplitTable;
import dev.cellguard.testing.Traffic;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.SocketTimeoutException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.NotServingRegionException;
import org.apache.hadoop.hbase.RegionTooBusyException;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.TableNotEnabledException;
import org.apache.hadoop.hbase.TableNotFoundException;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Increment;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.RetriesExhaustedException;
import org.apache.hadoop.hbase.client.RetriesExhaustedWithDetailsException;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.hbase.util.Threads;
import org.junit.jupiter.api.Test;

/** Lost replies, overload, and outages that outlast the caller. */
abstract class FailureCases extends Cases {
  /** HBase 3 gives a conditional write the general timeout. */
  private static final String[] SHORT_RPC = {
    ClientVersion.IS_HBASE_2 ? "hbase.rpc.write.timeout" : "hbase.rpc.timeout", "1500"
  };

  FailureCases(MiniCluster cluster) {
    super(cluster);
  }

  /** HBase 2 reports every failure of a list, and HBase 3 throws the first. */
  private static List<Throwable> reported(Throwable failure) {
    return ClientVersion.IS_HBASE_2
        ? ((RetriesExhaustedWithDetailsException) failure).getCauses()
        : List.of(failure);
  }

  private long metaReads() {
    return cluster.hbase().getRegions(TableName.META_TABLE_NAME).get(0).getReadRequestsCount();
  }

  /**
   * Applies the next write, and holds its reply until the client has stopped waiting, which a
   * further write or the end of the case shows.
   */
  private void loseNextReply(SplitTable table) {
    AtomicBoolean over = new AtomicBoolean();
    closeLater(() -> over.set(true));
    Saboteur.AFTER.put(
        table.name(),
        mutation -> {
          Saboteur.AFTER.remove(table.name());
          Traffic held = Traffic.of(cluster);
          while (!over.get() && Traffic.of(cluster).since(held).writes() == 0) {
            Threads.sleep(10);
          }
        });
  }

  @Test
  void aConditionalWriteWhoseReplyIsLostIsUnknownAndNeverFalse() throws Exception {
    SplitTable table = createTable(2);
    Table blocking = connect(SHORT_RPC).getTable(table.name());
    AsyncTable<?> async = connectAsync("hbase.rpc.timeout", "1500").getTable(table.name());
    blocking.get(new Get(row(0, 0)));
    result(async.get(new Get(row(0, 0))));

    loseNextReply(table);
    assertThatThrownBy(() -> blocking.checkAndMutate(ifAbsent(row(0, 1))))
        .isInstanceOf(OutcomeUnknownException.class);
    loseNextReply(table);
    assertThatThrownBy(() -> result(async.checkAndMutate(ifAbsent(row(0, 2)))))
        .hasCauseInstanceOf(OutcomeUnknownException.class);
    loseNextReply(table);
    Object[] outcomes = new Object[2];
    assertThatThrownBy(
            () -> blocking.batch(List.of(put(row(0, 4), "plain"), ifAbsent(row(0, 3))), outcomes))
        .isInstanceOf(
            ClientVersion.IS_HBASE_2
                ? RetriesExhaustedWithDetailsException.class
                : RetriesExhaustedException.class);

    assertThat(outcomes[0]).isNotInstanceOf(Throwable.class);
    assertThat(outcomes[1]).isInstanceOf(OutcomeUnknownException.class);
    assertThat(stored(table, row(0, 1))).isEqualTo("won");
    assertThat(stored(table, row(0, 2))).isEqualTo("won");
  }

  @Test
  void aLostReplyRepeatsNeitherAnIncrementNorADeleteOfTheLatestVersion() throws Exception {
    SplitTable table = createTable(2);
    Table guarded = connect(SHORT_RPC).getTable(table.name());
    guarded.put(put(row(0, 1), "v"));

    loseNextReply(table);
    assertThat(guarded.incrementColumnValue(row(0, 0), FAMILY, COLUMN, 1)).isEqualTo(1);
    assertThat(Bytes.toLong(guarded.get(new Get(row(0, 0))).value())).isEqualTo(1);
    loseNextReply(table);
    assertThatThrownBy(() -> guarded.delete(new Delete(row(0, 1)).addColumn(FAMILY, COLUMN)))
        .isInstanceOf(OutcomeUnknownException.class);
  }

  @Test
  void anIncrementKeepsItsNonceInEveryKindOfCall() throws Exception {
    SplitTable table = createTable(2);
    Connection connection =
        closeLater(Cellguard.wrap(ConnectionFactory.createConnection(configuration(SHORT_RPC))));
    AsyncTable<?> async =
        connectAsync("hbase.rpc.timeout", "1500", SHORT_RPC[0], SHORT_RPC[1])
            .getTable(table.name());
    Increment increment = new Increment(row(0, 0)).addColumn(FAMILY, COLUMN, 1);

    loseNextReply(table);
    connection.getTable(table.name()).batch(List.of(increment, increment), new Object[2]);
    loseNextReply(table);
    assertThat(Bytes.toLong(result(async.increment(increment)).value())).isEqualTo(3);
    loseNextReply(table);
    result(async.batchAll(List.of(increment, put(row(0, 1), "v"), increment)));
    loseNextReply(table);
    try (BufferedMutator mutator = connection.getBufferedMutator(table.name())) {
      mutator.mutate(increment);
    }

    assertThat(result(async.incrementColumnValue(row(0, 0), FAMILY, COLUMN, 0))).isEqualTo(6);
  }

  @Test
  void aConditionalWriteThatAnObserverFailsAfterwardsIsUnknownAndNeverFalse() throws Exception {
    SplitTable table = createTable(2);
    Table blocking = connect().getTable(table.name());
    AsyncTable<?> async = connectAsync().getTable(table.name());
    List<Supplier<IOException>> troubles =
        List.of(
            () -> new RegionTooBusyException("The index is busy"),
            () -> new NotServingRegionException("The index is away"),
            () -> new ConnectException("The index is down"));

    int next = 0;
    for (Supplier<IOException> trouble : troubles) {
      Saboteur.AFTER.put(
          table.name(),
          mutation -> {
            throw trouble.get();
          });
      CheckAndMutate first = ifAbsent(row(0, next++));
      CheckAndMutate second = ifAbsent(row(0, next++));
      List<CheckAndMutate> listed = List.of(ifAbsent(row(0, next++)), ifAbsent(row(0, next++)));

      assertThatThrownBy(() -> blocking.checkAndMutate(first))
          .isInstanceOf(OutcomeUnknownException.class);
      assertThatThrownBy(() -> result(async.checkAndMutate(second)))
          .hasCauseInstanceOf(OutcomeUnknownException.class);
      assertThatThrownBy(() -> blocking.checkAndMutate(listed))
          .satisfies(
              failure ->
                  assertThat(reported(failure))
                      .hasSize(ClientVersion.IS_HBASE_2 ? 2 : 1)
                      .hasOnlyElementsOfType(OutcomeUnknownException.class));
    }
    assertThat(count(table, 0)).isEqualTo(next);
  }

  @Test
  void anAsynchronousScanThatItsServerFailsDoesNotWaitAsForAnOutage() throws Exception {
    SplitTable table = createTable(2);
    AsyncTable<?> async =
        connectAsync(
                WAIT,
                "1h",
                "hbase.client.retries.number",
                "2",
                "hbase.client.scanner.timeout.period",
                "3600000")
            .getTable(table.name());
    Scan failing = new Scan().setAttribute(Saboteur.FAIL, COLUMN);

    assertThatThrownBy(() -> result(async.scanAll(failing)))
        .cause()
        .isInstanceOf(RetriesExhaustedException.class)
        .hasMessageContaining("attempts=3");
  }

  @Test
  void aCallWhoseFutureWasCancelledIsNotSentAgain() throws Exception {
    SplitTable table = createTable(2);
    AsyncTable<?> async = connectAsync().getTable(table.name());
    SplitTable.Outage outage = closeLater(table.takeAway(1));
    CompletableFuture<Void> cancelled = async.put(put(row(1, 0), "v"));
    eventually("the outage is logged", () -> !logged("is away").isEmpty());
    CompletableFuture<Void> later = async.put(put(row(1, 1), "v"));

    cancelled.cancel(false);
    outage.close();
    result(later);

    assertThat(stored(table, row(1, 0))).isNull();
  }

  @Test
  void aPutThatThrewIsNeverSentAgain() throws Exception {
    SplitTable table = createTable(2);
    Connection connection = connect(WAIT, "300ms");
    Table guarded = connection.getTable(table.name());
    Connection other = connect();
    Table hasty = other.getTableBuilder(table.name(), null).setOperationTimeout(1_500).build();
    AsyncConnection async = connectAsync();
    Table patient = connect().getTable(table.name());
    SplitTable.Outage outage = closeLater(table.takeAway(1));

    assertThatThrownBy(() -> guarded.put(put(row(1, 0), "v")))
        .isExactlyInstanceOf(RetriesExhaustedException.class)
        .hasCauseInstanceOf(NotServingRegionException.class);
    assertThatThrownBy(() -> closeLater(hasty).put(put(row(1, 1), "v")))
        .isInstanceOf(
            ClientVersion.IS_HBASE_2
                ? SocketTimeoutException.class
                : RetriesExhaustedException.class)
        .hasMessageContaining(ClientVersion.IS_HBASE_2 ? "callTimeout=1500" : "Gave up");
    Put listed = put(row(1, 2), "v");
    assertThatThrownBy(() -> guarded.put(List.of(put(row(0, 0), "v"), listed)))
        .satisfies(
            failure -> {
              assertThat(reported(failure))
                  .map(Fault::causeOf)
                  .singleElement()
                  .isInstanceOf(NotServingRegionException.class);
              if (ClientVersion.IS_HBASE_2) {
                assertThat(((RetriesExhaustedWithDetailsException) failure).getRow(0))
                    .isSameAs(listed);
              }
            });
    AsyncTable<?> brief =
        async
            .getTableBuilder(table.name())
            .setMaxRetries(2)
            .setRetryPause(50, MILLISECONDS)
            .build();
    assertThatThrownBy(() -> result(brief.put(put(row(1, 3), "v"))))
        .cause()
        .isExactlyInstanceOf(RetriesExhaustedException.class);
    CompletableFuture<Throwable> interrupted = new CompletableFuture<>();
    Future<?> caller =
        threads.submit(
            () -> interrupted.complete(catchThrowable(() -> patient.put(put(row(1, 4), "v")))));
    CompletableFuture<Void> orphan = async.getTable(table.name()).put(put(row(1, 5), "v"));
    eventually("every connection has met the outage", () -> logged("is away").size() >= 4);
    caller.cancel(true);
    assertThat(result(interrupted)).isInstanceOf(InterruptedIOException.class);
    async.close();
    assertThatThrownBy(() -> result(orphan)).hasMessageContaining("closed");

    outage.close();
    // Whatever still waited on a connection is let go before that connection's next write.
    for (Table open : List.of(guarded, other.getTable(table.name()), patient)) {
      open.put(put(row(1, 9), "after"));
    }
    assertThat(count(table, 1)).isEqualTo(1);
  }

  @Test
  void anOverloadedServerGetsGrowingPausesAndTheUsersNumberOfRetries() throws Exception {
    SplitTable table = createTable(2);
    List<Long> attemptsMs = new CopyOnWriteArrayList<>();
    Saboteur.BEFORE.put(
        table.name(),
        mutation -> {
          attemptsMs.add(NANOSECONDS.toMillis(System.nanoTime()));
          throw new RegionTooBusyException("Over memstore limit");
        });
    Table guarded = connect("hbase.client.retries.number", "5").getTable(table.name());

    assertThatThrownBy(() -> guarded.put(put(row(0, 0), "v")))
        .isExactlyInstanceOf(RetriesExhaustedException.class)
        .hasCauseInstanceOf(RegionTooBusyException.class);

    List<Long> leastPausesMs = List.of(75L, 150L, 225L, 375L, 750L);
    assertThat(attemptsMs).hasSize(6);
    for (int i = 0; i < 5; i++) {
      assertThat(attemptsMs.get(i + 1) - attemptsMs.get(i))
          .isGreaterThanOrEqualTo(leastPausesMs.get(i));
    }
  }

  @Test
  void aRequestThatAloneKeepsMissingItsRegionEnds() throws Exception {
    SplitTable table = createTable(2);
    AtomicInteger attempts = new AtomicInteger();
    Saboteur.BEFORE.put(
        table.name(),
        mutation -> {
          attempts.incrementAndGet();
          throw new NotServingRegionException("Only writes are told so");
        });
    Table guarded = connect("hbase.client.retries.number", "3").getTable(table.name());
    assertThatThrownBy(() -> guarded.put(put(row(0, 0), "v")))
        .isExactlyInstanceOf(RetriesExhaustedException.class);
    assertThat(attempts).hasValueBetween(4, 12);
  }

  @Test
  void aDisabledOrDroppedTableFailsWithoutWaiting() throws Exception {
    SplitTable table = createTable(2);
    Table blocking = connect(WAIT, "1h").getTable(table.name());
    AsyncTable<?> async = connectAsync(WAIT, "1h").getTable(table.name());
    Get get = new Get(row(0, 0));
    blocking.get(get);
    try (Admin admin = stock().getAdmin()) {
      admin.disableTable(table.name());
      assertThatThrownBy(() -> blocking.get(get)).isInstanceOf(TableNotEnabledException.class);
      assertThatThrownBy(() -> blocking.incrementColumnValue(row(0, 0), FAMILY, COLUMN, 1))
          .isInstanceOf(TableNotEnabledException.class);
      assertThatThrownBy(() -> blocking.getScanner(new Scan()).next())
          .isInstanceOf(TableNotEnabledException.class);
      assertThatThrownBy(() -> result(async.put(put(row(0, 0), "v"))))
          .hasCauseInstanceOf(TableNotEnabledException.class);
      assertThatThrownBy(() -> result(async.scanAll(new Scan())))
          .hasCauseInstanceOf(TableNotEnabledException.class);
      assertThat(logged("is away")).isEmpty();

      admin.deleteTable(table.name());
      assertThatThrownBy(() -> blocking.get(get)).isInstanceOf(TableNotFoundException.class);
      assertThatThrownBy(() -> result(async.get(get)))
          .hasCauseInstanceOf(TableNotFoundException.class);
    }
  }

  @Test
  void aConditionalWriteThatCouldNotBeLocatedWaitsInsteadOfBeingUnknown() throws Exception {
    SplitTable table = createTable(2);
    Table blocking = connect().getTable(table.name());
    AsyncTable<?> async = connectAsync().getTable(table.name());
    RegionInfo region =
        stock().getRegionLocator(table.name()).getRegionLocation(row(1, 0)).getRegion();
    try (Table meta = stock().getTable(TableName.META_TABLE_NAME)) {
      // A merge leaves such a hole for a moment.
      Put restore = new Put(region.getRegionName());
      for (Cell cell : meta.get(new Get(region.getRegionName())).rawCells()) {
        restore.addColumn(
            CellUtil.cloneFamily(cell), CellUtil.cloneQualifier(cell), CellUtil.cloneValue(cell));
      }
      meta.delete(new Delete(region.getRegionName()));
      Future<Boolean> first =
          threads.submit(() -> blocking.checkAndMutate(ifAbsent(row(1, 0))).isSuccess());
      Future<Boolean> second =
          async.checkAndMutate(ifAbsent(row(1, 1))).thenApply(outcome -> outcome.isSuccess());
      // The locator of HBase 3 does not fail at a hole, but reads meta until it has closed.
      long reads = metaReads();
      eventually(
          "the lookup meets the hole",
          () ->
              first.isDone()
                  || (ClientVersion.IS_HBASE_2
                      ? !logged("looked up is away").isEmpty()
                      : metaReads() > reads + 4));
      blocking.put(put(row(0, 0), "elsewhere"));
      meta.put(restore);
      assertThat(result(first)).isTrue();
      assertThat(result(second)).isTrue();
    }
  }

  @Test
  void badSettingsAreRefusedByName() {
    assertThatThrownBy(() -> Cellguard.connect(configuration(WAIT, "90")))
        .isInstanceOf(RefusedException.class)
        .hasMessageContainingAll(WAIT, "90s");
    assertThatThrownBy(() -> Cellguard.connect(configuration("cellguard.spool.dir", "~/spool")))
        .hasMessageContainingAll("cellguard.spool.dir", "absolute");
  }
}
