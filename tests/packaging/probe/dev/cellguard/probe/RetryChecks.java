package dev.cellguard.probe;

import static dev.cellguard.probe.Values.FAMILY;
import static dev.cellguard.probe.Values.PLAIN;
import static dev.cellguard.probe.Values.QUALIFIER;
import static dev.cellguard.probe.Values.put;
import static dev.cellguard.probe.Values.require;

import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.RetriesExhaustedException;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;

/** What rests on the stock client's private parts, which differ from one version to the next. */
final class RetryChecks {
  private RetryChecks() {}

  static void run(Configuration hooked, TableName name) throws Exception {
    // With this pause, a call that the stock client retried would not end in time.
    Configuration conf = new Configuration(hooked);
    conf.setInt("hbase.client.pause", 100_000);
    Configuration brief = new Configuration(conf);
    brief.set("cellguard.outage.wait", "500ms");
    ExecutorService threads = Executors.newCachedThreadPool();
    try (Connection connection = ConnectionFactory.createConnection(conf);
        Connection hasty = ConnectionFactory.createConnection(brief);
        AsyncConnection async = ConnectionFactory.createAsyncConnection(conf).get();
        Connection plain = ConnectionFactory.createConnection(hooked);
        Admin admin = plain.getAdmin();
        Table table = connection.getTable(name)) {
      for (Object guarded :
          List.of(connection, table, async, async.getTable(name), async.getTable(name, threads))) {
        require("reflection", guarded.getClass().getMethods().length > 0);
      }
      require("the admin's connection", admin.getConnection() == plain);

      byte[] counter = Bytes.toBytes("o-counter");
      byte[] region = admin.getRegions(name).get(0).getRegionName();
      admin.unassign(region);
      List<Future<?>> calls =
          List.of(
              threads.submit(() -> table.incrementColumnValue(counter, FAMILY, QUALIFIER, 1)),
              threads.submit(() -> table.get(List.of(Values.get("o1"), Values.get("o2")))),
              threads.submit(() -> table.getScanner(Values.scan("o")).next()),
              async.getTable(name).incrementColumnValue(counter, FAMILY, QUALIFIER, 1));
      try {
        hasty.getTable(name).put(put("o1", PLAIN));
        require("a put to an absent region", false);
      } catch (RetriesExhaustedException expected) {
        admin.assign(region);
      }
      for (Future<?> call : calls) {
        call.get(40, TimeUnit.SECONDS);
      }
      require("increments", table.incrementColumnValue(counter, FAMILY, QUALIFIER, 0) == 2);
    } finally {
      threads.shutdownNow();
    }
  }
}
