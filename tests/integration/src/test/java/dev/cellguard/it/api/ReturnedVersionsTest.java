package dev.cellguard.it.api;

import static dev.cellguard.it.api.ReclaimingTest.at;
import static dev.cellguard.it.api.SmallTable.F;
import static dev.cellguard.it.api.SmallTable.Q;
import static dev.cellguard.it.api.SmallTable.ROW;
import static dev.cellguard.it.api.SmallTable.chunked;
import static dev.cellguard.it.api.SmallTable.drain;
import static dev.cellguard.it.api.SmallTable.inline;
import static dev.cellguard.it.api.SmallTable.put;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cellguard.Cellguard;
import dev.cellguard.ValueCodec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hbase.CompareOperator;
import org.apache.hadoop.hbase.client.Append;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.filter.KeyOnlyFilter;
import org.apache.hadoop.hbase.filter.SubstringComparator;
import org.apache.hadoop.hbase.filter.ValueFilter;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A reclaimed version that HBase shows again counts as one that a compaction has dropped. */
class ReturnedVersionsTest {
  /** Ways to have HBase show a dead version at timestamp 10, as the only one of its column. */
  enum Way {
    ITS_SUCCESSOR_IS_DELETED,
    A_FLUSH_DROPS_ITS_MARKER,
    A_FLUSH_DROPS_WHAT_SHADOWED_IT,
    A_COMPACTION_DROPS_AN_OLDER_MARKER;

    void bringBack(SmallTable table) throws IOException {
      if (this == A_COMPACTION_DROPS_AN_OLDER_MARKER) {
        table.stock().delete(new Delete(ROW).addColumns(F, Q, 15));
        table.flush();
        table.swept(guarded -> guarded.put(at(10, chunked(1))));
        table.compact();
        return;
      }
      table.swept(guarded -> guarded.put(at(10, chunked(1))));
      table.flush();
      table.swept(
          guarded -> {
            switch (this) {
              case A_FLUSH_DROPS_ITS_MARKER -> guarded.delete(new Delete(ROW).addColumns(F, Q, 15));
              case A_FLUSH_DROPS_WHAT_SHADOWED_IT -> guarded.put(at(10, inline(2)));
              default -> guarded.put(at(30, inline(2)));
            }
          });
      table.stock().put(at(20, Q).addColumn(F, Q, 30, Q));
      table.flush();
      table.stock().delete(new Delete(ROW).addColumn(F, Q, 30));
    }
  }

  @ParameterizedTest
  @EnumSource
  void everyKindOfReadAndConditionPassesItBy(Way way) throws Exception {
    try (SmallTable table = new SmallTable()) {
      way.bringBack(table);
      assertThat(table.stock().exists(new Get(ROW).addColumn(F, Q))).isTrue();
      table.stock().put(new Put(Bytes.toBytes("z")).addColumn(F, Q, Q));
      Table guarded = table.guarded();

      assertThat(guarded.get(new Get(ROW)).isEmpty()).isTrue();
      assertThat(guarded.get(new Get(ROW).addColumn(F, Q).setTimestamp(10)).isEmpty()).isTrue();
      assertThat(guarded.exists(new Get(ROW))).isFalse();
      assertThat(guarded.get(new Get(ROW).setFilter(new KeyOnlyFilter())).isEmpty()).isTrue();
      Filter anything =
          new ValueFilter(CompareOperator.NOT_EQUAL, new SubstringComparator("absent"));
      for (Scan scan :
          List.of(
              new Scan(),
              new Scan().setLimit(1),
              new Scan().setBatch(1),
              new Scan().setFilter(anything))) {
        assertThat(drain(guarded.getScanner(scan))).map(Result::value).containsExactly(Q);
        assertThat(table.connectAsync().getTable(table.name()).scanAll(scan).get()).hasSize(1);
      }
      assertThat(
              Cellguard.streams(table.connect(), table.name()).open(new Get(ROW).addColumn(F, Q)))
          .isEmpty();
      Put next = at(10, F);
      assertThat(
              guarded
                  .checkAndMutate(CheckAndMutate.newBuilder(ROW).ifMatches(anything).build(next))
                  .isSuccess())
          .isFalse();
      assertThat(
              guarded
                  .checkAndMutate(
                      CheckAndMutate.newBuilder(ROW).ifEquals(F, Q, chunked(1)).build(next))
                  .isSuccess())
          .isFalse();
      assertThat(
              guarded
                  .checkAndMutate(CheckAndMutate.newBuilder(ROW).ifNotExists(F, Q).build(next))
                  .isSuccess())
          .isTrue();
      assertThat(guarded.get(new Get(ROW)).value()).as("a put at its timestamp").isEqualTo(F);
    }
  }

