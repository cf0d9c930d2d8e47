package dev.cellguard.it.api;

import static dev.cellguard.it.api.LastByteFilter.MARKED;
import static dev.cellguard.it.api.LastByteFilter.UNMARKED;
import static dev.cellguard.it.api.LastByteFilter.ending;
import static dev.cellguard.it.api.SmallTable.F;
import static dev.cellguard.it.api.SmallTable.Q;
import static dev.cellguard.it.api.SmallTable.ROW;
import static dev.cellguard.it.api.SmallTable.chunked;
import static dev.cellguard.it.api.SmallTable.drain;
import static dev.cellguard.it.api.SmallTable.inline;
import static dev.cellguard.it.api.SmallTable.put;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cellguard.errors.RefusedException;
import dev.cellguard.it.api.LastByteFilter.Use;
import dev.cellguard.testing.SampleData;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A filter class of the application's own gives what it would give on a plain table. */
class CustomFiltersTest {
  private static final int ROWS = 40;
  private static final Map<String, UnaryOperator<Scan>> SHAPES =
      Map.of(
          "whole", scan -> scan,
          "reversed", scan -> scan.setReversed(true),
          "a range", scan -> scan.withStartRow(row(5), false).withStopRow(row(33), true),
          "a reversed range",
              scan -> scan.withStartRow(row(33)).withStopRow(row(5)).setReversed(true),
          "a limit", scan -> scan.setLimit(7),
          "a named column", scan -> scan.addColumn(F, Q),
          "small replies", scan -> scan.setMaxResultSize(1).setAllowPartialResults(true));

  /** The first large value is nowhere, first, inside either region, or last. */
  @ParameterizedTest
  @ValueSource(ints = {ROWS, 0, 11, 30, ROWS - 1})
  void readsMatchAPlainTwin(int firstLarge) throws Exception {
    try (SmallTable clients = new SmallTable();
        Admin admin = clients.stockConnection().getAdmin()) {
      clients.settings().set("cellguard.threshold", "16k");
      Table guarded = clients.connect().getTable(twoRegions(admin, clients.name() + "_guarded"));
      Table plain =
          clients.stockConnection().getTable(twoRegions(admin, clients.name() + "_plain"));
      guarded.put(rows(firstLarge));
      plain.put(rows(firstLarge));
      AsyncTable<?> async = clients.connectAsync().getTable(guarded.getName());

      for (Use use : Use.values()) {
        Filter filter = new LastByteFilter(use);
        for (Map.Entry<String, UnaryOperator<Scan>> shape : SHAPES.entrySet()) {
          Scan scan = shape.getValue().apply(new Scan().setFilter(filter));
          List<String> expected = cells(drain(plain.getScanner(new Scan(scan))));
          assertThat(cells(drain(guarded.getScanner(new Scan(scan)))))
              .as("%s, %s", use, shape.getKey())
              .isNotEmpty()
              .isEqualTo(expected);
          assertThat(cells(async.scanAll(new Scan(scan)).join()))
              .as("%s, %s, asynchronously", use, shape.getKey())
              .isEqualTo(expected);
        }
        List<Get> gets =
            IntStream.range(0, ROWS).mapToObj(i -> new Get(row(i)).setFilter(filter)).toList();
        List<String> expected = cells(List.of(plain.get(gets)));
        assertThat(cells(List.of(guarded.get(gets)))).as("%s", use).isEqualTo(expected);
        assertThat(cells(async.getAll(gets).join())).as("%s", use).isEqualTo(expected);
        assertThat(guarded.exists(gets)).as("%s", use).isEqualTo(plain.exists(gets));
      }
      for (Table table : List.of(guarded, plain)) {
        admin.disableTable(table.getName());
        admin.deleteTable(table.getName());
      }
    }
  }

