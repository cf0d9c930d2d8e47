package dev.cellguard.internal.client;

import dev.cellguard.internal.retry.RetryEngine;
import dev.cellguard.internal.stock.AsyncTransport;
import dev.cellguard.internal.table.Guard;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.hadoop.hbase.client.Table;

/**
 * The table under HBase 3's blocking adapter. The adapter leaves a call running when its thread is
 * interrupted, and a write that has thrown must never be sent later.
 */
final class AwaitedAsyncTable extends RawAsyncTable {
  private static final ThreadLocal<List<CompletableFuture<?>>> AWAITED =
      ThreadLocal.withInitial(ArrayList::new);

  AwaitedAsyncTable(Guard guard, RetryEngine engine, AsyncTransport transport) {
    super(guard, engine, transport);
  }

  /** Makes each method of an adapter over such a table end the calls that it leaves behind. */
  static Table endingCalls(Table adapter) {
    return Proxies.following(
        Table.class,
        adapter,
        () -> {
          AWAITED.get().forEach(call -> call.cancel(false));
          AWAITED.remove();
        });
  }

  @Override
  <T> CompletableFuture<T> newFuture() {
    CompletableFuture<T> future = new CompletableFuture<>();
    AWAITED.get().add(future);
    return future;
  }
}
