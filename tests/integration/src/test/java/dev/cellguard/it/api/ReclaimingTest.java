package dev.cellguard.it.api;

import static dev.cellguard.it.api.SmallTable.F;
import static dev.cellguard.it.api.SmallTable.Q;
import static dev.cellguard.it.api.SmallTable.ROW;
import static dev.cellguard.it.api.SmallTable.chunked;
import static dev.cellguard.it.api.SmallTable.put;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cellguard.errors.CorruptValueException;
import java.io.IOException;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.KeepDeletedCells;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReclaimingTest {
  private static final int VALUE_BYTES = chunked(0).length;

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void aRowThatIsOverwrittenStaysBounded(int versions) throws Exception {
    try (SmallTable table = new SmallTable(family -> family.setMaxVersions(versions))) {
      Table guarded = table.guarded();
      for (int write = 1; write <= 500; write++) {
        guarded.put(put(chunked(write)));
        if (write % 25 == 0) {
          // HBase keeps a superseded version until it flushes, and chunks follow HBase.
          table.flush();
        }
        if (write % 100 == 0) {
          table.flushAndCompact();
          guarded.put(put(chunked(-write)));
          awaitAtMost(table, (versions + 2L) * VALUE_BYTES);
        }
      }
      table.flushAndCompact();
      guarded.put(put(chunked(501)));
      table.closeClients();

      // The last write has pushed a version out of sight, but HBase still holds it.
      assertThat(writesWithChunks(table)).hasSize(versions + 1);
      Result retained = table.guarded().get(new Get(ROW).readAllVersions());
      assertThat(retained.size()).isEqualTo(versions);
      assertThat(retained.value()).isEqualTo(chunked(501));
    }
  }

  @Test
  void aColumnDeleteLeavesNothingToAStockRead() throws Exception {
    try (SmallTable table = new SmallTable(family -> family.setMaxVersions(3))) {
      Table guarded = table.guarded();
      guarded.put(put(chunked(1)));
      table.flush();
      guarded.put(put(chunked(2)));
      guarded.delete(new Delete(ROW).addColumns(F, Q));
      table.closeClients();

      assertThat(table.storedCells()).isEmpty();
    }
  }

  @Test
  void soDoesOneByAnAsyncClientThatNeverSawTheValue() throws Exception {
    try (SmallTable table = new SmallTable()) {
      table.guarded().put(put(chunked(1)));
      table.connectAsync().getTable(table.name()).delete(new Delete(ROW).addColumns(F, Q)).get();
      table.closeClients();

      assertThat(table.storedCells()).isEmpty();
    }
  }

  @Test
  void anOlderVersionThatADeleteUncoversIsWhole() throws Exception {
    try (SmallTable table = new SmallTable()) {
      Table guarded = table.guarded();
      guarded.put(new Put(ROW).addColumn(F, Q, 1, chunked(1)));
      guarded.put(new Put(ROW).addColumn(F, Q, 2, chunked(2)));
      table.closeClients();
      table.guarded().delete(new Delete(ROW).addColumn(F, Q, 2));
      table.closeClients();
      table.flushAndCompact();

      assertThat(table.guarded().get(new Get(ROW)).value()).isEqualTo(chunked(1));
      assertThat(writesWithChunks(table)).hasSize(1);
    }
  }

  @Test
  void aValueBehindAnOldTombstoneComesBackWhole() throws Exception {
    try (SmallTable table = new SmallTable()) {
      Table guarded = table.guarded();
      guarded.delete(new Delete(ROW).addColumns(F, Q, 10));
      table.flush();
      guarded.put(new Put(ROW).addColumn(F, Q, 5, chunked(1)));
      table.closeClients();
      table.compact();

      assertThat(table.guarded().get(new Get(ROW)).value()).isEqualTo(chunked(1));
    }
  }

  @Test
  void keptDeletedCellsStayReadableInThePast() throws Exception {
    try (SmallTable table =
        new SmallTable(family -> family.setKeepDeletedCells(KeepDeletedCells.TRUE))) {
      Table guarded = table.guarded();
      guarded.put(new Put(ROW).addColumn(F, Q, 1, chunked(1)));
      guarded.put(new Put(ROW).addColumn(F, Q, 2, chunked(2)));
      table.flushAndCompact();
      guarded.delete(new Delete(ROW).addColumns(F, Q, 3));
      table.closeClients();

      Result past = table.guarded().get(new Get(ROW).setTimeRange(0, 3));
      assertThat(past.value()).isEqualTo(chunked(2));
      assertThat(writesWithChunks(table)).hasSize(1);
    }
  }

  @Test
  void aReplacedVersionThatHbaseShowsAgainIsAnErrorAndNeverAWrongValue() throws Exception {
    try (SmallTable table = new SmallTable()) {
      table.guarded().put(new Put(ROW).addColumn(F, Q, 1, chunked(1)));
      table.flush();
      table.guarded().put(new Put(ROW).addColumn(F, Q, 1, chunked(2)));
      table.closeClients();
      Table guarded = table.guarded();
      guarded.put(new Put(ROW).addColumn(F, Q, 2, Q));
      // This drops the replacement as a surplus version, but not what it hid in the older file.
      table.flush();

      Get past = new Get(ROW).setTimestamp(1);
      assertThat(guarded.get(new Get(ROW)).value()).isEqualTo(Q);
      assertThatThrownBy(() -> guarded.get(past)).isInstanceOf(CorruptValueException.class);
      table.compact();
      assertThat(guarded.get(past).isEmpty()).isTrue();
    }
  }

  @Test
  void soIsADeletedVersionWhoseMarkerAFlushHasDropped() throws Exception {
    try (SmallTable table = new SmallTable()) {
      table.guarded().put(new Put(ROW).addColumn(F, Q, 1, chunked(1)));
      table.flush();
      table.guarded().delete(new Delete(ROW).addColumns(F, Q, 2));
      table.closeClients();
      Table guarded = table.guarded();
      guarded.put(new Put(ROW).addColumn(F, Q, 3, F).addColumn(F, Q, 4, Q));
      table.flush();

      Get past = new Get(ROW).setTimestamp(1);
      assertThat(guarded.get(new Get(ROW)).value()).isEqualTo(Q);
      assertThatThrownBy(() -> guarded.get(past))
          .isInstanceOf(CorruptValueException.class)
          .hasMessageContaining("deleted or overwritten");
      table.compact();
      assertThat(guarded.get(past).isEmpty()).isTrue();
    }
  }

  /** A chunk's qualifier is 32 marking bytes, 16 that name its write, and its index. */
  private static Set<String> writesWithChunks(SmallTable table) throws IOException {
    return table.storedCells().stream()
        .filter(cell -> cell.getQualifierLength() > 48 && cell.getValueLength() > 0)
        .map(cell -> Bytes.toHex(CellUtil.cloneQualifier(cell), 32, 16))
        .collect(Collectors.toSet());
  }

  private static void awaitAtMost(SmallTable table, long bytes) throws Exception {
    for (int tries = 0; tries < 300 && table.storedBytes() > bytes; tries++) {
      Thread.sleep(100);
    }
    assertThat(table.storedBytes()).isLessThanOrEqualTo(bytes);
  }
}
