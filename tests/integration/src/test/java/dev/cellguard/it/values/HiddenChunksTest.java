package dev.cellguard.it.values;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cellguard.testing.SampleData;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.filter.PageFilter;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.ThrowingConsumer;

/** No read shows a chunk, whether or not its connection knows that the table has any. */
class HiddenChunksTest extends TableFixture {
  private static final byte[] VALUE = SampleData.random(100_000, 1);

  @BeforeAll
  static void writeRows() throws IOException {
    try (Connection connection = connect("cellguard.threshold=16k")) {
      connection
          .getTable(scratch.name())
          .put(List.of(put("a-orphan", VALUE), put("b", VALUE), put("c", VALUE)));
    }
    // A stock client's delete leaves a row that has nothing but chunks.
    stock.delete(new Delete(Bytes.toBytes("a-orphan")).addColumns(FAMILY, COLUMN));
    assertThat(stock.get(get("a-orphan")).size()).isGreaterThan(1);
  }

  @Test
  void gets() throws Throwable {
    twiceOnANewConnection(table -> assertHolds(table.get(get("b")), VALUE));
    twiceOnANewConnection(table -> assertHolds(table.get(get("b").addFamily(FAMILY)), VALUE));
    twiceOnANewConnection(table -> assertThat(table.get(get("a-orphan")).isEmpty()).isTrue());
    twiceOnANewConnection(
        table ->
            assertThat(table.exists(List.of(get("a-orphan"), get("b"))))
                .containsExactly(false, true));
    twiceOnANewConnection(
        table -> {
          Result[] results = table.get(List.of(get("a-orphan"), get("b")));
          assertThat(results[0].isEmpty()).isTrue();
          assertHolds(results[1], VALUE);
        });
  }

  @Test
  void scans() throws Throwable {
    for (Scan scan :
        List.of(
            new Scan(),
            new Scan().setLimit(2),
            new Scan().setBatch(1),
            new Scan().setMaxResultSize(1),
            new Scan().setMaxResultSize(1).setAsyncPrefetch(true),
            new Scan().setReversed(true),
            new Scan().setAllowPartialResults(true).setMaxResultSize(1),
            new Scan().setFilter(new PageFilter(2)),
            new Scan().withStartRow(Bytes.toBytes("b")).setRaw(true).setLimit(2))) {
      twiceOnANewConnection(
          table -> {
            try (ResultScanner scanner = table.getScanner(scan)) {
              assertThat(scanner.next(3)).hasSize(2).allSatisfy(row -> assertHolds(row, VALUE));
            }
          });
    }
  }

  @Test
  void aChunkAskedForByName() throws Throwable {
    byte[] chunk = CellUtil.cloneQualifier(stock.get(get("b")).rawCells()[1]);
    twiceOnANewConnection(
        table -> assertThat(table.get(get("b").addColumn(FAMILY, chunk)).isEmpty()).isTrue());
    twiceOnANewConnection(
        table -> assertThat(table.exists(get("b").addColumn(FAMILY, chunk))).isFalse());
  }

  private static void twiceOnANewConnection(ThrowingConsumer<Table> check) throws Throwable {
    try (Connection connection = connect();
        Table table = connection.getTable(scratch.name())) {
      check.accept(table);
      check.accept(table);
    }
  }
}
