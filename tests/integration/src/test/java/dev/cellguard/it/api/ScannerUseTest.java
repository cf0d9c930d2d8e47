package dev.cellguard.it.api;

import static dev.cellguard.it.api.SmallTable.F;
import static dev.cellguard.it.api.SmallTable.Q;
import static dev.cellguard.it.api.SmallTable.chunked;
import static dev.cellguard.it.api.SmallTable.drain;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.cellguard.Cellguard;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.filter.ColumnPrefixFilter;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.filter.FilterList;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.Test;

/** A guarded scanner may go through several stock ones, which its caller must not notice. */
class ScannerUseTest {
  private static final List<String> ROWS = List.of("a", "b", "c", "d", "e");
  private static final String LARGE_ROW = "c";

  @Test
  void aProgramMayChangeTheRowKeysThatItIsGiven() throws Exception {
    try (SmallTable table = new SmallTable()) {
      Table guarded = fill(table);
      Filter custom =
          new FilterList(
              FilterList.Operator.MUST_PASS_ONE,
              new ColumnPrefixFilter(Q),
              new WholeValueFilter(WholeValueFilter.Way.FORGIVING));
      List<Scan> scans = List.of(new Scan().setMaxResultSize(1), new Scan().setFilter(custom));
      List<List<String>> answers = new ArrayList<>();
      for (Scan scan : scans) {
        List<String> rows = new ArrayList<>();
        try (ResultScanner scanner = guarded.getScanner(scan)) {
          for (Result result : scanner) {
            rows.add(Bytes.toString(result.getRow()));
            result.getRow()[0] = 'z';
          }
        }
        answers.add(rows);
      }

      assertThat(answers).containsOnly(ROWS);
    }
  }

  @Test
  void aChangedRowKeyDoesNotEndALimitedScanInMidRow() throws Exception {
    try (SmallTable table = new SmallTable()) {
      Table guarded = table.guarded();
      guarded.put(SmallTable.put(Q).addColumn(F, F, Q));
      try (ResultScanner parts = guarded.getScanner(new Scan().setBatch(1).setLimit(1))) {
        parts.next().getRow()[0] = 'z';

        assertThat(drain(parts)).hasSize(1);
      }
    }
  }

  @Test
  void anInterruptIsNotLostBetweenTwoStockScanners() throws Exception {
    try (SmallTable table = new SmallTable();
        ResultScanner scanner = fill(table).getScanner(fromLargeRow())) {
      scanner.next();
      Thread.currentThread().interrupt();
      Throwable thrown = catchThrowable(() -> drain(scanner));

      // A scanner that reads ahead may never have to wait.
      assertThat(Thread.interrupted() || thrown instanceof InterruptedIOException).isTrue();
    }
  }

  @Test
  void aCloseIsNotLostBetweenTwoStockScanners() throws Exception {
    try (SmallTable table = new SmallTable()) {
      fill(table);
      Table stock = table.stock();
      AtomicReference<ResultScanner> toClose = new AtomicReference<>();
      Table closingMeanwhile =
          (Table)
              Proxy.newProxyInstance(
                  Table.class.getClassLoader(),
                  new Class<?>[] {Table.class},
                  (proxy, method, arguments) -> {
                    if (method.getName().equals("getScanner")
                        && !((Scan) arguments[0]).isRaw()
                        && toClose.get() != null) {
                      toClose.get().close();
                    }
                    return method.invoke(stock, arguments);
                  });
      // It starts over when a raw scan has found the large value.
      Scan scan = new Scan().setFilter(new WholeValueFilter(WholeValueFilter.Way.FORGIVING));
      try (Table guarded = Cellguard.wrap(closingMeanwhile);
          ResultScanner scanner = guarded.getScanner(scan)) {
        toClose.set(scanner);

        assertThat(scanner.next()).isNull();
      }
    }
  }

  /** Its first stock scanner is given up after one row, while that is still open. */
  private static Scan fromLargeRow() {
    return new Scan().withStartRow(Bytes.toBytes(LARGE_ROW)).setCaching(1);
  }

  private static Table fill(SmallTable table) throws IOException {
    Table guarded = table.guarded();
    for (String row : ROWS) {
      guarded.put(
          new Put(Bytes.toBytes(row)).addColumn(F, Q, row.equals(LARGE_ROW) ? chunked(1) : Q));
    }
    return guarded;
  }
}
