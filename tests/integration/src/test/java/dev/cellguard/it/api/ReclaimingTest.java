package dev.cellguard.it.api;

import static dev.cellguard.it.api.SmallTable.F;
import static dev.cellguard.it.api.SmallTable.Q;
import static dev.cellguard.it.api.SmallTable.ROW;
import static dev.cellguard.it.api.SmallTable.chunked;
import static dev.cellguard.it.api.SmallTable.inline;
import static dev.cellguard.it.api.SmallTable.put;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cellguard.Cellguard;
import dev.cellguard.GuardedConnection;
import dev.cellguard.ValueCodec;
import dev.cellguard.ValueStream;
import dev.cellguard.internal.backend.RawGet;
import dev.cellguard.testing.SampleData;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.KeepDeletedCells;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.security.User;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Chunks go when their value is dead, and only then. */
class ReclaimingTest {
  @ParameterizedTest
  @CsvSource({"1, false", "3, false", "1, true"})
  void aRowThatIsOverwrittenKeepsOnlyItsVersionsWithNoFlush(int versions, boolean oneTimestamp)
      throws Exception {
    try (SmallTable table = new SmallTable(family -> family.setMaxVersions(versions))) {
      table.swept(
          guarded -> {
            for (int write = 1; write <= 300; write++) {
              guarded.put(at(oneTimestamp ? 1 : write, chunked(write)));
            }
          });

      assertThat(table.writesWithChunks()).hasSize(versions);
      Result retained = table.guarded().get(new Get(ROW).readAllVersions());
      assertThat(retained.size()).isEqualTo(versions);
      assertThat(retained.value()).isEqualTo(chunked(300));
    }
  }

  @Test
  void receiptsGoOnceHBaseHasDroppedTheirEnvelopes() throws Exception {
    try (SmallTable table = new SmallTable()) {
      for (int write = 1; write <= 5; write++) {
        Put put = at(write, chunked(write));
        table.swept(guarded -> guarded.put(put));
      }
      table.flushAndCompact();
      table.swept(guarded -> guarded.put(at(6, inline(6))));
      table.flushAndCompact();
      table.swept(guarded -> guarded.put(at(7, inline(7))));

      assertThat(table.storedCells()).hasSize(1);
    }
  }

  @Test
  void aColumnDeleteByAClientThatNeverSawTheValuesTakesThemAll() throws Exception {
    try (SmallTable table = new SmallTable(family -> family.setMaxVersions(3))) {
      table.swept(guarded -> guarded.put(put(chunked(1))));
      table.flush();
      table.swept(guarded -> guarded.put(put(chunked(2))));
      table.connectAsync().getTable(table.name()).delete(new Delete(ROW).addColumns(F, Q)).get();
      table.closeClients();

      assertThat(table.writesWithChunks()).isEmpty();
    }
  }

  @Test
  void keptDeletedCellsStayReadableInThePast() throws Exception {
    try (SmallTable table =
        new SmallTable(family -> family.setKeepDeletedCells(KeepDeletedCells.TRUE))) {
      table.swept(guarded -> guarded.put(List.of(at(1, chunked(1)), at(2, chunked(2)))));
      table.flushAndCompact();
      table.swept(guarded -> guarded.delete(new Delete(ROW).addColumns(F, Q, 9)));
      table.flushAndCompact();

      Get past = new Get(ROW).setTimeRange(0, 9);
      assertThat(table.guarded().get(past).value()).isEqualTo(chunked(2));
      try (ValueCodec codec = ValueCodec.create(table.settings(), table.name())) {
        assertThat(codec.decode(table.stock().get(past)).value()).isEqualTo(chunked(2));
      }
      Result raw = table.stock().get(RawGet.of(new Get(ROW)));
      assertThat(raw.listCells().stream().mapToInt(Cell::getValueLength).sum())
          .isLessThan(chunked(2).length + 2000);
    }
  }

