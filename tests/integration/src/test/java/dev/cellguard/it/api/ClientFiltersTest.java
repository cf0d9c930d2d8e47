package dev.cellguard.it.api;

import static dev.cellguard.it.api.SmallTable.F;
import static dev.cellguard.it.api.SmallTable.Q;
import static dev.cellguard.it.api.SmallTable.ROW;
import static dev.cellguard.it.api.SmallTable.chunked;
import static dev.cellguard.it.api.SmallTable.drain;
import static dev.cellguard.it.api.SmallTable.put;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cellguard.errors.CorruptValueException;
import dev.cellguard.errors.RefusedException;
import dev.cellguard.it.api.WholeValueFilter.Way;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.CompareOperator;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.filter.ColumnPaginationFilter;
import org.apache.hadoop.hbase.filter.ColumnValueFilter;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.filter.FilterList;
import org.apache.hadoop.hbase.filter.PageFilter;
import org.apache.hadoop.hbase.filter.SingleColumnValueFilter;
import org.apache.hadoop.hbase.filter.SubstringComparator;
import org.apache.hadoop.hbase.filter.ValueFilter;
import org.apache.hadoop.hbase.filter.WhileMatchFilter;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A filter that runs on the client fetches values as it goes, and such a fetch can fail. */
class ClientFiltersTest {
  private static final int ROWS = 3;
  private static final byte[] SMALL = Bytes.toBytes("small");

  @ParameterizedTest
  @EnumSource
  void aCustomFilterMayTreatALargeCellLikeAnyOther(Way way) throws Exception {
    try (SmallTable table = new SmallTable()) {
      Table guarded = table.guarded();
      guarded.put(put(chunked(1)).addColumn(F, SMALL, SMALL));

      Result row = guarded.get(new Get(ROW).setFilter(new WholeValueFilter(way)));

      assertThat(row.size()).isOne();
      assertThat(row.value()).isEqualTo(chunked(1));
    }
  }

  @Test
  void aFilterThatCatchesExceptionsDoesNotHideDamage() throws Exception {
    try (SmallTable table = new SmallTable()) {
      Table guarded = table.guarded();
      guarded.put(put(chunked(1)));
      List<Cell> stored = table.storedCells();
      byte[] chunk = CellUtil.cloneQualifier(stored.get(stored.size() - 1));
      table.stock().delete(new Delete(ROW).addColumns(F, chunk));
      Get get = new Get(ROW).setFilter(new WholeValueFilter(Way.FORGIVING));

      assertThatThrownBy(() -> guarded.get(get)).isInstanceOf(CorruptValueException.class);
    }
  }

  @Test
  void anOutageInsideAFilterLosesNoRow() throws Exception {
    try (SmallTable table = new SmallTable()) {
      fillRows(table);

      assertScansGive(table, new Scan().setFilter(passing(Q)), ROWS);
      assertScansGive(table, new Scan().setFilter(new WholeValueFilter(Way.FORGIVING)), ROWS);
    }
  }

  @Test
  void anOutageAfterAFilterDoesNotCountARowTwice() throws Exception {
    try (SmallTable table = new SmallTable()) {
      fillRows(table);
      Filter page = new FilterList(passing(SMALL), new PageFilter(ROWS - 1));

      assertScansGive(table, new Scan().setFilter(page), ROWS - 1);
    }
  }

  @Test
  void anOutageAfterAFilterDoesNotCountAPartOfARowTwice() throws Exception {
    try (SmallTable table = new SmallTable()) {
      fillColumns(table);
      Filter first =
          new FilterList(
              new WholeValueFilter(Way.SERIALIZED_SIZE), new ColumnPaginationFilter(2, 0));

      assertScansGive(table, new Scan().setBatch(1).setFilter(first), 2);
    }
  }

  @Test
  void anOutageInsideAFilterIsRefusedInALaterPartOfARow() throws Exception {
    try (SmallTable table = new SmallTable()) {
      fillColumns(table);
      Filter first =
          new FilterList(
              new ColumnPaginationFilter(2, 0),
              new ValueFilter(CompareOperator.NOT_EQUAL, new SubstringComparator("absent")));
      Scan scan = flaky(new Scan().setBatch(1).setFilter(first));

      assertThatThrownBy(() -> drain(table.guarded().getScanner(scan)))
          .isInstanceOf(RefusedException.class)
          .hasMessageContaining("scan again");
    }
  }