  @Test
  void aScanInPartsGivesEachOtherVersionOnce() throws Exception {
    try (SmallTable table = new SmallTable(family -> family.setMaxVersions(3))) {
      table.swept(
          guarded -> guarded.put(List.of(at(10, chunked(1)), at(20, Q), at(30, Q), at(40, Q))));
      table
          .stock()
          .delete(new Delete(ROW).addColumn(F, Q, 20).addColumn(F, Q, 30).addColumn(F, Q, 40));
      table.stock().put(List.of(at(5, F), at(4, Q)));
      Filter byValue =
          new ValueFilter(CompareOperator.NOT_EQUAL, new SubstringComparator("absent"));

      for (Scan scan : List.of(new Scan(), new Scan().setFilter(byValue))) {
        assertThat(drain(table.guarded().getScanner(scan.readVersions(2).setBatch(1))))
            .map(part -> part.rawCells()[0].getTimestamp())
            .containsExactly(5L, 4L);
      }
    }
  }

  @Test
  void anAppendStartsFromWhatReadersSee() throws Exception {
    try (SmallTable table = new SmallTable()) {
      Way.ITS_SUCCESSOR_IS_DELETED.bringBack(table);

      assertThat(table.guarded().append(new Append(ROW).addColumn(F, Q, F)).value()).isEqualTo(F);
      assertThat(table.stock().get(new Get(ROW).addColumn(F, Q)).value()).isEqualTo(F);
    }
  }

  @Test
  void whatAStockClientAppendsToItIsRead() throws Exception {
    try (SmallTable table = new SmallTable()) {
      Way.ITS_SUCCESSOR_IS_DELETED.bringBack(table);
      table.stock().append(new Append(ROW).addColumn(F, Q, F));
      assertThat(table.guarded().get(new Get(ROW)).value()).isEqualTo(F);
      try (ValueCodec codec = ValueCodec.create(table.settings(), table.name())) {
        assertThat(codec.decode(table.stock().get(new Get(ROW))).value()).isEqualTo(F);
      }

      table.stock().append(new Append(ROW).addColumn(F, Q, Q));
      assertThat(table.guarded().append(new Append(ROW).addColumn(F, Q, F)).value())
          .isEqualTo(Bytes.add(F, Q, F));
    }
  }

  /**
   * The server's tail has both appends, and the first has been written out on its own meanwhile.
   */
  @Test
  void appendsThatRaceOnItLandOnceEach() throws Exception {
    try (SmallTable table = new SmallTable()) {
      Way.ITS_SUCCESSOR_IS_DELETED.bringBack(table);
      long first =
          table.stock().append(new Append(ROW).addColumn(F, Q, F)).rawCells()[0].getTimestamp();
      table.stock().append(new Append(ROW).addColumn(F, Q, Q));
      table.stock().put(at(first, F));

      assertThat(table.guarded().get(new Get(ROW)).value()).isEqualTo(Bytes.add(F, Q));
    }
  }

  @Test
  void aConditionPassesItByOnAConnectionThatHasNotReadIt() throws Exception {
    try (SmallTable table = new SmallTable()) {
      Way.ITS_SUCCESSOR_IS_DELETED.bringBack(table);
      CheckAndMutate claim = CheckAndMutate.newBuilder(ROW).ifNotExists(F, Q).build(at(10, F));

      assertThat(
              table.connectAsync().getTable(table.name()).checkAndMutate(claim).get().isSuccess())
          .isTrue();
      assertThat(table.guarded().get(new Get(ROW)).value()).isEqualTo(F);
    }
  }

  @Test
  void aLoopAroundAConditionEndsOnAnOldConnectionToo() throws Exception {
    try (SmallTable table = new SmallTable()) {
      Table guarded = table.guarded();
      for (int i = 0; i < 100; i++) {
        byte[] row = Bytes.toBytes(i);
        guarded.checkAndMutate(
            CheckAndMutate.newBuilder(row).ifEquals(F, Q, Q).build(new Delete(row)));
      }
      Way.ITS_SUCCESSOR_IS_DELETED.bringBack(table);
      CheckAndMutate claim = CheckAndMutate.newBuilder(ROW).ifNotExists(F, Q).build(put(F));

      List<Boolean> verdicts = new ArrayList<>();
      for (int i = 0; i < 4; i++) {
        verdicts.add(guarded.checkAndMutate(claim).isSuccess());
      }

      assertThat(verdicts).containsExactly(false, false, true, false);
    }
  }

  @Test
  void aConditionalPutBelowItFailsTheServersNextVerdict() throws Exception {
    try (SmallTable table = new SmallTable()) {
      Way.ITS_SUCCESSOR_IS_DELETED.bringBack(table);
      CheckAndMutate claim = CheckAndMutate.newBuilder(ROW).ifNotExists(F, Q).build(at(5, F));

      assertThat(table.guarded().checkAndMutate(claim).isSuccess()).isTrue();
      assertThat(table.stock().get(new Get(ROW).addColumn(F, Q)).value()).isEqualTo(F);
    }
  }

