package dev.cellguard.it.dropin;

import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cellguard.Cellguard;
import dev.cellguard.internal.monitor.RecentTables;
import dev.cellguard.testing.EmbeddedHBase;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import javax.management.ObjectName;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.CompoundConfiguration;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.Append;
import org.apache.hadoop.hbase.client.AsyncBufferedMutator;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.BufferedMutatorParams;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.ClusterConnection;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.HTable;
import org.apache.hadoop.hbase.client.Increment;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.RetriesExhaustedWithDetailsException;
import org.apache.hadoop.hbase.client.Row;
import org.apache.hadoop.hbase.client.RowMutations;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A guarded connection costs what a stock one does, and all that it hands out is guarded. */
class ConnectionTest extends Fixture {
  @Override
  EmbeddedHBase server() {
    return EmbeddedHBase.shared();
  }

  private void assertGuarded(Connection connection, String row) throws IOException {
    try (Table table = connection.getTable(name)) {
      assertThat(table.get(get(row)).value()).isEqualTo(LARGE);
    }
  }

  @Test
  void aHookInXmlSurvivesReloadsAndOpensOneZooKeeperSession() throws Exception {
    Relay zooKeeper = closeLater(new Relay(server().zooKeeperPort()));
    Table table =
        Hooks.reloading(guarded("hbase.zookeeper.property.clientPort=" + zooKeeper.port()))
            .getTable(name);
    Increment increment = new Increment(Q).addColumn(F, Q, 1);

    Hooks.reloading(table).batch(List.of(increment, put("r", LARGE)), new Object[2]);
    // An append to a large value reads its tags, which takes a second RPC client.
    Hooks.reloading(table).append(new Append(Bytes.toBytes("r")).addColumn(F, Q, Q));

    assertThat(Hooks.reloading(table).getScanner(F, Q).next(3))
        .extracting(Result::value)
        .containsExactly(Bytes.toBytes(1L), Bytes.add(LARGE, Q));
    assertThat(zooKeeper.connections()).isOne();
  }

  @Test
  void aConfigurationThatDelegatesKeepsItsSettings() throws Exception {
    Configuration conf =
        new CompoundConfiguration().add(Hooks.inXml(settings("hbase.rpc.write.timeout=43210")));
    Table table = connect(conf).getTable(name);

    table.put(put("r", LARGE));
    table.append(new Append(Bytes.toBytes("r")).addColumn(F, Q, Q));

    assertThat(table.getScanner(F, Q).next().value()).isEqualTo(Bytes.add(LARGE, Q));
    assertThat(requests()).extracting(Requests.Seen::timeoutMs).containsExactly(43_210);
  }

  @Test
  void whatAConnectionHandsOutLeadsBackToAGuardedOne() throws Exception {
    Connection connection = guarded();
    connection.getTable(name).put(put("r", LARGE));
    Admin admin = connection.getAdmin();

    assertThat(admin.getConnection()).isSameAs(connection);
    assertThat(admin.tableExists(name)).isTrue();
    assertGuarded(connect(admin.getConfiguration()), "r");
    assertGuarded(connect(connection.getTable(name).getConfiguration()), "r");
    assertGuarded(connect(connection.getTable(TableName.META_TABLE_NAME).getConfiguration()), "r");
    assertGuarded(connect(guardedAsync().getTable(name).getConfiguration()), "r");
    assertGuarded(closeLater(Cellguard.wrap(connect(settings()))).getAdmin().getConnection(), "r");
  }

  @Test
  @SuppressWarnings("deprecation") // Programs that cast to HTable call these.
  void aTableIsAnHTable() throws Exception {
    HTable table = (HTable) guarded().getTable(name);
    table.setWriteRpcTimeout(12_345);
    table.put(put("a", LARGE));
    table.batch(List.of(put("b", LARGE)), new Object[1], 23_456);
    Object[] read = new Object[1];
    table.processBatchCallback(List.of(get("b")), read, (region, row, result) -> {});

    assertThat(((Result) read[0]).value()).isEqualTo(LARGE);
    assertThat(table.getWriteRpcTimeout()).isEqualTo(12_345);
    assertThat(requests()).extracting(Requests.Seen::timeoutMs).containsExactly(12_345, 23_456);
    try (HTable wrapped = (HTable) Cellguard.wrap(stock.getTable(name))) {
      assertThat(wrapped.get(get("a")).value()).isEqualTo(LARGE);
      assertThat(Cellguard.wrap(wrapped)).isSameAs(wrapped);
    }
  }

