package dev.cellguard.it.outage;

import static dev.cellguard.testing.SplitTable.row;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cellguard.Cellguard;
import dev.cellguard.errors.OutcomeUnknownException;
import dev.cellguard.internal.compat.ClientVersion;
import dev.cellguard.it.api.Beans;
import dev.cellguard.testing.ChildJvm;
import dev.cellguard.testing.EmbeddedHBase;
import dev.cellguard.testing.MiniCluster;
import dev.cellguard.testing.SampleData;
import dev.cellguard.testing.ScratchTable;
import dev.cellguard.testing.SplitTable;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.hbase.RegionTooBusyException;
import org.apache.hadoop.hbase.TableNotEnabledException;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.Append;
import org.apache.hadoop.hbase.client.AsyncBufferedMutator;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.AsyncTableBuilder;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.BufferedMutatorParams;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Increment;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.RetriesExhaustedException;
import org.apache.hadoop.hbase.client.RetriesExhaustedWithDetailsException;
import org.apache.hadoop.hbase.client.Row;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.regionserver.NoSuchColumnFamilyException;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The buffered mutators: flow, order, bounds and reports. */
abstract class MutatorCases extends Cases {
  private static final String BACKLOG = "cellguard.mutator.backlog";

  private final List<Row> failedRows = new CopyOnWriteArrayList<>();
  private final List<Throwable> causes = new CopyOnWriteArrayList<>();

  MutatorCases(MiniCluster cluster) {
    super(cluster);
  }

  private BufferedMutatorParams listening(SplitTable table) {
    return new BufferedMutatorParams(table.name())
        .listener(
            (failure, mutator) -> {
              for (int i = 0; i < failure.getNumExceptions(); i++) {
                failedRows.add(failure.getRow(i));
                causes.add(failure.getCause(i));
              }
            });
  }

  private static Put toMissingFamily(byte[] row) {
    return new Put(row).addColumn(Bytes.toBytes("missing"), COLUMN, COLUMN);
  }

  @ParameterizedTest(name = "wrapped: {0}")
  @ValueSource(booleans = {false, true})
  void healthyRegionsFlowUntilTheBacklogIsFull(boolean wrapped) throws Exception {
    SplitTable table = createTable(8);
    String[] settings = {BACKLOG, "256k"};
    Connection connection =
        wrapped
            ? closeLater(
                Cellguard.wrap(ConnectionFactory.createConnection(configuration(settings))))
            : connect(settings);
    BufferedMutator mutator =
        closeLater(connection.getBufferedMutator(listening(table).writeBufferSize(20_000)));
    SplitTable.Outage outage = closeLater(table.takeAway(3));
    int fitting = (int) ((256 << 10) / put(row(3, 0), "v").heapSize());
    int perRegion = fitting + 100;
    AtomicInteger accepted = new AtomicInteger();
    Future<?> producer =
        threads.submit(
            () -> {
              for (int i = 0; i < 8 * perRegion; i++) {
                mutator.mutate(put(row(i % 8, i / 8), "v"));
                accepted.incrementAndGet();
              }
              mutator.flush();
              return null;
            });

    eventually(
        "the healthy regions are written",
        () -> count(table, 2) >= fitting && count(table, 4) >= fitting);
    eventually("the backlog fills", () -> accepted.get() >= 8 * fitting);
    awaitProbes(5);
    assertThat(accepted).hasValueBetween(8 * fitting, 8 * (fitting + 1));
    outage.close();

    result(producer);
    for (int region = 0; region < 8; region++) {
      assertThat(count(table, region)).isEqualTo(perRegion);
    }
    assertThat(failedRows).isEmpty();
  }

  @Test
  void eachRowEndsInProgramOrderWithinOneFlush() throws Exception {
    SplitTable table = createTable(2);
    Connection connection = connect("cellguard.threshold", "64k");
    byte[] large = SampleData.random(200_000, 1);
    try (BufferedMutator mutator = connection.getBufferedMutator(table.name())) {
      for (int i = 0; i < 200; i++) {
        mutator.mutate(
            List.of(put(row(0, i), "first"), new Delete(row(0, i)), put(row(0, i), "kept")));
        mutator.mutate(
            List.of(new Delete(row(1, i)), put(row(1, i), "gone"), new Delete(row(1, i))));
        mutator.mutate(put(row(0, 900), "put " + i));
        mutator.mutate(new Increment(row(1, 900)).addColumn(FAMILY, COLUMN, 1));
        mutator.mutate(new Increment(row(0, 901)).addColumn(FAMILY, COLUMN, 1));
      }
      mutator.mutate(new Delete(row(1, 900)));
      mutator.mutate(
          List.of(
              put(row(0, 902), "a"), new Append(row(0, 902)).addColumn(FAMILY, COLUMN, COLUMN)));
      mutator.mutate(
          List.of(
              put(row(0, 903), "small"), new Put(row(0, 903)).addColumn(FAMILY, COLUMN, large)));
      mutator.mutate(
          List.of(
              new Put(row(0, 904)).addColumn(FAMILY, COLUMN, large), put(row(0, 904), "small")));
    }
    Scan first = new Scan().withStopRow(row(0, 200));
    assertThat(connection.getTable(table.name()).getScanner(first).next(999))
        .hasSize(200)
        .allMatch(row -> Bytes.toString(row.value()).equals("kept"));
    assertThat(count(table, 1)).isZero();
    assertThat(stored(table, row(0, 900))).isEqualTo("put 199");
    assertThat(Bytes.toLong(connection.getTable(table.name()).get(new Get(row(0, 901))).value()))
        .isEqualTo(200);
    assertThat(stored(table, row(0, 902))).isEqualTo("aq");
    assertThat(connection.getTable(table.name()).get(new Get(row(0, 903))).value())
        .isEqualTo(large);
    assertThat(stored(table, row(0, 904))).isEqualTo("small");
  }