  @Test
  void aValueThatIsReplacedUnderAScanCanStillEndIt() throws Exception {
    try (SmallTable table = new SmallTable()) {
      fillRows(table);
      Scan scan = new Scan().setFilter(new WhileMatchFilter(passing(Q)));
      try (ResultScanner rows = table.guarded().getScanner(scan)) {
        rows.next();
        byte[] absent = Bytes.add(chunked(9), Bytes.toBytes(" absent"));
        table.swept(guarded -> guarded.put(new Put(Bytes.toBytes(1)).addColumn(F, Q, absent)));
        table.flushAndCompact();

        assertThat(drain(rows).size()).isZero();
      }
    }
  }

  @Test
  void aPageCountsARowThatWasReadAgain() throws Exception {
    try (SmallTable table = new SmallTable()) {
      table.swept(guarded -> guarded.put(new Put(ROW).addColumn(F, Q, 1, chunked(1))));
      table.swept(guarded -> guarded.put(new Put(ROW).addColumn(F, Q, 2, chunked(2))));
      // Brings back the reclaimed version, which a reader finds out only when it fetches.
      table.stock().delete(new Delete(ROW).addColumn(F, Q, 2));
      byte[] nextRow = Bytes.add(ROW, ROW);
      for (byte[] row : List.of(ROW, nextRow, Bytes.add(nextRow, ROW))) {
        table.stock().put(new Put(row).addColumn(F, SMALL, SMALL));
      }
      Filter page =
          new FilterList(
              new ValueFilter(CompareOperator.NOT_EQUAL, new SubstringComparator("absent")),
              new PageFilter(2));

      assertThat(drain(table.guarded().getScanner(new Scan().setFilter(page))))
          .map(Result::getRow)
          .containsExactly(ROW, nextRow);
    }
  }

  @Test
  void aComparatorThatParsesIsShownNoEnvelope() throws Exception {
    try (SmallTable table = new SmallTable()) {
      Table guarded = table.guarded();
      String large = "x".repeat(2 * SmallTable.LIMIT_BYTES);
      List<String> values = List.of(large + "y", large + "n", "y", "n");
      for (int i = 0; i < values.size(); i++) {
        guarded.put(new Put(Bytes.toBytes(i)).addColumn(F, Q, Bytes.toBytes(values.get(i))));
      }
      TextComparator yes = new TextComparator((byte) 'y');
      SingleColumnValueFilter anyVersion =
          new SingleColumnValueFilter(F, Q, CompareOperator.EQUAL, yes);
      anyVersion.setLatestVersionOnly(false);

      for (Filter filter :
          List.of(
              new ValueFilter(CompareOperator.EQUAL, yes),
              new ColumnValueFilter(F, Q, CompareOperator.EQUAL, yes),
              new SingleColumnValueFilter(F, Q, CompareOperator.EQUAL, yes),
              anyVersion)) {
        assertThat(drain(guarded.getScanner(new Scan().setFilter(filter))))
            .extracting(row -> Bytes.toInt(row.getRow()))
            .containsExactly(0, 2);
      }
    }
  }

  private static void assertScansGive(SmallTable table, Scan scan, int count) throws Exception {
    List<Result> blocking = drain(table.guarded().getScanner(flaky(scan)));
    List<Result> async = table.connectAsync().getTable(table.name()).scanAll(flaky(scan)).get();
    for (List<Result> results : List.of(blocking, async)) {
      assertThat(results.size()).isEqualTo(count);
      for (int i = 0; i < count; i++) {
        assertThat(results.get(i).value()).isEqualTo(chunked(i));
      }
    }
  }

  private static Scan flaky(Scan scan) throws IOException {
    return new Scan(scan).setAttribute(FlakyChunks.READER, Bytes.toBytes(System.nanoTime()));
  }

  private static Filter passing(byte[] qualifier) {
    return new SingleColumnValueFilter(
        F, qualifier, CompareOperator.NOT_EQUAL, new SubstringComparator("absent"));
  }

  private static void fillRows(SmallTable table) throws IOException {
    table.observeWith(FlakyChunks.class);
    table.swept(
        guarded -> {
          for (int i = 0; i < ROWS; i++) {
            guarded.put(
                new Put(Bytes.toBytes(i)).addColumn(F, Q, chunked(i)).addColumn(F, SMALL, SMALL));
          }
        });
  }

  private static void fillColumns(SmallTable table) throws IOException {
    table.observeWith(FlakyChunks.class);
    Put put = new Put(ROW);
    for (int i = 0; i < 3; i++) {
      put.addColumn(F, Bytes.toBytes(i), chunked(i));
    }
    table.swept(guarded -> guarded.put(put));
  }
}
