package dev.cellguard.internal.client;

import dev.cellguard.internal.concurrent.Futures;
import dev.cellguard.internal.retry.RetryEngine;
import dev.cellguard.internal.stock.AsyncTransport;
import dev.cellguard.internal.table.Guard;
import java.io.IOException;
import java.util.concurrent.Executor;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.ScanResultConsumer;

/** An asynchronous table whose callbacks run in the caller's pool. */
final class PooledAsyncTable extends GuardedAsyncTable<ScanResultConsumer> {
  private final Executor pool;

  PooledAsyncTable(
      Guard guard,
      RetryEngine engine,
      AsyncTransport transport,
      AsyncTable<ScanResultConsumer> stock,
      Executor pool) {
    super(guard, engine, transport, stock);
    this.pool = pool;
  }

  @Override
  void callBack(Runnable completion) {
    Futures.completeOn(pool, completion);
  }

  @Override
  public void scan(Scan scan, ScanResultConsumer consumer) {
    pool.execute(() -> feed(scan, consumer));
  }

  private void feed(Scan scan, ScanResultConsumer consumer) {
    try (ResultScanner scanner = getScanner(scan)) {
      if (scan.isScanMetricsEnabled()) {
        consumer.onScanMetricsCreated(scanner.getScanMetrics());
      }
      Result result = scanner.next();
      while (result != null && consumer.onNext(result)) {
        result = scanner.next();
      }
      consumer.onComplete();
    } catch (IOException | RuntimeException | Error e) {
      consumer.onError(e);
    }
  }
}