  @Test
  void aWriteThatIsTurnedAwayIsNotOvertaken() throws Exception {
    SplitTable table = createTable(2);
    AtomicInteger refusals = new AtomicInteger(2);
    Saboteur.BEFORE.put(
        table.name(),
        mutation -> {
          if (refusals.getAndDecrement() > 0) {
            throw new RegionTooBusyException("Over memstore limit");
          }
        });
    try (BufferedMutator mutator =
        connect().getBufferedMutator(listening(table).writeBufferSize(1))) {
      for (int i = 0; i < 50; i++) {
        mutator.mutate(put(row(0, 0), "put " + i));
      }
    }
    assertThat(stored(table, row(0, 0))).isEqualTo("put 49");
    assertThat(failedRows).isEmpty();
  }

  @Test
  void theBufferAndPeriodicFlushKeepTheirStockMeaning() throws Exception {
    SplitTable table = createTable(2);
    Connection connection = connect();
    BufferedMutator mutator = connection.getBufferedMutator(table.name());
    assertThat(mutator.getWriteBufferSize()).isEqualTo(2 << 20);
    assertThat(Cellguard.wrap(mutator)).isSameAs(mutator);
    assertThatThrownBy(() -> mutator.mutate(new Put(row(0, 0))))
        .isInstanceOf(IllegalArgumentException.class);
    Put bad = toMissingFamily(row(1, 0));
    mutator.mutate(List.of(put(row(0, 0), "v"), bad));
    BufferedMutator timed = closeLater(connection.getBufferedMutator(table.name()));
    timed.setWriteBufferPeriodicFlush(200, 100);
    timed.mutate(put(row(0, 2), "v"));
    eventually("a later write with a timer is sent", () -> stored(table, row(0, 2)) != null);
    assertThat(stored(table, row(0, 0))).isNull();

    mutator.setWriteBufferPeriodicFlush(100, 100);
    eventually("the timer flushes", () -> stored(table, row(0, 0)) != null);
    eventually("the other write has failed", () -> Beans.read(table.name(), "BacklogBytes") == 0);

    assertThatThrownBy(mutator::close)
        .isInstanceOfSatisfying(
            RetriesExhaustedWithDetailsException.class,
            failure -> {
              assertThat(failure.getRow(0)).isSameAs(bad);
              // HBase 3's mutator lists each cause inside the exception of its last attempt.
              assertThat(failure.getCauses())
                  .map(cause -> ClientVersion.IS_HBASE_2 ? cause : cause.getCause())
                  .singleElement()
                  .isInstanceOf(NoSuchColumnFamilyException.class);
            });
    assertThatThrownBy(() -> mutator.mutate(put(row(0, 1), "v")))
        .isInstanceOf(IllegalStateException.class);
  }

  @Test
  void flushKeepsWhatItGaveUpOnAndCloseReportsIt() throws Exception {
    SplitTable table = createTable(3);
    Connection connection = connect(WAIT, "100ms");
    BufferedMutator mutator = connection.getBufferedMutator(listening(table));
    SplitTable.Outage first = closeLater(table.takeAway(1));
    SplitTable.Outage second = closeLater(table.takeAway(2));
    Put unsent = put(row(2, 0), "never");
    mutator.mutate(List.of(put(row(1, 0), "late"), unsent));

    assertThatThrownBy(mutator::flush)
        .isInstanceOf(OutcomeUnknownException.class)
        .hasMessageContaining("2 writes");
    assertThat(failedRows).isEmpty();
    first.close();
    eventually("the write is sent in the background", () -> stored(table, row(1, 0)) != null);
    mutator.close();

    assertThat(failedRows).singleElement().isSameAs(unsent);
    assertThat(causes).singleElement().isExactlyInstanceOf(RetriesExhaustedException.class);
    second.close();
    // Whatever still waited on the connection is let go before this write.
    connection.getTable(table.name()).put(put(row(2, 1), "after"));
    assertThat(stored(table, row(2, 0))).isNull();
  }

