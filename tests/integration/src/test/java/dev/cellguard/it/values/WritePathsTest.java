package dev.cellguard.it.values;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cellguard.Cellguard;
import dev.cellguard.StoredForm;
import dev.cellguard.testing.EmbeddedHBase;
import dev.cellguard.testing.SampleData;
import dev.cellguard.testing.ScratchTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Durability;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.RowMutations;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Every call that carries a Put stores both placements, and learns a limit it was not told of. */
class WritePathsTest extends TableFixture {
  private static final int SERVER_LIMIT = 64 << 10;
  private static ScratchTable limited;

  private interface Writer {
    void write(Connection connection, Put put) throws Exception;
  }

  @SuppressWarnings({"deprecation", "ImmutableEnumChecker"})
  enum WritePath {
    PUT((c, put) -> table(c).put(put)),
    LIST((c, put) -> table(c).put(List.of(put("before", new byte[1]), put, put("z", new byte[1])))),
    BATCH((c, put) -> table(c).batch(List.of(get("before"), put), new Object[2])),
    CALLBACK((c, put) -> table(c).batchCallback(List.of(put), new Object[1], (g, r, x) -> {})),
    MUTATE_ROW((c, put) -> table(c).mutateRow(RowMutations.of(List.of(put)))),
    CONDITIONAL((c, put) -> table(c).checkAndMutate(ifAbsent(put).build(put))),
    CONDITIONAL_ROW(
        (c, put) -> table(c).checkAndMutate(ifAbsent(put).build(RowMutations.of(List.of(put))))),
    CONDITIONAL_LIST(
        (c, put) -> table(c).checkAndMutate(Collections.nCopies(2, ifAbsent(put).build(put)))),
    CHECK_AND_PUT((c, put) -> table(c).checkAndPut(put.getRow(), FAMILY, COLUMN, null, put)),
    OLD_BUILDER(
        (c, put) -> table(c).checkAndMutate(put.getRow(), FAMILY).ifNotExists().thenPut(put)),
    BUILT_TABLE(
        (c, put) -> c.getTableBuilder(limited.name(), null).setRpcTimeout(60_000).build().put(put)),
    MUTATOR((c, put) -> mutate(c.getBufferedMutator(limited.name()), put)),
    WRAPPED_MUTATOR(
        (c, put) ->
            mutate(Cellguard.wrap(stockConnection.getBufferedMutator(limited.name())), put)),
    WRAPPED_TABLE(
        (c, put) -> {
          try (Table table = Cellguard.wrap(table(stockConnection))) {
            table.put(put);
          }
        }),
    WRAPPED_CONNECTION(
        (c, put) -> {
          Configuration conf = EmbeddedHBase.shared().configuration();
          try (Connection wrapped = Cellguard.wrap(ConnectionFactory.createConnection(conf))) {
            table(wrapped).put(put);
          }
        });

    final Writer writer;

    WritePath(Writer writer) {
      this.writer = writer;
    }
  }

  @BeforeAll
  static void createLimitedTable() throws IOException {
    limited = tableWithServerLimit(SERVER_LIMIT);
  }

  @AfterAll
  static void dropLimitedTable() throws IOException {
    limited.close();
  }

  @ParameterizedTest
  @EnumSource
  void storesBothPlacements(WritePath path) throws Exception {
    Map<StoredForm.Placement, byte[]> values =
        Map.of(
            StoredForm.Placement.INLINE, SampleData.logs(2 * SERVER_LIMIT, 1),
            StoredForm.Placement.CHUNKS, SampleData.random(5 * SERVER_LIMIT, 2));
    for (Map.Entry<StoredForm.Placement, byte[]> value : values.entrySet()) {
      String row = path + "-" + value.getKey();
      Put put = put(row, value.getValue());
      try (Connection connection = connect()) {
        path.writer.write(connection, put);
        assertHolds(table(connection).get(get(row)), value.getValue());
      }
      assertThat(placement(limited.name(), row)).isEqualTo(value.getKey());
      assertHolds(Result.create(put.get(FAMILY, COLUMN)), value.getValue());
    }
  }

  @Test
  void theNeighboursOfARefusedCellAreWrittenInOrder() throws IOException {
    byte[] large = SampleData.random(3 * SERVER_LIMIT, 3);
    try (Connection connection = connect()) {
      Table table = table(connection);
      table.put(List.of(put("a", new byte[] {1}), put("b", large), put("c", new byte[] {3})));

      assertHolds(table.get(get("a")), new byte[] {1});
      assertHolds(table.get(get("b")), large);
      assertHolds(table.get(get("c")), new byte[] {3});
    }
  }

  @Test
  void theLastOfTwoCellsForOneColumnWins() throws IOException {
    byte[] first = SampleData.random(3 * SERVER_LIMIT, 4);
    byte[] last = SampleData.random(2 * SERVER_LIMIT, 5);
    try (Connection connection = connect()) {
      table(connection).put(put("twice", first).addColumn(FAMILY, COLUMN, last));
      assertHolds(table(connection).get(get("twice")), last);
    }
  }

  @Test
  void aListLargerThanARequestIsSplit() throws IOException {
    byte[] value = SampleData.random(12 * MIB, 6);
    List<Put> puts = new ArrayList<>();
    for (int i = 0; i < 23; i++) {
      puts.add(put("list-" + i, value).setDurability(Durability.SKIP_WAL));
    }
    try (Connection connection = connect();
        Table table = connection.getTable(scratch.name())) {
      table.put(puts);
      for (Put put : puts) {
        assertHolds(table.get(new Get(put.getRow())), value);
      }
    }
  }

  @Test
  void aTableLeftOpenDoesNotKeepTheJvmAlive() throws IOException {
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    try (Connection connection = connect()) {
      table(connection).put(List.of(put("p", SampleData.random(2 * SERVER_LIMIT, 7))));
      table(connection).getScanner(new Scan()).next();
    }
    assertThat(Thread.getAllStackTraces().keySet())
        .filteredOn(thread -> !before.contains(thread))
        .allMatch(Thread::isDaemon);
  }

  private static Table table(Connection connection) throws IOException {
    return connection.getTable(limited.name());
  }

  private static CheckAndMutate.Builder ifAbsent(Put put) {
    return CheckAndMutate.newBuilder(put.getRow()).ifNotExists(FAMILY, COLUMN);
  }

  private static void mutate(BufferedMutator mutator, Put put) throws IOException {
    try (mutator) {
      mutator.mutate(put);
    }
  }
}
