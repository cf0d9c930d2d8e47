package dev.cellguard.it.api;

import static dev.cellguard.it.api.SmallTable.F;
import static dev.cellguard.it.api.SmallTable.Q;
import static dev.cellguard.it.api.SmallTable.ROW;
import static dev.cellguard.it.api.SmallTable.chunked;
import static dev.cellguard.it.api.SmallTable.drain;
import static dev.cellguard.it.api.SmallTable.put;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.ForkJoinPool;
import org.apache.hadoop.hbase.CompareOperator;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.Append;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.Consistency;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.client.metrics.ScanMetrics;
import org.apache.hadoop.hbase.filter.BinaryComparator;
import org.apache.hadoop.hbase.filter.ColumnRangeFilter;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.filter.FilterList;
import org.apache.hadoop.hbase.filter.MultiRowRangeFilter;
import org.apache.hadoop.hbase.filter.RowFilter;
import org.apache.hadoop.hbase.filter.SingleColumnValueFilter;
import org.apache.hadoop.hbase.filter.SkipFilter;
import org.apache.hadoop.hbase.filter.SubstringComparator;
import org.apache.hadoop.hbase.filter.ValueFilter;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.Test;

/** The options of a read that have no counterpart on a plain table to be compared with. */
class ReadOptionsTest {
  private static final int ROWS = 6;

  @Test
  void cursorsReachTheCallerBetweenWholeRows() throws Exception {
    try (SmallTable table = new SmallTable()) {
      Table guarded = fill(table);
      table.flush();
      // The server ends a call at this size, counting the blocks it read for rows that it rejects.
      Filter last = new RowFilter(CompareOperator.EQUAL, new BinaryComparator(row(ROWS - 1)));
      Scan scan = new Scan().setNeedCursorResult(true).setMaxResultSize(1);
      Filter replayed = new FilterList(last, without("absent"));
      for (Filter filter : List.of(last, replayed)) {
        List<Result> results = drain(guarded.getScanner(new Scan(scan).setFilter(filter)));

        assertThat(results).filteredOn(Result::isCursor).isNotEmpty();
        assertThat(results)
            .filteredOn(result -> !result.isCursor())
            .singleElement()
            .satisfies(result -> assertThat(result.value()).isEqualTo(chunked(ROWS - 1)));
      }
    }
  }

  @Test
  @SuppressWarnings("deprecation") // Scan.getScanMetrics is how older code gets them.
  void scanMetricsAreReported() throws Exception {
    try (SmallTable table = new SmallTable()) {
      Scan scan = new Scan().setScanMetricsEnabled(true).setFilter(without("absent"));
      ResultScanner sync = fill(table).getScanner(scan);
      assertThat(drain(sync)).hasSize(ROWS);
      ResultScanner async = table.connectAsync().getTable(table.name()).getScanner(scan);
      assertThat(drain(async)).hasSize(ROWS);

      for (ScanMetrics metrics : List.of(sync.getScanMetrics(), async.getScanMetrics())) {
        assertThat(metrics.countOfRegions).hasValue(1);
        assertThat(metrics.countOfRPCcalls).hasPositiveValue();
      }
      assertThat(scan.getScanMetrics()).isNotNull();
    }
  }

  @Test
  void aReplicaServesWholeValuesAndSaysThatTheyMayBeStale() throws Exception {
    try (SmallTable table = new SmallTable();
        Admin admin = table.stockConnection().getAdmin()) {
      fill(table);
      table.flush();
      admin.modifyTable(
          TableDescriptorBuilder.newBuilder(admin.getDescriptor(table.name()))
              .setRegionReplication(2)
              .build());
      Table guarded = table.guarded();
      Get get = new Get(row(1)).setConsistency(Consistency.TIMELINE).setReplicaId(1);
      Scan scan = new Scan().setConsistency(Consistency.TIMELINE).setReplicaId(1);
      AsyncTable<?> async = table.connectAsync().getTable(table.name());

      assertThat(
              List.of(
                  guarded.get(get), async.get(get).get(), drain(guarded.getScanner(scan)).get(1)))
          .allSatisfy(
              result -> {
                assertThat(result.value()).isEqualTo(chunked(1));
                assertThat(result.isStale()).isTrue();
              });
    }
  }

  @Test
  void aLimitHoldsWhenARegionEndsOnARowWithChunks() throws Exception {
    try (SmallTable table = new SmallTable();
        Admin admin = table.stockConnection().getAdmin()) {
      Table guarded = fill(table);
      table.flush();
      byte[] region = admin.getRegions(table.name()).get(0).getRegionName();
      admin.splitRegionAsync(region, row(1)).get();
      Scan scan = new Scan().setBatch(1).setLimit(1);
      AsyncTable<?> async = table.connectAsync().getTable(table.name());

      assertThat(List.of(drain(guarded.getScanner(new Scan(scan))), async.scanAll(scan).get()))
          .allSatisfy(rows -> assertThat(rows).extracting(Result::getRow).containsExactly(row(0)));
    }
  }