  @Test
  void anIncrementStartsFromNothingButNotOnALiveValue() throws Exception {
    try (SmallTable table = new SmallTable()) {
      Way.ITS_SUCCESSOR_IS_DELETED.bringBack(table);
      table.swept(guarded -> guarded.put(new Put(ROW).addColumn(F, F, chunked(3))));

      assertThat(table.guarded().incrementColumnValue(ROW, F, Q, 7)).isEqualTo(7);
      assertThatThrownBy(() -> table.guarded().incrementColumnValue(ROW, F, F, 7))
          .hasMessageContaining("Field is not a long");
      assertThat(table.guarded().get(new Get(ROW)).getValue(F, F)).isEqualTo(chunked(3));
    }
  }

  @Test
  void aDeleteOfTheNewestVersionTakesTheOneThatWasRead() throws Exception {
    try (SmallTable table = new SmallTable(family -> family.setMaxVersions(2))) {
      table.swept(guarded -> guarded.put(List.of(at(10, chunked(1)), at(20, Q), at(30, Q))));
      table.stock().delete(new Delete(ROW).addColumn(F, Q, 20).addColumn(F, Q, 30));
      table.stock().put(at(5, F));
      Table guarded = table.guarded();
      assertThat(guarded.get(new Get(ROW)).value()).isEqualTo(F);

      guarded.delete(new Delete(ROW).addColumn(F, Q));

      assertThat(guarded.get(new Get(ROW)).isEmpty()).isTrue();
    }
  }

  @Test
  void aLargePutBelowItIsNotReclaimedAsSurplus() throws Exception {
    try (SmallTable table = new SmallTable()) {
      Way.ITS_SUCCESSOR_IS_DELETED.bringBack(table);
      table.swept(guarded -> guarded.put(at(5, chunked(3))));
      table.flushAndCompact();

      assertThat(table.guarded().get(new Get(ROW)).value()).isEqualTo(chunked(3));
    }
  }

  @Test
  void aPutBelowOneThatWasReadAsAbsentOutlivesCompaction() throws Exception {
    try (SmallTable table = new SmallTable()) {
      Way.ITS_SUCCESSOR_IS_DELETED.bringBack(table);
      table.swept(
          guarded -> {
            assertThat(guarded.get(new Get(ROW)).isEmpty()).isTrue();
            guarded.put(at(5, F));
          });
      table.flushAndCompact();

      assertThat(table.guarded().get(new Get(ROW)).value()).isEqualTo(F);
    }
  }

  @Test
  void aLaterPutBelowSeveralIsSeen() throws Exception {
    try (SmallTable table = new SmallTable()) {
      table.swept(
          guarded -> guarded.put(List.of(at(10, chunked(1)), at(11, chunked(2)), at(20, Q))));
      table.stock().delete(new Delete(ROW).addColumn(F, Q, 20));
      table.stock().put(at(5, F));

      assertThat(table.guarded().get(new Get(ROW)).value()).isEqualTo(F);
    }
  }

  @Test
  void aLaterPutBelowItIsSeenAndOutlivesCompaction() throws Exception {
    try (SmallTable table = new SmallTable()) {
      Way.ITS_SUCCESSOR_IS_DELETED.bringBack(table);
      table.stock().put(at(5, F));

      assertThat(table.guarded().get(new Get(ROW)).value()).isEqualTo(F);
      table.flushAndCompact();
      assertThat(table.guarded().get(new Get(ROW)).value()).isEqualTo(F);
    }
  }

  @Test
  void aVersionThatWasDeadBeforeItStaysHidden() throws Exception {
    try (SmallTable table = new SmallTable()) {
      table.stock().put(at(5, F));
      table.swept(guarded -> guarded.put(List.of(at(10, chunked(1)), at(20, inline(2)))));
      table.stock().delete(new Delete(ROW).addColumn(F, Q, 20));

      assertThat(table.guarded().get(new Get(ROW)).isEmpty()).isTrue();
    }
  }

  @Test
  void thoseThatTheServerStampedAreGoneForEveryClientOnceTheDeleteHasBeenSwept() throws Exception {
    try (SmallTable table = new SmallTable()) {
      for (int seed = 0; seed < 4; seed++) {
        byte[] value = chunked(seed);
        table.swept(guarded -> guarded.put(put(value)));
      }
      table.swept(guarded -> guarded.delete(new Delete(ROW).addColumn(F, Q)));

      assertThat(table.stock().exists(new Get(ROW).addColumn(F, Q))).isFalse();
    }
  }
}
