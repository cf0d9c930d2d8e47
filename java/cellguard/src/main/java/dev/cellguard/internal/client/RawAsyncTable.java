package dev.cellguard.internal.client;

import dev.cellguard.internal.retry.RetryEngine;
import dev.cellguard.internal.stock.AsyncTransport;
import dev.cellguard.internal.table.Guard;
import org.apache.hadoop.hbase.client.AdvancedScanResultConsumer;
import org.apache.hadoop.hbase.client.Scan;

/** An asynchronous table whose callbacks run on the thread that has the answer. */
class RawAsyncTable extends GuardedAsyncTable<AdvancedScanResultConsumer> {
  RawAsyncTable(Guard guard, RetryEngine engine, AsyncTransport transport) {
    super(guard, engine, transport, transport.stock());
  }

  @Override
  void callBack(Runnable completion) {
    completion.run();
  }

  @Override
  public void scan(Scan scan, AdvancedScanResultConsumer consumer) {
    relay(scan, consumer);
  }
}
