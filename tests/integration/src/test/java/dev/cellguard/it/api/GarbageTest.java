package dev.cellguard.it.api;

import static dev.cellguard.it.api.SmallTable.F;
import static dev.cellguard.it.api.SmallTable.Q;
import static dev.cellguard.it.api.SmallTable.ROW;
import static dev.cellguard.it.api.SmallTable.chunked;
import static dev.cellguard.it.api.SmallTable.drain;
import static dev.cellguard.it.api.SmallTable.put;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cellguard.testing.SampleData;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.apache.hadoop.hbase.CompareOperator;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.filter.SingleColumnValueFilter;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.Test;

/** What a read moves depends on its answer, and not on the garbage in its rows. */
class GarbageTest {
  private static final int ROWS = 3000;
  private static final int MIB = 1 << 20;

  /**
   * Less than one row's garbage. Each of two rows may cost three replies of 3 MiB: the one that
   * reaches it, the next, and one that a scanner reads ahead, which may be counted a scan late.
   */
  private static final int MOST_WASTED_BYTES = 22 * MIB;

  @Test
  void aNewConnectionLeavesDeadChunksOnTheServer() throws Exception {
    try (SmallTable table = new SmallTable()) {
      table.liftLimit();
      table.observeWith(Interloper.class);
      table.settings().set("cellguard.threshold", "1m");
      // The second is met after the first stretch of filtered rows has ended.
      for (int row : new int[] {5, 2500}) {
        Put large = new Put(key(row));
        large.addColumn(F, Q, 1, SampleData.random(24 * MIB, row));
        table.swept(guarded -> guarded.put(large));
      }
      table
          .stock()
          .put(IntStream.range(0, ROWS).mapToObj(i -> new Put(key(i)).addColumn(F, Q, Q)).toList());
      List<String> all = IntStream.range(0, ROWS).mapToObj(i -> Bytes.toString(key(i))).toList();
      List<String> reversed = new ArrayList<>(all);
      Collections.reverse(reversed);
      Interloper.takeReturnedBytes(table.stock());

      assertThat(table.guarded().get(new Get(key(5))).value()).isEqualTo(Q);
      assertThat(table.guarded().get(List.of(new Get(key(5)), new Get(key(2500))))).hasSize(2);
      assertThat(Interloper.takeReturnedBytes(table.stock())).isEqualTo(3);

      Filter isQ = new SingleColumnValueFilter(F, Q, CompareOperator.EQUAL, Q);
      Map<Scan, List<String>> scans =
          Map.of(
              new Scan(),
              all,
              new Scan().setReversed(true),
              reversed,
              new Scan().setRaw(true),
              all,
              new Scan().setRaw(true).setScanMetricsEnabled(true),
              all,
              new Scan().setLimit(2600),
              all.subList(0, 2600),
              new Scan().setMaxResultSize(1L << 30),
              all,
              new Scan().setRowPrefixFilter(Bytes.toBytes("000")),
              all.subList(0, 10),
              new Scan().setFilter(isQ),
              all);
      for (Map.Entry<Scan, List<String>> scan : scans.entrySet()) {
        assertThat(drain(table.guarded().getScanner(scan.getKey())))
            .map(row -> Bytes.toString(row.getRow()))
            .isEqualTo(scan.getValue());
        assertThat(Interloper.takeReturnedBytes(table.stock())).isLessThan(MOST_WASTED_BYTES);
        assertThat(table.connectAsync().getTable(table.name()).scanAll(scan.getKey()).get())
            .map(row -> Bytes.toString(row.getRow()))
            .isEqualTo(scan.getValue());
        assertThat(Interloper.takeReturnedBytes(table.stock())).isLessThan(MOST_WASTED_BYTES);

        assertThat(drain(table.connectAsync().getTable(table.name()).getScanner(scan.getKey())))
            .map(row -> Bytes.toString(row.getRow()))
            .isEqualTo(scan.getValue());
        assertThat(Interloper.takeReturnedBytes(table.stock())).isLessThan(MOST_WASTED_BYTES);
      }
    }
  }

  @Test
  void aReaderThatLosesEveryRaceStillFinishes() throws Exception {
    ExecutorService thread = Executors.newSingleThreadExecutor();
    try (SmallTable table = new SmallTable()) {
      table.observeWith(Interloper.class);
      Table writer = table.guarded();
      writer.put(put(chunked(1)));
      AtomicBoolean over = new AtomicBoolean();
      Future<?> writing =
          thread.submit(
              () -> {
                while (!over.get()) {
                  writer.put(put(chunked(1)));
                }
                return true;
              });
      try {
        for (Get get : List.of(new Get(ROW), new Get(ROW).addColumn(F, Q))) {
          get.setAttribute(Interloper.LOSES_EVERY_RACE, Q);
          assertThat(table.guarded().get(get).value()).isEqualTo(chunked(1));
        }
      } finally {
        over.set(true);
        writing.get();
      }
    } finally {
      thread.shutdown();
    }
  }

  private static byte[] key(int row) {
    return Bytes.toBytes("%04d".formatted(row));
  }
}
