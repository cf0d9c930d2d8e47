package dev.cellguard.internal.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.cellguard.internal.backend.Reply;
import dev.cellguard.internal.concurrent.Futures;
import dev.cellguard.internal.read.ScanRelay;
import dev.cellguard.internal.requests.Actions;
import dev.cellguard.internal.requests.DetachedActions;
import dev.cellguard.internal.retry.RetryEngine;
import dev.cellguard.internal.stock.AsyncTransport;
import dev.cellguard.internal.table.Call;
import dev.cellguard.internal.table.Guard;
import dev.cellguard.internal.table.TableOperations;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.client.AdvancedScanResultConsumer;
import org.apache.hadoop.hbase.client.Append;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.CheckAndMutateResult;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Increment;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Row;
import org.apache.hadoop.hbase.client.RowMutations;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.ScanResultConsumerBase;
import org.apache.hadoop.hbase.filter.Filter;
import org.jspecify.annotations.Nullable;

/** The asynchronous table, but for where its callbacks run. */
abstract class GuardedAsyncTable<C extends ScanResultConsumerBase> extends StockAsyncTable<C> {
  private final Guard guard;
  private final RetryEngine engine;
  private final AsyncTransport transport;
  private final TableOperations operations;
  private final long clientLimitBytes;

  /**
   * All I/O goes through {@code transport}, so that it never waits for a thread of the caller's
   * pool.
   */
  GuardedAsyncTable(
      Guard guard, RetryEngine engine, AsyncTransport transport, AsyncTable<C> stock) {
    super(stock);
    this.guard = guard;
    this.engine = engine;
    this.transport = transport;
    this.operations = guard.nonBlocking(engine.backend(transport));
    this.clientLimitBytes = guard.settings().clientCellLimitBytes;
  }

  /** Runs the code that completes a caller's future. */
  abstract void callBack(Runnable completion);

  /** Makes the future of one action, on the caller's thread. */
  <T> CompletableFuture<T> newFuture() {
    return new CompletableFuture<>();
  }

  @Override
  public Configuration getConfiguration() {
    return guard.configuration();
  }

  @Override
  public CompletableFuture<Result> get(Get get) {
    return submit(get, Reply::row);
  }

  @Override
  public List<CompletableFuture<Result>> get(List<Get> gets) {
    return submitAll(gets, getReadRpcTimeout(MILLISECONDS), Reply::row);
  }

  @Override
  public CompletableFuture<Void> put(Put put) {
    return submit(put, outcome -> null);
  }

  @Override
  public List<CompletableFuture<Void>> put(List<Put> puts) {
    return submitAll(puts, getWriteRpcTimeout(MILLISECONDS), outcome -> null);
  }

  @Override
  public CompletableFuture<Void> delete(Delete delete) {
    return submit(delete, outcome -> null);
  }

  @Override
  public List<CompletableFuture<Void>> delete(List<Delete> deletes) {
    return submitAll(deletes, getWriteRpcTimeout(MILLISECONDS), outcome -> null);
  }

  @Override
  public CompletableFuture<Result> append(Append append) {
    return submit(append, Reply::row);
  }

  @Override
  public CompletableFuture<Result> increment(Increment increment) {
    return submit(increment, Reply::row);
  }

  @Override
  public CompletableFuture<Result> mutateRow(RowMutations mutations) {
    return submit(mutations, Reply::row);
  }

  @Override
  public CompletableFuture<CheckAndMutateResult> checkAndMutate(CheckAndMutate conditional) {
    return submit(conditional, Reply::verdict);
  }

  @Override
  public List<CompletableFuture<CheckAndMutateResult>> checkAndMutate(
      List<CheckAndMutate> conditionals) {
    return submitAll(conditionals, getRpcTimeout(MILLISECONDS), Reply::verdict);
  }

  @Override
  @SuppressWarnings("deprecation") // Existing programs call it.
  public CheckAndMutateBuilder checkAndMutate(byte[] row, byte[] family) {
    return new AsyncConditionBuilder(this, ConditionDraft.onColumn(row, family));
  }

  @Override
  @SuppressWarnings("deprecation") // Existing programs call it.
  public CheckAndMutateWithFilterBuilder checkAndMutate(byte[] row, Filter filter) {
    return new AsyncConditionBuilder(this, ConditionDraft.onFilter(row, filter));
  }

  @Override
  @SuppressWarnings("unchecked") // The stock client casts in the same way.
  public <T> List<CompletableFuture<T>> batch(List<? extends Row> actions) {
    return submitAll(actions, getRpcTimeout(MILLISECONDS), outcome -> (T) outcome.toBatchResult());
  }

  @Override
  public ResultScanner getScanner(Scan scan) {
    try {
      return operations.scan(scan);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public CompletableFuture<List<Result>> scanAll(Scan scan) {
    CompletableFuture<List<Result>> future = new CompletableFuture<>();
    List<Result> all = new ArrayList<>();
    relay(
        scan,
        new AdvancedScanResultConsumer() {
          @Override
          public void onNext(Result[] results, ScanController controller) {
            Collections.addAll(all, results);
          }

          @Override
          public void onError(Throwable error) {
            callBack(() -> future.completeExceptionally(error));
          }

          @Override
          public void onComplete() {
            callBack(() -> future.complete(all));
          }
        });
    return future;
  }

  void relay(Scan scan, AdvancedScanResultConsumer consumer) {
    try {
      ScanRelay.start(
          operations.resolver(scan), consumer, transport::scan, guard.workers().blocking());
    } catch (IOException e) {
      consumer.onError(e);
    }
  }

  <T> CompletableFuture<T> submit(Row action, Function<Reply, @Nullable T> convert) {
    checkLikeStock(action);
    return toCaller(operations.submit(DetachedActions.of(action), clientLimitBytes), convert);
  }

  /** Every list goes as a batch, with the RPC timeout that the stock client gives that list. */
  private <T> List<CompletableFuture<T>> submitAll(
      List<? extends Row> actions, long rpcTimeoutMs, Function<Reply, @Nullable T> convert) {
    actions.forEach(this::checkLikeStock);
    List<CompletableFuture<T>> futures = new ArrayList<>(actions.size());
    List<Row> copies = new ArrayList<>(actions);
    copies.replaceAll(DetachedActions::of);
    TableOperations timed =
        rpcTimeoutMs == getRpcTimeout(MILLISECONDS)
            ? operations
            : guard.nonBlocking(engine.backend(transport.withRpcTimeoutMs(rpcTimeoutMs)));
    for (Call call : timed.submitAll(copies, clientLimitBytes)) {
      futures.add(toCaller(call, convert));
    }
    return futures;
  }

  private void checkLikeStock(Row action) {
    for (Mutation mutation : Actions.mutationsOf(action)) {
      if (mutation instanceof Put) {
        operations.checkLikeStock((Put) mutation, clientLimitBytes);
      }
    }
  }

  /**
   * A derived future would show its callbacks a CompletionException, where stock shows the cause.
   */
  private <T> CompletableFuture<T> toCaller(Call call, Function<Reply, @Nullable T> convert) {
    CompletableFuture<T> future = newFuture();
    Futures.onDone(
        call,
        (outcome, failure) ->
            callBack(
                () ->
                    Futures.complete(
                        future, failure == null ? convert.apply(outcome) : null, failure)));
    // As on the stock client, a future that its holder has cancelled or timed out ends the retries.
    Futures.onDone(
        future,
        (value, failure) -> {
          if (!call.isDone()) {
            call.cancel(false);
          }
        });
    return future;
  }
}
