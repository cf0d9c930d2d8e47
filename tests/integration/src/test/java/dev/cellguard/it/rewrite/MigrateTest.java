package dev.cellguard.it.rewrite;

import static dev.cellguard.it.rewrite.Rig.BODY;
import static dev.cellguard.it.rewrite.Rig.COUNT;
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

import dev.cellguard.errors.RefusedException;
import dev.cellguard.jobs.CellProblem;
import dev.cellguard.jobs.rewrite.Recipe;
import dev.cellguard.jobs.rewrite.Totals;
import dev.cellguard.jobs.rewrite.Totals.Count;
import dev.cellguard.testing.HandChunks;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.hadoop.hbase.ArrayBackedTag;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.TagType;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MigrateTest {
  private static final byte[] SMALL = {1, 2, 3};
  private static final byte[] NAME = Bytes.toBytes("name");

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void everyVersionKeepsItsTimestampAndNothingChangesWithoutExecute(boolean mob)
      throws IOException {
    try (Rig rig = new Rig(f -> f.setMaxVersions(3).setMobEnabled(mob).setMobThreshold(100))) {
      // The oldest is surplus, and leaves the end of its longer value behind.
      rig.stock.put(byHand(ROW, 1, new byte[20_000]));
      rig.stock.put(byHand(ROW, 2, value(2)));
      rig.stock.put(byHand(ROW, 3, new byte[0]));
      rig.stock.put(byHand(ROW, 4, SMALL));
      rig.stock.put(new Put(ROW).addColumn(F, NAME, 8, value(8)).addColumn(F, NAME, 9, SMALL));
      rig.scratch.flush();
      List<String> before = cells(rig.stock);

      assertThat(rig.migrate(USUAL, false).get(Count.VALUES)).isEqualTo(4);
      assertThat(cells(rig.stock)).isEqualTo(before);

      Totals totals = rig.migrate(USUAL, true);
      assertThat(rig.problems).isEmpty();
      assertThat(totals.get(Count.JOINED_ROWS)).isEqualTo(1);
      assertThat(totals.get(Count.VALUE_BYTES)).isEqualTo(20_003);
      assertThat(cells(rig.guarded))
          .containsExactly(
              cell("f:body", 4, SMALL),
              cell("f:body", 3, new byte[0]),
              cell("f:body", 2, value(2)),
              cell("f:name", 9, SMALL),
              cell("f:name", 8, value(8)));
      assertThat(rig.stock.get(new Get(ROW).readAllVersions()).listCells())
          .allMatch(stored -> stored.getSerializedSize() <= 4096);
      assertThat(rig.migrate(USUAL, true).get(Count.VALUES)).isZero();
    }
  }

  @Test
  void unpaddedNumbersFromOneAreJoinedInOrderIntoAnotherFamily() throws IOException {
    try (Rig rig = new Rig(f -> f)) {
      byte[] value = Arrays.copyOf(value(1), 12 * 500);
      for (byte[] count : List.of(Bytes.toBytes("12"), Bytes.toBytes(12L))) {
        Put put = new Put(count, 7).addColumn(F, Bytes.toBytes("n"), count);
        for (int i = 0; i < 12; i++) {
          put.addColumn(F, Bytes.toBytes("p.é" + (i + 1)), Bytes.copy(value, i * 500, 500));
        }
        rig.stock.put(put);
      }
      rig.migrate(new Recipe(F, Bytes.toBytes("p.é"), 1, Bytes.toBytes("n"), G, BODY), true);
      assertThat(cells(rig.guarded))
          .containsExactly(cell("g:body", 7, value), cell("g:body", 7, value));
    }
  }

  @Test
  void chunksThatAreEnvelopesThemselvesAreDecoded() throws IOException {
    try (Rig rig = new Rig(f -> f)) {
      rig.guarded.put(HandChunks.put(ROW, 5, value(1), 5000));
      rig.migrate(USUAL, true);
      assertThat(cells(rig.guarded)).containsExactly(cell("f:body", 5, value(1)));
    }
  }

  @Test
  void aRowThatIsInDoubtIsReportedAndLeftAlone() throws IOException {
    try (Rig rig = new Rig(f -> f)) {
      Map<String, String> reasons = new TreeMap<>();
      Spoiler spoiler =
          (name, reason, change) -> {
            reasons.put(name, reason);
            rig.stock.put(byHand(Bytes.toBytes(name), 5, value(1)));
            change.apply(rig.stock, Bytes.toBytes(name));
          };
      for (int lost : new int[] {0, 1, 3}) {
        spoiler.add(
            "lost " + lost,
            "no chunk number " + lost,
            (t, row) -> t.delete(new Delete(row).addColumns(F, chunk(lost))));
      }
      spoiler.add(
          "no count", "incomplete", (t, row) -> t.delete(new Delete(row).addColumns(F, COUNT)));
      spoiler.add("newer chunk", "torn", (t, row) -> t.put(put(row, chunk(1), 6, SMALL)));
      spoiler.add("newer count", "torn", (t, row) -> t.put(put(row, COUNT, 6, Bytes.toBytes(4))));
      spoiler.add("surplus", "torn", (t, row) -> t.put(put(row, chunk(4), 5, SMALL)));
      spoiler.add("bad count", "not an int", (t, row) -> t.put(put(row, COUNT, 5, SMALL)));
      spoiler.add(
          "huge count",
          "incomplete",
          (t, row) -> t.put(put(row, COUNT, 5, Bytes.toBytes(Long.MAX_VALUE))));
      spoiler.add(
          "twice", "same number", (t, row) -> t.put(put(row, Bytes.toBytes("data_1"), 5, SMALL)));
      spoiler.add("same time", "has a value", (t, row) -> t.put(put(row, BODY, 5, SMALL)));
      spoiler.add("newer target", "no room", (t, row) -> t.put(put(row, BODY, 6, SMALL)));
      spoiler.add(
          "masked", "would hide", (t, row) -> t.delete(new Delete(row).addColumns(F, BODY)));
      spoiler.add(
          "one ttl",
          "TTL",
          (t, row) -> t.put(put(row, chunk(1), 5, SMALL).setTTL(Long.MAX_VALUE / 2)));
      spoiler.add(
          "label",
          "visibility label",
          (t, row) -> {
            ArrayBackedTag label = new ArrayBackedTag(TagType.VISIBILITY_TAG_TYPE, SMALL);
            // Only a list of Puts travels in the codec that carries tags.
            t.put(
                List.of(
                    new Put(row).add(new KeyValue(row, F, chunk(1), 5, SMALL, List.of(label)))));
          });
      List<String> before = cells(rig.stock);

      rig.migrate(USUAL, true);
      Map<String, String> reported =
          rig.problems.stream().collect(Collectors.toMap(CellProblem::row, CellProblem::problem));
      reasons.forEach((row, reason) -> assertThat(reported.get(row)).as(row).contains(reason));
      assertThat(cells(rig.stock)).isEqualTo(before);
    }
  }

  @Test
  void aFamilyDeleteOrAShorterLifeInTheTargetsFamilyIsRefused() throws IOException {
    try (Rig rig = new Rig(f -> f)) {
      rig.stock.put(byHand(ROW, 5, value(1)));
      rig.stock.delete(new Delete(ROW).addFamily(G));
      rig.migrate(new Recipe(F, Bytes.toBytes("data_"), 0, COUNT, G, BODY), true);
      assertThat(rig.problems).singleElement().asString().contains("would hide");
    }
    try (Rig rig = new Rig(f -> f.setTimeToLive(60))) {
      Recipe intoF = new Recipe(G, Bytes.toBytes("data_"), 0, COUNT, F, BODY);
      assertThatThrownBy(() -> rig.migrate(intoF, true)).isInstanceOf(RefusedException.class);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void noWriteBetweenTheReadAndTheCommitIsLost(boolean mob) throws IOException {
    try (Rig rig = new Rig(f -> f.setMaxVersions(4).setMobEnabled(mob).setMobThreshold(100))) {
      String at10 = cell("f:body", 10, value(10));
      String at20 = cell("f:body", 20, value(20));
      String at30 = cell("f:body", 30, value(30));
      race(
          rig,
          1,
          (t, row) -> t.put(byHand(row, 40, SMALL)),
          cell("f:body", 40, SMALL),
          at30,
          at20,
          at10);
      race(
          rig,
          2,
          (t, row) -> t.put(byHand(row, 5, SMALL)),
          at30,
          at20,
          at10,
          cell("f:body", 5, SMALL));
      race(
          rig,
          3,
          (t, row) -> t.put(byHand(row, 30, value(1))),
          cell("f:body", 30, value(1)),
          at20,
          at10);
      race(
          rig,
          4,
          (t, row) -> t.put(byHand(row, 10, value(1))),
          at30,
          at20,
          cell("f:body", 10, value(1)));
      race(
          rig,
          5,
          (t, row) -> t.put(put(row, BODY, 50, SMALL)),
          cell("f:body", 50, SMALL),
          at30,
          at20,
          at10);
      race(rig, 6, (t, row) -> t.delete(sources(row, Long.MAX_VALUE)));
      race(rig, 7, (t, row) -> t.delete(sources(row, 30)), at20, at10);
      race(rig, 8, (t, row) -> t.delete(sources(row, 20)), at30, at10);
      race(rig, 9, (t, row) -> t.delete(sources(row, 10)), at30, at20);
    }
  }

  @Test
  void aRowThatTearsBeforeTheCommitIsLeftAlone() throws IOException {
    List<Rig.Act> tears =
        List.of(
            t -> t.put(put(ROW, chunk(7), 6, SMALL)),
            t -> t.put(put(ROW, BODY, 5, SMALL)),
            t -> t.delete(new Delete(ROW).addColumns(F, chunk(2))));
    for (Rig.Act tear : tears) {
      try (Rig rig = new Rig(f -> f)) {
        rig.stock.put(byHand(ROW, 5, value(1)));
        rig.beforeNextCommit(tear);
        assertThat(rig.migrate(USUAL, true).get(Count.LEFT_ALONE)).isEqualTo(1);
        assertThat(cells(rig.stock)).contains(cell("f:chunk_count", 5, Bytes.toBytes(4)));
      }
    }
  }

  @Test
  void aPlainCellThatIsReplacedBeforeTheCommitKeepsItsNewValue() throws IOException {
    try (Rig rig = new Rig(f -> f)) {
      rig.stock.put(put(ROW, BODY, 5, value(1)));
      rig.beforeNextCommit(t -> t.put(put(ROW, BODY, 5, value(2))));
      assertThat(rig.migrate(null, true).get(Count.VALUES)).isEqualTo(1);
      assertThat(cells(rig.guarded)).containsExactly(cell("f:body", 5, value(2)));
    }
  }

  @Test
  void aValueWithNowhereToGoKeepsItsChunksAndAnOlderTargetIsCounted() throws IOException {
    try (Rig rig = new Rig(f -> f, Map.of("cellguard.inrow.max", "8k"))) {
      rig.stock.put(byHand(ROW, 5, value(1)));
      rig.stock.put(byHand(NAME, 5, SMALL).addColumn(F, BODY, 4, NAME));
      assertThat(rig.migrate(USUAL, true).get(Count.SUPERSEDED_VERSIONS)).isEqualTo(1);
      assertThat(rig.problems).singleElement().asString().contains("cellguard.external.root");
      assertThat(rig.stock.get(new Get(ROW)).size()).isEqualTo(5);
      assertThat(rig.stock.get(new Get(NAME)).value()).isEqualTo(SMALL);
    }
  }

  private interface Change {
    void apply(Table table, byte[] row) throws IOException;
  }

  private interface Spoiler {
    void add(String row, String reason, Change change) throws IOException;
  }

  private static void race(Rig rig, int number, Change change, String... expected)
      throws IOException {
    byte[] row = Bytes.toBytes(number);
    for (int timestamp : new int[] {10, 20, 30}) {
      rig.stock.put(byHand(row, timestamp, value(timestamp)));
    }
    rig.scratch.flush();
    rig.beforeNextCommit(table -> change.apply(table, row));
    rig.migrate(USUAL, true);
    assertThat(rig.committed()).isTrue();
    assertThat(cells(rig.guarded)).as("race %d", number).containsExactly(expected);
    rig.stock.delete(new Delete(row));
  }

  /** Deletes one version of the hand-chunked value, or all. */
  private static Delete sources(byte[] row, long timestamp) {
    Delete delete = new Delete(row);
    for (byte[] column : List.of(COUNT, chunk(0), chunk(1), chunk(2), chunk(3))) {
      if (timestamp == Long.MAX_VALUE) {
        delete.addColumns(F, column);
      } else {
        delete.addColumn(F, column, timestamp);
      }
    }
    return delete;
  }

  private static Put put(byte[] row, byte[] qualifier, long timestamp, byte[] value) {
    return new Put(row).addColumn(F, qualifier, timestamp, value);
  }

  private static byte[] chunk(int index) {
    return Bytes.toBytes("data_000" + index);
  }
}
