package dev.cellguard.bench;

import dev.cellguard.Cellguard;
import dev.cellguard.testing.ScratchTable;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Table;

/** What the sync client costs where it has nothing to do. */
final class SmallScenario implements Scenario {
  @Override
  public String name() {
    return "small";
  }

  @Override
  public String description() {
    return "small rows through Table, against the stock client";
  }

  @Override
  public void run(Bench bench) throws Exception {
    try (Connection guarded = Cellguard.connect(bench.configuration());
        Connection stock = ConnectionFactory.createConnection(bench.configuration());
        ScratchTable scratch = ScratchTable.create(stock);
        Table guardedTable = guarded.getTable(scratch.name());
        Table stockTable = stock.getTable(scratch.name())) {
      new SmallWork(bench, new SmallCalls.Sync(guardedTable), new SmallCalls.Sync(stockTable))
          .measure(scratch);
    }
  }
}