  @Test
  void anAbortedConnectionLetsGoOfItsSpool(@TempDir Path spool) throws Exception {
    Connection aborted = guarded("cellguard.spool.dir=" + spool);
    aborted.getBufferedMutator(name).close();

    aborted.abort("The test asks for it", null);

    try (Connection next = guarded("cellguard.spool.dir=" + spool)) {
      next.getBufferedMutator(name).mutate(put("r", Q));
    }
    assertThat(aborted.isAborted()).isTrue();
    assertThat(requests()).hasSize(1);
  }

  @Test
  void aWrappedMutatorHidesNeitherOfTwoFailuresInAList(@TempDir Path directory) throws Exception {
    Path file = Files.createFile(directory.resolve("file"));
    Connection plain =
        connect(
            settings(
                "cellguard.external.root=" + file.resolve("root").toUri(),
                "cellguard.external.threshold=100k"));
    BufferedMutator mutator = Cellguard.wrap(plain.getBufferedMutator(name));
    Put unwritable = new Put(Q).addColumn(Bytes.toBytes("missing"), Q, Q);

    assertThatThrownBy(() -> mutator.mutate(List.of(unwritable, put("no root", LARGE))))
        .isInstanceOf(IOException.class)
        .isNotInstanceOf(RetriesExhaustedWithDetailsException.class);
    assertThatThrownBy(mutator::close)
        .isInstanceOfSatisfying(
            RetriesExhaustedWithDetailsException.class,
            report -> assertThat(report.getRow(0)).isSameAs(unwritable));
  }