  @Test
  void aReversedScanShowsItsFilterTheColumnsThatAHintWouldSkip() throws Exception {
    try (SmallTable table = new SmallTable()) {
      Table guarded = table.guarded();
      guarded.put(put(chunked(1)).addColumn(F, Bytes.toBytes("a"), Q).addColumn(F, F, Q));
      SingleColumnValueFilter test =
          new SingleColumnValueFilter(F, F, CompareOperator.EQUAL, new SubstringComparator("q"));
      test.setFilterIfMissing(true);
      Filter filter = new FilterList(test, new ColumnRangeFilter(Q, true, null, false));

      assertThat(drain(guarded.getScanner(new Scan().setFilter(filter)))).isEmpty();
      assertThat(drain(guarded.getScanner(new Scan().setFilter(filter).setReversed(true))))
          .singleElement()
          .satisfies(row -> assertThat(row.value()).isEqualTo(chunked(1)));
    }
  }

  @Test
  void aReversedOrListGivesALargeValueTheVerdictOfASmallOne() throws Exception {
    try (SmallTable table = new SmallTable()) {
      Table guarded = table.guarded();
      guarded.put(new Put(row(0)).addColumn(F, F, Q).addColumn(F, Q, Q));
      guarded.put(new Put(row(1)).addColumn(F, F, Q).addColumn(F, Q, chunked(1)));
      Filter either =
          new FilterList(
              FilterList.Operator.MUST_PASS_ONE,
              new ValueFilter(CompareOperator.EQUAL, new SubstringComparator("absent")),
              new ColumnRangeFilter(Q, true, null, false));
      Scan scan = new Scan().setFilter(either).setReversed(true);

      int ofSmallRow = drain(table.stock().getScanner(new Scan(scan).withStartRow(row(0)))).size();

      assertThat(drain(guarded.getScanner(scan))).hasSize(2 * ofSmallRow);
    }
  }

  @Test
  void aFilterThatCrashesOnTheClientEndsItsScanWithAnError() throws Exception {
    try (SmallTable table = new SmallTable()) {
      Table guarded = fill(table);
      // A SkipFilter never shows its member the row key, without which this one has no verdict.
      Filter ranges = new SkipFilter(new MultiRowRangeFilter(new byte[][] {row(1)}));
      Scan scan =
          new Scan()
              .setFilter(
                  new FilterList(FilterList.Operator.MUST_PASS_ONE, without("absent"), ranges));
      AsyncTable<?> pooled = table.connectAsync().getTable(table.name(), ForkJoinPool.commonPool());

      assertThatThrownBy(() -> drain(guarded.getScanner(scan)))
          .isInstanceOf(DoNotRetryIOException.class)
          .hasMessageContaining("filter failed");
      assertThatThrownBy(() -> pooled.scanAll(scan).get())
          .hasCauseInstanceOf(DoNotRetryIOException.class);
    }
  }

  @Test
  void rowsOfDeadChunksDoNotUseUpALimit() throws Exception {
    try (SmallTable table = new SmallTable()) {
      fill(table);
      table.closeClients();
      for (int dead : new int[] {0, 2, 3}) {
        table.stock().delete(new Delete(row(dead)).addColumns(F, Q));
      }
      Scan scan = new Scan().setLimit(2);

      // Each connection is new, and so does not yet hide chunks on the server.
      assertThat(
              List.of(
                  drain(table.guarded().getScanner(scan)),
                  table.connectAsync().getTable(table.name()).scanAll(scan).get()))
          .allSatisfy(
              rows -> assertThat(rows).extracting(Result::getRow).containsExactly(row(1), row(4)));
      assertThat(drain(table.guarded().getScanner(new Scan(scan).withStopRow(row(2), true))))
          .hasSize(1);
      assertThat(
              drain(
                  table
                      .guarded()
                      .getScanner(new Scan(scan).withStartRow(row(3)).setReversed(true))))
          .extracting(Result::getRow)
          .containsExactly(row(1));
    }
  }

  @Test
  void anEmptyQualifierHoldsALargeValue() throws Exception {
    try (SmallTable table = new SmallTable()) {
      Table guarded = table.guarded();
      guarded.put(new Put(ROW).addColumn(F, null, chunked(1)));
      guarded.append(new Append(ROW).addColumn(F, null, Q));
      byte[] whole = Bytes.add(chunked(1), Q);

      assertThat(guarded.get(new Get(ROW).setFilter(without("absent"))).value()).isEqualTo(whole);
      CheckAndMutate delete =
          CheckAndMutate.newBuilder(ROW)
              .ifEquals(F, new byte[0], whole)
              .build(new Delete(ROW).addColumns(F, null));
      assertThat(guarded.checkAndMutate(delete).isSuccess()).isTrue();
      table.closeClients();
      assertThat(table.writesWithChunks()).isEmpty();
    }
  }

  private static Filter without(String word) {
    return new ValueFilter(CompareOperator.NOT_EQUAL, new SubstringComparator(word));
  }

  private static byte[] row(int index) {
    return Bytes.toBytes(index);
  }

  private static Table fill(SmallTable table) throws IOException {
    Table guarded = table.guarded();
    for (int i = 0; i < ROWS; i++) {
      guarded.put(new Put(row(i)).addColumn(F, Q, chunked(i)));
    }
    return guarded;
  }
}
