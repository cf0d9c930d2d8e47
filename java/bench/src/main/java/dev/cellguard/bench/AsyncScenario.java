package dev.cellguard.bench;

import dev.cellguard.GuardedAsyncConnection;
import dev.cellguard.testing.ScratchTable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;

/** What the async client costs where it has nothing to do. */
final class AsyncScenario implements Scenario {
  @Override
  public String name() {
    return "async";
  }

  @Override
  public String description() {
    return "small rows through AsyncTable, against the stock client";
  }

  @Override
  public void run(Bench bench) throws Exception {
    Configuration conf = bench.configuration();
    Configuration hooked = bench.configuration();
    hooked.set("hbase.client.async.connection.impl", GuardedAsyncConnection.class.getName());
    try (Connection setup = ConnectionFactory.createConnection(conf);
        ScratchTable scratch = ScratchTable.create(setup);
        AsyncConnection guarded = ConnectionFactory.createAsyncConnection(hooked).join();
        AsyncConnection stock = ConnectionFactory.createAsyncConnection(conf).join()) {
      new SmallWork(
              bench,
              new SmallCalls.Async(guarded.getTable(scratch.name())),
              new SmallCalls.Async(stock.getTable(scratch.name())))
          .measure(scratch);
    }
  }
}