  @Test
  void theServerStillDropsWhatTheFilterRejectsWhereNoLargeValueIsRead() throws Exception {
    try (SmallTable table = new SmallTable()) {
      Table guarded = table.guarded();
      byte[] rejected = ending(SampleData.random(10_000, 1), UNMARKED);
      for (int i = 0; i < ROWS; i++) {
        guarded.put(new Put(row(i)).addColumn(F, Q, i == 20 ? new byte[] {MARKED} : rejected));
      }
      guarded.put(new Put(row(3)).addColumn(F, F, chunked(1)));
      Scan scan = new Scan().addColumn(F, Q).setFilter(new LastByteFilter(Use.CELLS));

      ResultScanner scanner = guarded.getScanner(scan.setScanMetricsEnabled(true));

      assertThat(drain(scanner)).hasSize(1);
      assertThat(scanner.getScanMetrics().countOfBytesInResults.get()).isBetween(1L, 1000L);
    }
  }

  @Test
  void aValueThatAlwaysMatchesIsFoundWhileItTurnsLargeAndSmall() throws Exception {
    try (SmallTable table = new SmallTable()) {
      Table writer = table.guarded();
      Table reader = table.guarded();
      writer.put(put(new byte[] {MARKED}));
      CompletableFuture<?> writes =
          CompletableFuture.runAsync(
              () -> {
                try {
                  for (int i = 0; i < 150; i++) {
                    writer.put(put(ending(inline(1), MARKED)));
                    writer.put(put(new byte[] {MARKED}));
                  }
                } catch (IOException e) {
                  throw new AssertionError(e);
                }
              });
      Filter filter = new LastByteFilter(Use.CELLS);
      do {
        assertThat(reader.exists(new Get(ROW).setFilter(filter))).isTrue();
        assertThat(drain(reader.getScanner(new Scan().setFilter(filter)))).hasSize(1);
      } while (!writes.isDone());
      writes.join();
    }
  }

  @Test
  void aConditionIsRefusedOnlyInARowWithALargeValueAndUnlessItIsBlind() throws Exception {
    try (SmallTable table = new SmallTable()) {
      Table guarded = table.guarded();
      CheckAndMutate conditional =
          CheckAndMutate.newBuilder(ROW)
              .ifMatches(new OddColumnsFilter())
              .build(new Put(ROW).addColumn(F, F, F));
      guarded.put(put(Q));
      assertThat(guarded.checkAndMutate(conditional).isSuccess()).isTrue();

      guarded.put(put(chunked(1)));
      assertThatThrownBy(() -> guarded.checkAndMutate(conditional))
          .isInstanceOf(RefusedException.class)
          .hasMessageContaining("OddColumnsFilter")
          .hasMessageNotContaining("blind");

      table.settings().set("cellguard.filters.blind", OddColumnsFilter.class.getName());
      Table trusting = table.guarded();
      assertThat(trusting.checkAndMutate(conditional).isSuccess()).isTrue();
      assertThat(trusting.get(new Get(ROW).setFilter(new OddColumnsFilter())).getValue(F, Q))
          .isEqualTo(chunked(1));
    }
  }

  private static byte[] row(int index) {
    return Bytes.toBytes(index);
  }

  private static TableName twoRegions(Admin admin, String name) throws IOException {
    TableName table = TableName.valueOf(name);
    admin.createTable(
        TableDescriptorBuilder.newBuilder(table)
            .setColumnFamily(ColumnFamilyDescriptorBuilder.of(F))
            .build(),
        new byte[][] {row(ROWS / 2)});
    return table;
  }

  /** Every fourth row is marked, and so is the first large value. */
  private static List<Put> rows(int firstLarge) {
    List<Put> puts = new ArrayList<>();
    for (int i = 0; i < ROWS; i++) {
      boolean large = i >= firstLarge && (i - firstLarge) % 5 == 0;
      byte[] value = !large ? new byte[9] : i % 2 == 0 ? chunked(i) : inline(i);
      boolean marked = i % 4 == 3 || i == firstLarge;
      puts.add(
          new Put(row(i))
              .addColumn(F, F, 1, new byte[] {UNMARKED})
              .addColumn(F, Q, 1, ending(value, marked ? MARKED : UNMARKED)));
    }
    return puts;
  }

  private static List<String> cells(List<Result> results) {
    return results.stream()
        .filter(result -> !result.isEmpty())
        .flatMap(result -> result.listCells().stream())
        .map(
            cell ->
                Bytes.toInt(CellUtil.cloneRow(cell))
                    + Bytes.toStringBinary(CellUtil.cloneQualifier(cell))
                    + Arrays.hashCode(CellUtil.cloneValue(cell)))
        .toList();
  }
}