  @Test
  void aDisabledTableFailsItsWrites() throws Exception {
    SplitTable table = createTable(2);
    try (Admin admin = stock().getAdmin();
        BufferedMutator mutator = connect(WAIT, "1h").getBufferedMutator(listening(table))) {
      admin.disableTable(table.name());
      mutator.mutate(List.of(put(row(0, 0), "v"), put(row(1, 0), "v")));
    }
    assertThat(causes).hasSize(2).hasOnlyElementsOfType(TableNotEnabledException.class);
  }

  @Test
  void closingTheConnectionSendsWhatAnOpenMutatorHolds() throws Exception {
    SplitTable table = createTable(2);
    try (Connection connection = connect()) {
      connection.getBufferedMutator(table.name()).mutate(put(row(0, 0), "v"));
    }
    assertThat(stored(table, row(0, 0))).isEqualTo("v");
  }

  @Test
  void theAsynchronousMutatorCompletesEachWriteOnItsOwn() throws Exception {
    SplitTable table = createTable(2);
    byte[] large = SampleData.random(11 << 20, 2);
    AsyncBufferedMutator mutator =
        connectAsync()
            .getBufferedMutatorBuilder(table.name(), threads)
            .setWriteBufferPeriodicFlush(50, MILLISECONDS)
            .build();
    SplitTable.Outage outage = closeLater(table.takeAway(1));
    List<CompletableFuture<Void>> waiting =
        new ArrayList<>(mutator.mutate(List.of(new Delete(row(1, 0)), put(row(1, 0), "kept"))));

    result(mutator.mutate(new Put(row(0, 0)).addColumn(FAMILY, COLUMN, large)));
    assertThatThrownBy(() -> result(mutator.mutate(toMissingFamily(row(0, 1)))))
        .rootCause()
        .isInstanceOf(NoSuchColumnFamilyException.class);
    mutator.close();
    assertThatThrownBy(() -> result(mutator.mutate(put(row(0, 2), "v"))))
        .hasCauseInstanceOf(IOException.class);
    assertThat(waiting).noneMatch(Future::isDone);
    outage.close();

    result(waiting.get(1));
    assertThat(stored(table, row(1, 0))).isEqualTo("kept");
    assertThat(connect().getTable(table.name()).get(new Get(row(0, 0))).value()).isEqualTo(large);
  }

  /** A callback runs on the thread that decoded its value, or that gave up its retries. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCallbackThatWaitsForRoomLeavesTheMutatorItsThreads(boolean callFails) throws Exception {
    SplitTable table = createTable(2);
    byte[] large = SampleData.random(11 << 20, 3);
    AsyncConnection connection = connectAsync("hbase.hconnection.threads.max", "1", BACKLOG, "1k");
    AsyncBufferedMutator mutator = connection.getBufferedMutator(table.name());
    AsyncTableBuilder<?> builder = connection.getTableBuilder(table.name());
    result(builder.build().put(new Put(row(1, 0)).addColumn(FAMILY, COLUMN, large)));
    if (callFails) {
      closeLater(table.takeAway(1));
      builder.setMaxRetries(2);
    }

    CompletableFuture<Void> written =
        builder
            .build()
            .get(new Get(row(1, 0)))
            .handle((row, failure) -> new Put(row(0, 0)).addColumn(FAMILY, COLUMN, large))
            .thenCompose(put -> CompletableFuture.allOf(mutator.mutate(put), mutator.mutate(put)));

    result(written);
  }

  @Test
  void anAsynchronousMutateLeavesAnInterruptToItsCaller() throws Exception {
    SplitTable table = createTable(2);
    AsyncBufferedMutator mutator = connectAsync(BACKLOG, "1k").getBufferedMutator(table.name());
    closeLater(table.takeAway(1));
    mutator.mutate(put(row(1, 0), "v".repeat(2 << 10)));

    Thread.currentThread().interrupt();
    CompletableFuture<Void> refused = mutator.mutate(put(row(1, 1), "v"));

    assertThat(Thread.interrupted()).isTrue();
    assertThatThrownBy(refused::join).hasCauseInstanceOf(InterruptedIOException.class);
  }

  @Test
  void withHBaseDownCloseReportsTheUnsentRowsAndTheJvmExits() throws Exception {
    Process child;
    BufferedReader output;
    try (EmbeddedHBase hbase = EmbeddedHBase.start();
        Connection connection = ConnectionFactory.createConnection(hbase.configuration())) {
      String table = ScratchTable.create(connection).name().toString();
      child =
          ChildJvm.of(
                  List.of("-Xmx256m"),
                  StrandedWriter.class,
                  Integer.toString(hbase.zooKeeperPort()),
                  table)
              .redirectError(ProcessBuilder.Redirect.DISCARD)
              .start();
      closeLater(child::destroyForcibly);
      output = child.inputReader(UTF_8);
      assertThat(output.readLine()).isEqualTo("connected");
    }
    child.getOutputStream().close();

    assertThat(output.readLine()).isEqualTo("unsent 100");
    // The stock client would still be retrying two minutes from now.
    assertThat(child.waitFor(45, SECONDS)).isTrue();
    assertThat(child.exitValue()).isZero();
  }
}