  @Test
  void aColumnThatTheSweeperCannotSeeKeepsItsValueEvenIfItWritesThere() throws Exception {
    try (SmallTable table = new SmallTable(family -> family.setMaxVersions(2))) {
      table.observeWith(HiddenColumn.class);
      table.swept(
          owner -> owner.put(at(1, chunked(1)).addColumn(F, HiddenColumn.COLUMN, 1, chunked(2))));
      Configuration conf = new Configuration(table.settings());
      conf.set("hbase.client.connection.impl", GuardedConnection.class.getName());
      User user = User.createUserForTesting(conf, HiddenColumn.USER, new String[0]);
      try (Connection connection = ConnectionFactory.createConnection(conf, user)) {
        Table clerk = connection.getTable(table.name());
        clerk.delete(new Delete(ROW).addColumns(F, Q));
        clerk.put(new Put(ROW).addColumn(F, HiddenColumn.COLUMN, 2, chunked(3)));
      }

      assertThat(table.guarded().get(new Get(ROW).readAllVersions()).listCells())
          .map(CellUtil::cloneValue)
          .containsExactly(chunked(3), chunked(2));
      assertThat(table.writesWithChunks()).hasSize(2);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void aValueThatComesBackBetweenTheSweepsReadAndItsWriteIsSpared(int versions) throws Exception {
    try (SmallTable table = new SmallTable(family -> family.setMaxVersions(versions))) {
      table.observeWith(Interloper.class);
      table.swept(guarded -> guarded.put(at(1, chunked(1))));
      for (int version = 2; version <= versions; version++) {
        table.stock().put(at(version, Q));
      }
      table.swept(
          guarded -> guarded.put(at(9, inline(9)).setAttribute(Interloper.UNDONE_BEFORE_SWEEP, Q)));

      List<Cell> left = table.guarded().get(new Get(ROW).readAllVersions()).listCells();
      assertThat(left).hasSize(versions);
      assertThat(CellUtil.cloneValue(left.get(versions - 1))).isEqualTo(chunked(1));
    }
  }

  @Test
  void aWriteThatArrivesAgainOverItsReplacementIsWhole() throws Exception {
    try (SmallTable table = new SmallTable()) {
      table.swept(guarded -> guarded.put(at(1, chunked(1))));
      Put asReplicated = new Put(ROW);
      for (Cell cell : table.storedCells()) {
        asReplicated.add(cell);
      }
      table.swept(guarded -> guarded.put(at(1, chunked(2))));
      assertThat(table.writesWithChunks()).hasSize(1);

      table.stock().put(asReplicated);

      assertThat(table.guarded().get(new Get(ROW)).value()).isEqualTo(chunked(1));
    }
  }

  @Test
  void aWriteThatArrivesAgainBehindItsMarkersIsNoDamageAfterACompaction() throws Exception {
    try (SmallTable table = new SmallTable()) {
      table.swept(guarded -> guarded.put(at(1, chunked(1))));
      Put asReplicated = new Put(ROW);
      for (Cell cell : table.storedCells()) {
        asReplicated.add(cell);
      }
      table.stock().put(at(2, Q));
      table.flush();
      for (int sweep = 0; sweep < 2; sweep++) {
        table.swept(guarded -> guarded.delete(new Delete(ROW).addColumn(F, Q, 2)));
      }

      table.stock().put(asReplicated);
      table.flushAndCompact();

      assertThat(table.guarded().get(new Get(ROW)).isEmpty()).isTrue();
    }
  }

  @Test
  void aRowThatIsNeverCompactedKeepsOnlySoManyReceipts() throws Exception {
    try (SmallTable table = new SmallTable()) {
      byte[] value = Arrays.copyOf(chunked(1), SmallTable.LIMIT_BYTES);
      for (int round = 0; round < 3; round++) {
        List<Put> puts =
            LongStream.range(600L * round, 600L * round + 600).mapToObj(i -> at(i, value)).toList();
        table.swept(guarded -> guarded.put(puts));
        table.flush();
      }
      table.swept(guarded -> guarded.put(at(5000, inline(1))));

      assertThat(table.storedCells()).hasSizeBetween(1000, 1010);
    }
  }

  @Test
  void aStreamFinishesAValueThatIsReplacedAndReclaimedUnderIt() throws Exception {
    byte[] value = SampleData.random(13 << 20, 1);
    try (SmallTable table = new SmallTable()) {
      table.liftLimit();
      table.settings().set("cellguard.threshold", "1m");
      table.swept(guarded -> guarded.put(put(value)));
      try (ValueStream stream =
          Cellguard.streams(table.connect(), table.name())
              .open(new Get(ROW).addColumn(F, Q))
              .orElseThrow()) {
        table.swept(guarded -> guarded.put(put(new byte[2 << 20])));
        assertThat(table.writesWithChunks()).isEmpty();

        assertThat(Arrays.mismatch(stream.readAllBytes(), value)).isEqualTo(-1);
      }
    }
  }

  static Put at(long timestamp, byte[] value) {
    return new Put(ROW).addColumn(F, Q, timestamp, value);
  }
}