  @Test
  void aClosedMutatorsPeriodicFlushKeepsNoThread() throws Exception {
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    long dayMs = DAYS.toMillis(1);
    try (Connection connection = guarded();
        AsyncConnection async = guardedAsync();
        BufferedMutator blocking = connection.getBufferedMutator(name);
        AsyncBufferedMutator mutator =
            async.getBufferedMutatorBuilder(name).setWriteBufferPeriodicFlush(1, DAYS).build()) {
      blocking.setWriteBufferPeriodicFlush(dayMs, dayMs);
      blocking.mutate(put("a", Q));
      mutator.mutate(put("b", Q));
    }

    assertThat(requests()).hasSize(2);
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      if (!before.contains(thread) && thread.getName().startsWith("cellguard-timer")) {
        thread.join(SECONDS.toMillis(30));
        assertThat(thread.isAlive()).isFalse();
      }
    }
  }

  @Test
  void theStockClientsMetricsCountEveryCall() throws Exception {
    Connection connection = guarded("hbase.client.metrics.enable=true");
    Table table = connection.getTable(name);
    for (int i = 0; i < 7; i++) {
      table.put(put("r", Q));
      table.incrementColumnValue(Q, F, Q, 1);
    }

    var counters = ((ClusterConnection) connection).getConnectionMetrics().getRpcCounters();
    assertThat(counters.get("rpcCount_ClientService_Mutate(Put)").getCount()).isEqualTo(7);
    assertThat(counters.get("rpcCount_ClientService_Mutate(Increment)").getCount()).isEqualTo(7);
  }

  @Test
  void anActionMayBeUsedAgainOnceItsCallHasReturned() throws Exception {
    AsyncConnection connection = guardedAsync();
    AsyncTable<?> table = connection.getTable(name);
    BufferedMutator mutator = guarded().getBufferedMutator(name);
    List<Put> puts = List.of(put("a", LARGE), put("b", LARGE), put("c", Q), put("d", LARGE));
    Get get = get("a");

    CompletableFuture<?> done =
        CompletableFuture.allOf(table.put(puts.get(0)), table.putAll(puts.subList(1, 3)));
    mutator.mutate(puts.get(3));
    puts.forEach(put -> put.getFamilyCellMap().get(F).set(0, new KeyValue(put.getRow(), F, Q, F)));
    done.get();
    mutator.close();
    CompletableFuture<Result> read = table.get(get);
    get.getFamilyMap().clear();
    get.setCheckExistenceOnly(true);

    assertThat(read.get().value()).isEqualTo(LARGE);
    assertThat(table.scanAll(new Scan().addColumn(F, Q)).get())
        .extracting(Result::value)
        .containsExactly(LARGE, LARGE, Q, LARGE);
  }

  @Test
  void tablesThatAreNoLongerUsedLeaveNothingBehind() throws Exception {
    Connection connection = guarded();
    ObjectName beans = new ObjectName("dev.cellguard:type=Table,namespace=daily,*");
    int days = RecentTables.LIMIT + 200;
    for (int day = 0; day < days; day++) {
      connection.getTable(TableName.valueOf("daily:opened" + day)).close();
    }
    assertThat(ManagementFactory.getPlatformMBeanServer().queryNames(beans, null)).isEmpty();

    for (int day = 0; day < days; day++) {
      connection.getTable(TableName.valueOf("daily:used" + day)).put(List.of());
    }
    assertThat(ManagementFactory.getPlatformMBeanServer().queryNames(beans, null))
        .hasSize(RecentTables.LIMIT)
        .anyMatch(bean -> bean.getKeyProperty("name").equals("used" + (days - 1)))
        .noneMatch(bean -> bean.getKeyProperty("name").equals("used0"));
  }

  @Test
  void largeValuesTravelBesideTheirMessageAndApartFromCounters() throws Exception {
    Table table = guarded().getTable(name);
    CheckAndMutate ifAbsent =
        CheckAndMutate.newBuilder(Bytes.toBytes("c")).ifNotExists(F, Q).build(put("c", LARGE));
    Increment increment = new Increment(Q).addColumn(F, Q, 1);

    table.put(put("a", LARGE));
    guardedAsync().getTable(name).put(put("b", LARGE)).get();
    assertThat(table.checkAndMutate(ifAbsent).isSuccess()).isTrue();
    table.batch(List.of(increment, put("d", LARGE), increment), new Object[3]);
    table.put(put("e", Q));
    table.batch(List.of(increment, put("f", Q)), new Object[2]);
    table.mutateRow(RowMutations.of(List.of(put("g", LARGE))));

    assertThat(requests())
        .extracting(seen -> seen.method() + " " + seen.actions())
        .containsExactly(
            "Multi 1", "Multi 1", "Multi 1", "Multi 1", "Mutate 1", "Multi 2", "Multi 1");
    assertThat(requests()).allMatch(seen -> seen.messageBytes() < 1_000);
    assertThat(table.incrementColumnValue(Q, F, Q, 0)).isEqualTo(3);
  }

  @Test
  void aCounterInOneStepWithALargeValueTravelsInTheMessageIfItReturnsCells() throws Exception {
    Table table = guarded().getTable(name);
    byte[] inline = Arrays.copyOf(Arrays.copyOf(LARGE, 6 << 20), LARGE.length);
    byte[] one = Bytes.toBytes(1L);
    Object[] listed = new Object[3];

    assertThat(table.mutateRow(counting("a", LARGE, true)).value()).isEqualTo(one);
    assertThat(guardedAsync().getTable(name).mutateRow(counting("b", inline, true)).get().value())
        .isEqualTo(one);
    table.batch(List.of(get("a"), counting("c", LARGE, true), counting("d", LARGE, false)), listed);
    table.put(put("e", LARGE));
    Result appended =
        table.append(new Append(Bytes.toBytes("e")).addColumn(F, Q, Q).addColumn(F, F, F));

    assertThat(((Result) listed[1]).value()).isEqualTo(one);
    assertThat(appended.getValue(F, F)).isEqualTo(F);
    assertThat(requests())
        .extracting(seen -> seen.messageBytes() > 1 << 20)
        .containsExactly(true, true, true, false, true);
    assertThat(table.getScanner(F, Q).next(9))
        .extracting(Result::value)
        .containsExactly(LARGE, inline, LARGE, LARGE, Bytes.add(LARGE, Q));
  }

  @Test
  void aBatchWithACounterStaysBelowTheSizeThatCrashesAServer() throws Exception {
    byte[] value = new byte[300 << 10];
    Increment increment = new Increment(Q).addColumn(F, Q, 1);
    List<Row> actions = List.of(increment, put("a", value), put("b", value), put("c", value));

    guarded().getTable(name).batch(actions, new Object[actions.size()]);

    assertThat(requests()).extracting(Requests.Seen::actions).containsExactly(2, 2, 2);
  }

  @Test
  void anAppendThatAloneWouldCrashAServerLeavesItsBatch() throws Exception {
    byte[] value = Arrays.copyOf(LARGE, 2 << 20);
    Object[] results = new Object[2];

    guarded().getTable(name).batch(List.of(put("a", Q), appending("b", value)), results);
    Object alone =
        guardedAsync().getTable(name).batchAll(List.of(appending("c", value))).get().get(0);
    try (BufferedMutator mutator = guarded().getBufferedMutator(name)) {
      mutator.mutate(appending("d", value));
    }

    assertThat(List.of((Result) results[1], (Result) alone))
        .extracting(result -> result.getValue(F, Q))
        .containsExactly(value, value);
    assertThat(requests())
        .extracting(seen -> seen.method() + " " + (seen.messageBytes() > value.length))
        .containsExactly("Multi false", "Mutate true", "Mutate true", "Mutate true");
  }

  private static Append appending(String row, byte[] value) {
    return new Append(Bytes.toBytes(row))
        .addColumn(F, Q, value)
        .setAttribute(Requests.DESCRIBED, Q);
  }

  private static RowMutations counting(String row, byte[] value, boolean returnsCells)
      throws IOException {
    Increment increment = new Increment(Bytes.toBytes(row)).addColumn(F, F, 1);
    return RowMutations.of(List.of(put(row, value), increment.setReturnResults(returnsCells)));
  }

  @Test
  void theOptionsOfEachBuilderReachTheServer() throws Exception {
    Connection connection = guarded();
    AsyncConnection async = guardedAsync();

    try (Table table =
            connection
                .getTableBuilder(name, null)
                .setWriteRpcTimeout(11_000)
                .setRequestAttribute(Requests.LABEL, Bytes.toBytes("a"))
                .build();
        BufferedMutator mutator =
            connection.getBufferedMutator(
                new BufferedMutatorParams(name)
                    .rpcTimeout(12_000)
                    .setRequestAttribute(Requests.LABEL, Bytes.toBytes("b")))) {
      table.put(put("a", LARGE));
      mutator.mutate(put("b", Q));
    }
    async
        .getTableBuilder(name, threads)
        .setWriteRpcTimeout(13, SECONDS)
        .setRequestAttribute(Requests.LABEL, Bytes.toBytes("c"))
        .build()
        .put(put("c", Q))
        .get();
    async
        .getBufferedMutatorBuilder(name)
        .setRpcTimeout(14, SECONDS)
        .setRequestAttributes(Map.of(Requests.LABEL, Bytes.toBytes("d")))
        .setMaxMutations(1)
        .build()
        .mutate(put("d", Q))
        .get();
    AsyncTable<?> timed =
        async
            .getTableBuilder(name)
            .setWriteRpcTimeout(15, SECONDS)
            .setRpcTimeout(16, SECONDS)
            .build();
    timed.put(put("e", LARGE)).get();
    timed.putAll(List.of(put("f", Q))).get();
    timed.batchAll(List.of(put("g", Q))).get();

    assertThat(requests())
        .extracting(seen -> seen.label() + " " + seen.timeoutMs())
        .containsExactly(
            "a 11000", "b 12000", "c 13000", "d 14000", "null 15000", "null 15000", "null 16000");
  }

  @Test
  void aMutatorsThreadsStayWithinTheConnectionsLimit() throws Exception {
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    Connection connection = guarded("hbase.hconnection.threads.max=1");
    List<BufferedMutator> mutators = new ArrayList<>();
    for (int i = 0; i < 40; i++) {
      mutators.add(
          connection.getBufferedMutator(new BufferedMutatorParams(name).writeBufferSize(1)));
    }

    for (int i = 0; i < 400; i++) {
      mutators.get(i % 40).mutate(put("r" + i, Q));
    }
    for (BufferedMutator mutator : mutators) {
      mutator.close();
    }

    assertThat(requests()).hasSize(400);
    // One each to send, to look up and to time. A thread that is just going idle may be doubled.
    assertThat(Thread.getAllStackTraces().keySet())
        .filteredOn(thread -> !before.contains(thread) && thread.getName().startsWith("cellguard-"))
        .hasSizeBetween(1, 8);
  }
}
