package dev.cellguard.it.api;

import static dev.cellguard.it.api.SmallTable.F;
import static dev.cellguard.it.api.SmallTable.Q;
import static dev.cellguard.it.api.SmallTable.ROW;
import static dev.cellguard.it.api.SmallTable.chunked;
import static dev.cellguard.it.api.SmallTable.drain;
import static dev.cellguard.it.api.SmallTable.put;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cellguard.Cellguard;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.CompareOperator;
import org.apache.hadoop.hbase.client.Append;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.filter.SubstringComparator;
import org.apache.hadoop.hbase.filter.ValueFilter;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Readers of every kind against whatever can take chunks from under them. */
class RacesTest {
  private static final Duration RACE = Duration.ofSeconds(3);

  /** What happens to each value after it is written. */
  enum Fate {
    OVERWRITTEN,
    COLUMN_DELETED,
    ROW_DELETED,
    APPENDED_TO,
    EXPIRED
  }

  @ParameterizedTest
  @EnumSource
  void readersSeeAWholeValueOrNone(Fate fate) throws Exception {
    ExecutorService threads = Executors.newCachedThreadPool();
    try (SmallTable table = new SmallTable()) {
      table.guarded().put(put(value(0)));
      AtomicBoolean over = new AtomicBoolean();
      Set<Long> seen = ConcurrentHashMap.newKeySet();
      List<Future<?>> others = new ArrayList<>();
      for (Callable<List<Result>> read : reads(table)) {
        others.add(threads.submit(repeat(over, () -> check(read.call(), fate, seen))));
      }
      others.add(threads.submit(repeat(over, table::flushAndCompact)));
      try {
        write(table, fate, seen);
      } finally {
        over.set(true);
      }
      for (Future<?> other : others) {
        other.get();
      }
      assertThat(seen).hasSizeGreaterThan(2);
    } finally {
      threads.shutdownNow();
    }
  }

  /** Closing a connection reclaims at once, which keeps reclaiming close behind the writes. */
  private static void write(SmallTable table, Fate fate, Set<Long> seen) throws Exception {
    long end = System.nanoTime() + RACE.toNanos();
    for (long seed = 1; System.nanoTime() < end || (seen.size() < 5 && seed < 5000); ) {
      try (Connection connection = Cellguard.connect(table.settings());
          Table writer = connection.getTable(table.name())) {
        for (int i = 0; i < 10; i++) {
          Put put = put(value(seed++));
          writer.put(fate == Fate.EXPIRED ? put.setTTL(5 + 3 * i) : put);
          Thread.sleep(i);
          switch (fate) {
            case COLUMN_DELETED -> writer.delete(new Delete(ROW).addColumns(F, Q));
            case ROW_DELETED -> writer.delete(new Delete(ROW));
            case APPENDED_TO -> writer.append(new Append(ROW).addColumn(F, Q, Q));
            case OVERWRITTEN, EXPIRED -> {}
          }
          Thread.sleep(2);
        }
      }
    }
  }

  private static List<Callable<List<Result>>> reads(SmallTable table) throws IOException {
    Table sync = table.guarded();
    AsyncTable<?> async = table.connectAsync().getTable(table.name());
    Filter anything = new ValueFilter(CompareOperator.NOT_EQUAL, new SubstringComparator("absent"));
    return List.of(
        () -> List.of(sync.get(new Get(ROW))),
        () -> List.of(async.get(new Get(ROW).addColumn(F, Q).setFilter(anything)).get()),
        () -> drain(sync.getScanner(new Scan().setBatch(1).setAllowPartialResults(true))),
        () -> drain(sync.getScanner(new Scan().setRaw(true).setFilter(anything))),
        () -> async.scanAll(new Scan().setFilter(anything).setLimit(1)).get());
  }

  private static void check(List<Result> results, Fate fate, Set<Long> seen) {
    List<Cell> cells =
        results.stream()
            .filter(result -> !result.isEmpty())
            .flatMap(result -> result.listCells().stream())
            .toList();
    if (fate == Fate.OVERWRITTEN || fate == Fate.APPENDED_TO) {
      assertThat(cells).hasSize(1);
    }
    for (Cell cell : cells) {
      if (cell.getType() == Cell.Type.Put) {
        byte[] actual = CellUtil.cloneValue(cell);
        byte[] whole = value(Bytes.toLong(actual));
        assertThat(Arrays.equals(actual, whole) || Arrays.equals(actual, Bytes.add(whole, Q)))
            .as("a whole value")
            .isTrue();
        seen.add(Bytes.toLong(actual));
      }
    }
  }

  /** A value that names its own seed. */
  private static byte[] value(long seed) {
    return Bytes.add(Bytes.toBytes(seed), chunked(seed));
  }

  private interface Step {
    void run() throws Exception;
  }

  private static Callable<Boolean> repeat(AtomicBoolean over, Step step) {
    return () -> {
      while (!over.get()) {
        step.run();
      }
      return true;
    };
  }
}
