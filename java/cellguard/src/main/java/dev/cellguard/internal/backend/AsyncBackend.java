package dev.cellguard.internal.backend;

import static java.util.Collections.singletonList;
import static java.util.Objects.requireNonNull;

import dev.cellguard.internal.concurrent.Futures;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Append;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Increment;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.RetriesExhaustedException;
import org.apache.hadoop.hbase.client.Row;
import org.apache.hadoop.hbase.client.RowMutations;
import org.apache.hadoop.hbase.client.Scan;

/** A backend whose futures complete on the stock client's event loops. */
public final class AsyncBackend implements Backend {
  private final AsyncTable<?> stock;
  private final boolean retries;

  /** Wraps a stock table. */
  public AsyncBackend(AsyncTable<?> stock) {
    this(stock, true);
  }

  /** The same for a table that may be set to try each call only once. */
  public AsyncBackend(AsyncTable<?> stock, boolean retries) {
    this.stock = stock;
    this.retries = retries;
  }

  @Override
  public TableName table() {
    return stock.getName();
  }

  @Override
  public CompletableFuture<Reply> send(Request request) {
    List<Request> alone = singletonList(request);
    if (!request.needsCellBlock()) {
      return toReply(Nonces.sending(alone, () -> call(request.row())));
    }
    // A list of puts has the write timeout, as a single put does.
    return asSingleCall(
        request.row() instanceof Put
            ? toReply(stock.put(singletonList((Put) request.row())).get(0))
            : sendAll(alone).get(0));
  }

  @Override
  public List<CompletableFuture<Reply>> sendAll(List<Request> requests) {
    List<Row> rows = new ArrayList<>(requests.size());
    requests.forEach(request -> rows.add(request.row()));
    List<CompletableFuture<Reply>> replies = new ArrayList<>(rows.size());
    Nonces.sending(requests, () -> stock.batch(rows)).forEach(reply -> replies.add(toReply(reply)));
    return replies;
  }

  @Override
  public ResultScanner scan(Scan scan) {
    return stock.getScanner(scan);
  }

  @Override
  public boolean stopsAtCursors() {
    return false;
  }

  @Override
  public RegionInfo regionOf(byte[] row) throws IOException {
    return Futures.await(stock.getRegionLocator().getRegionLocation(row)).getRegion();
  }

  @Override
  public boolean mayReplay() {
    return retries;
  }

  private CompletableFuture<?> call(Row row) {
    if (row instanceof Get) {
      return stock.get((Get) row);
    } else if (row instanceof Put) {
      return stock.put((Put) row);
    } else if (row instanceof Delete) {
      return stock.delete((Delete) row);
    } else if (row instanceof Append) {
      return stock.append((Append) row);
    } else if (row instanceof Increment) {
      return stock.increment((Increment) row);
    } else if (row instanceof RowMutations) {
      return stock.mutateRow((RowMutations) row);
    }
    return stock.checkAndMutate((CheckAndMutate) row);
  }

  /** A batch wraps even a final refusal, which the call for one write throws as it is. */
  private static CompletableFuture<Reply> asSingleCall(CompletableFuture<Reply> reply) {
    CompletableFuture<Reply> single = new CompletableFuture<>();
    Futures.onDone(
        reply,
        (value, failure) -> {
          Throwable error = failure == null ? null : Futures.unwrap(failure);
          boolean wrapsRefusal =
              error instanceof RetriesExhaustedException
                  && error.getCause() instanceof DoNotRetryIOException;
          Futures.complete(single, value, wrapsRefusal ? requireNonNull(error).getCause() : error);
        });
    return single;
  }

  private static CompletableFuture<Reply> toReply(CompletableFuture<?> reply) {
    return reply.thenApply(Reply::ofStock);
  }
}
