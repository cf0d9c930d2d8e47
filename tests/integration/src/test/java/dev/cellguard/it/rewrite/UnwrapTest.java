package dev.cellguard.it.rewrite;

import static dev.cellguard.it.rewrite.Rig.BODY;
import static dev.cellguard.it.rewrite.Rig.F;
import static dev.cellguard.it.rewrite.Rig.G;
import static dev.cellguard.it.rewrite.Rig.ROW;
import static dev.cellguard.it.rewrite.Rig.USUAL;
import static dev.cellguard.it.rewrite.Rig.byHand;
import static dev.cellguard.it.rewrite.Rig.cell;
import static dev.cellguard.it.rewrite.Rig.cells;
import static dev.cellguard.it.rewrite.Rig.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cellguard.Cellguard;
import dev.cellguard.errors.RefusedException;
import dev.cellguard.jobs.rewrite.Totals;
import dev.cellguard.jobs.rewrite.Totals.Count;
import dev.cellguard.testing.SampleData;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.KeepDeletedCells;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.Append;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UnwrapTest {
  private static final byte[] TAIL = {'!'};

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aStockClientThenSeesExactlyWhatAGuardedOneSaw(boolean mob, @TempDir Path root)
      throws IOException {
    Map<String, String> external =
        Map.of("cellguard.external.root", "" + root.toUri(), "cellguard.external.threshold", "15k");
    try (Rig rig =
        new Rig(f -> f.setMaxVersions(5).setMobEnabled(mob).setMobThreshold(50), external)) {
      wrap(rig, 1, new byte[10_000]);
      wrap(rig, 2, SampleData.random(20_000, 2));
      wrap(rig, 3, value(3));
      rig.stock.append(new Append(ROW).addColumn(F, BODY, TAIL));
      rig.scratch.flush();
      assertThat(rig.stock.get(new Get(ROW).addColumn(F, BODY).readAllVersions()).listCells())
          .extracting(cell -> Cellguard.inspect(cell).placement().name())
          .containsExactly("CHUNKS", "CHUNKS", "EXTERNAL", "INLINE");
      List<String> values = cells(rig.guarded);
      List<String> stored = cells(rig.stock);

      assertThat(rig.unwrap(false).get(Count.VALUES)).isEqualTo(4);
      assertThat(cells(rig.stock)).isEqualTo(stored);

      Totals totals = rig.unwrap(true);
      assertThat(totals.get(Count.VALUE_BYTES)).isEqualTo(50_001);
      assertThat(totals.get(Count.ROWS_WITH_CHUNKS)).isZero();
      assertThat(cells(rig.stock)).isEqualTo(values);
      rig.scratch.flush();
      assertThat(cells(rig.stock)).isEqualTo(values);
      assertThat(rig.unwrap(true).get(Count.VALUES)).isZero();
    }
  }

  @Test
  void noStoreFileKeepsAnEnvelopeOnceItHasSucceeded() throws IOException {
    try (Rig rig = new Rig(f -> f)) {
      rig.guarded.put(
          new Put(ROW).addColumn(F, BODY, new byte[10_000]).addColumn(G, BODY, value(1)));
      rig.guarded.put(new Put(TAIL).addColumn(G, BODY, value(2)));
      rig.scratch.flush();
      rig.stock.delete(new Delete(TAIL));
      List<String> wrapped = rig.storeFiles(G);

      assertThat(rig.unwrap(true).get(Count.ROWS_WITH_CHUNKS)).isZero();

      // With one file there is no order that a bulk load could forget.
      assertThat(rig.storeFiles(F)).hasSize(1);
      assertThat(rig.storeFiles(G)).doesNotContainAnyElementsOf(wrapped);
      assertThat(rig.storedEnvelopes()).isZero();
      assertThat(rig.stock.get(new Get(ROW)).getValue(G, BODY)).isEqualTo(value(1));
    }
  }

  @Test
  void aTableThatDoesNotCompactIsNoSuccess() throws IOException {
    try (Rig rig = new Rig(f -> f);
        Admin admin = rig.admin()) {
      rig.guarded.put(new Put(ROW).addColumn(F, BODY, new byte[10_000]));
      rig.scratch.flush();
      TableDescriptor usual = rig.stock.getDescriptor();
      admin.modifyTable(
          TableDescriptorBuilder.newBuilder(usual).setCompactionEnabled(false).build());
      for (int run = 0; run < 2; run++) {
        assertThatThrownBy(() -> rig.unwrap(true))
            .isInstanceOf(RefusedException.class)
            .hasMessageContaining("COMPACTION_ENABLED");
      }

      admin.modifyTable(usual);
      assertThat(rig.unwrap(true).get(Count.VALUES)).isZero();
      assertThat(rig.storeFiles(F)).hasSize(1);
    }
  }

  @Test
  void aTtlSurvivesTheWayInAndOut() throws IOException {
    try (Rig rig = new Rig(f -> f)) {
      rig.stock.put(byHand(ROW, System.currentTimeMillis(), value(1)).setTTL(3_600_000));
      byte[] ttl = Rig.tags(rig.stock.get(new Get(ROW)).rawCells()[0]);
      assertThat(ttl).isNotEmpty();
      rig.migrate(USUAL, true);
      assertTags(rig, ttl);
      rig.unwrap(true);
      assertTags(rig, ttl);
      rig.migrate(null, true);
      assertTags(rig, ttl);
      assertThat(rig.guarded.get(new Get(ROW)).value()).isEqualTo(value(1));
    }
  }

  @Test
  void surplusExpiredAndDeletedVersionsAreUnwrappedAndStayAsHiddenAsTheyWere() throws IOException {
    try (Rig rig = new Rig(f -> f.setTimeToLive(60).setMinVersions(1).setMaxVersions(1))) {
      wrap(rig, 1, value(1));
      wrap(rig, 2, value(2));
      rig.unwrap(true);
      assertThat(cells(rig.stock)).containsExactly(cell("f:body", 2, value(2)));
      assertThat(rig.storedEnvelopes()).isZero();
    }
    try (Rig rig = new Rig(f -> f.setKeepDeletedCells(KeepDeletedCells.TRUE))) {
      wrap(rig, 1, value(1));
      rig.stock.delete(new Delete(ROW).addColumns(F, BODY, 9));
      rig.unwrap(true);
      assertThat(cells(rig.stock)).isEmpty();
      assertThat(rig.stock.get(new Get(ROW).setTimeRange(0, 5)).getValue(F, BODY))
          .isEqualTo(value(1));
    }
  }

  @Test
  void noWriteOrDeleteBetweenTheReadAndTheCommitIsUndone() throws IOException {
    race(t -> t.put(new Put(ROW).addColumn(F, BODY, 5, TAIL)), cell("f:body", 5, TAIL));
    race(t -> t.put(new Put(ROW).addColumn(F, BODY, 6, TAIL)), cell("f:body", 6, TAIL));
    race(t -> t.delete(new Delete(ROW)));
  }

  @Test
  void aSweepThatOvertakesTheLastCleaningLeavesNoReceipt() throws IOException {
    try (Rig rig = new Rig(f -> f)) {
      // No guarded write, so that the only other sweep is the one below.
      rig.stock.put(rig.encode(new Put(ROW).addColumn(F, BODY, 5, value(1))));
      Rig.Act beforeClearing = table -> rig.sweep(ROW);
      Rig.Act beforeSweeping = table -> rig.beforeNextCommit(beforeClearing);
      rig.beforeNextCommit(
          table -> {
            table.put(new Put(ROW).addColumn(F, BODY, 6, TAIL));
            rig.beforeNextCommit(beforeSweeping);
          });

      Totals totals = rig.unwrap(true);

      assertThat(rig.committed()).isTrue();
      assertThat(cells(rig.stock)).containsExactly(cell("f:body", 6, TAIL));
      assertThat(totals.get(Count.ROWS_WITH_CHUNKS)).isZero();
    }
  }

  /** From HBase 3.0.0 on, a raw scan shows the expired cell and not the live one. */
  @Test
  void aLiveVersionUnderAnExpiredCellIsUnwrapped() throws IOException {
    try (Rig rig = new Rig(f -> f)) {
      wrap(rig, 1, new byte[10_000]);
      rig.stock.put(new Put(ROW).addColumn(F, BODY, 1, TAIL).setTTL(1));

      rig.unwrap(true);

      assertThat(cells(rig.stock)).containsExactly(cell("f:body", 1, new byte[10_000]));
    }
  }

  @Test
  void aReturnedVersionGoesButNotWhatWasAppendedToIt() throws IOException {
    try (Rig rig = new Rig(f -> f)) {
      for (byte[] column : List.of(BODY, TAIL)) {
        rig.stock.put(rig.encode(new Put(ROW).addColumn(F, column, 1, value(1))));
        rig.stock.put(new Put(ROW).addColumn(F, column, 2, TAIL));
        rig.sweep(ROW);
        rig.stock.delete(new Delete(ROW).addColumn(F, column, 2));
      }
      long at =
          rig.stock.append(new Append(ROW).addColumn(F, BODY, TAIL)).rawCells()[0].getTimestamp();

      rig.unwrap(true);

      assertThat(cells(rig.stock)).containsExactly(cell("f:body", at, TAIL));
    }
  }

  @Test
  void whatCannotBeUnwrappedIsReportedAndKept() throws IOException {
    try (Rig rig =
        new Rig(
            f -> f,
            Map.of("cellguard.threshold", "8k", "hbase.ipc.max.request.size", "" + (2 << 20)))) {
      byte[] huge = Bytes.toBytes("huge");
      rig.guarded.put(new Put(huge).addColumn(F, BODY, new byte[3 << 20]));
      rig.guarded.put(new Put(ROW).addColumn(F, BODY, value(1)));
      Cell chunk = rig.stock.get(new Get(ROW)).rawCells()[2];
      rig.stock.delete(new Delete(ROW).addColumns(F, CellUtil.cloneQualifier(chunk)));
      List<String> before = cells(rig.stock);

      assertThat(rig.unwrap(true).get(Count.LEFT_ALONE)).isEqualTo(2);
      assertThat(rig.problems.get(0).problem()).contains("no cell can hold its 3145728 bytes");
      assertThat(rig.problems.get(1).problem()).contains("Corrupt value", "is missing");
      assertThat(cells(rig.stock)).isEqualTo(before);
    }
    try (Rig rig = new Rig(f -> f.setNewVersionBehavior(true))) {
      rig.guarded.put(new Put(ROW).addColumn(F, BODY, new byte[10_000]));
      rig.unwrap(true);
      assertThat(rig.problems).singleElement().asString().contains("NEW_VERSION_BEHAVIOR");
    }
  }

  private static void race(Rig.Act act, String... expected) throws IOException {
    try (Rig rig = new Rig(f -> f)) {
      wrap(rig, 5, value(1));
      rig.beforeNextCommit(act);
      rig.unwrap(true);
      assertThat(rig.committed()).isTrue();
      assertThat(cells(rig.stock)).containsExactly(expected);
    }
  }

  private static void wrap(Rig rig, long timestamp, byte[] value) throws IOException {
    rig.stock.put(new Put(ROW).addColumn(F, BODY, timestamp, value));
    assertThat(rig.migrate(null, true).get(Count.VALUES)).isEqualTo(1);
  }

  private static void assertTags(Rig rig, byte[] tags) throws IOException {
    assertThat(rig.stock.get(new Get(ROW)).listCells())
        .allSatisfy(cell -> assertThat(Rig.tags(cell)).isEqualTo(tags));
  }
}
