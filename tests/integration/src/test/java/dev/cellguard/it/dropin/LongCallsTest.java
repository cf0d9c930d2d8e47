package dev.cellguard.it.dropin;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cellguard.testing.EmbeddedHBase;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.apache.hadoop.hbase.CompareOperator;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.filter.SkipFilter;
import org.apache.hadoop.hbase.filter.SubstringComparator;
import org.apache.hadoop.hbase.filter.ValueFilter;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.Test;

/** Scans and lists, whose work goes on long after their first request. */
class LongCallsTest extends Fixture {
  @Override
  EmbeddedHBase server() {
    return EmbeddedHBase.shared();
  }

  @Test
  void aScanMayBeUsedAgainOnceItsScannerIsOpen() throws Exception {
    Table table = guarded().getTable(name);
    byte[] apple = Bytes.toBytes("apple");
    table.put(List.of(put("a", apple), put("b", Bytes.toBytes("berry"))));
    Scan scan = new Scan().addColumn(F, Q).setFilter(containing("apple"));

    ResultScanner blocking = table.getScanner(scan);
    ResultScanner async = guardedAsync().getTable(name).getScanner(scan);
    scan.setFilter(containing("berry"));

    assertThat(blocking.next(9)).extracting(Result::value).containsExactly(apple);
    assertThat(async.next(9)).extracting(Result::value).containsExactly(apple);
  }

  /** A filter that runs on the client. */
  private static Filter containing(String text) {
    return new SkipFilter(new ValueFilter(CompareOperator.EQUAL, new SubstringComparator(text)));
  }

  @Test
  void aListMayNeedMoreRequestsThanAStackHasRoomFor() throws Exception {
    Table table = guarded("hbase.ipc.max.request.size=131072").getTable(name);
    List<Put> puts = new ArrayList<>();
    for (int i = 0; i < 600; i++) {
      puts.add(put("r" + i, new byte[40 << 10]));
    }
    FutureTask<?> call =
        new FutureTask<>(
            () -> {
              table.put(puts);
              return null;
            });
    Thread caller = new Thread(null, call, "caller", 256 << 10);
    caller.setDaemon(true);

    caller.start();
    call.get(100, SECONDS);

    assertThat(requests()).hasSize(puts.size()).allMatch(seen -> seen.actions() == 1);
  }
}
