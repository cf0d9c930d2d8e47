package dev.cellguard.internal.backend;

import static java.util.Collections.singletonList;

import dev.cellguard.internal.compat.ClientVersion;
import dev.cellguard.internal.concurrent.Futures;
import dev.cellguard.internal.requests.Actions;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Append;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Increment;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.RetriesExhaustedWithDetailsException;
import org.apache.hadoop.hbase.client.Row;
import org.apache.hadoop.hbase.client.RowMutations;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.jspecify.annotations.Nullable;

/** A backend that makes each call on the calling thread. */
public final class SyncBackend implements Backend {
  private final Table stock;
  private final boolean retries;

  /** Wraps a stock table, which stays its owner's to close. */
  public SyncBackend(Table stock) {
    this(stock, true);
  }

  /** The same for a table that may be set to try each call only once. */
  public SyncBackend(Table stock, boolean retries) {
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
    return request.needsCellBlock()
        ? asSingleCall(request, sendAll(alone).get(0))
        : Nonces.sending(alone, () -> sendOne(request));
  }

  @Override
  public List<CompletableFuture<Reply>> sendAll(List<Request> requests) {
    return Nonces.sending(requests, () -> sendBatch(requests));
  }

  /** The call for several mutations of a row reports its failure once for each of them. */
  private static CompletableFuture<Reply> asSingleCall(
      Request request, CompletableFuture<Reply> reply) {
    Row row = request.row();
    Row write = row instanceof CheckAndMutate ? ((CheckAndMutate) row).getAction() : row;
    Throwable failure = reply.handle((value, error) -> error).join();
    if (failure == null
        || !(write instanceof RowMutations)
        || failure.getClass() == InterruptedIOException.class) {
      return reply;
    }
    List<Row> parts = new ArrayList<>(Actions.mutationsOf(write));
    return Futures.failed(
        new RetriesExhaustedWithDetailsException(
            Collections.nCopies(parts.size(), failure),
            parts,
            Collections.nCopies(parts.size(), request.failedServer())));
  }

  private CompletableFuture<Reply> sendOne(Request request) {
    try {
      return CompletableFuture.completedFuture(Reply.ofStock(call(request.row())));
    } catch (IOException e) {
      return Futures.failed(e);
    }
  }

  private List<CompletableFuture<Reply>> sendBatch(List<Request> requests) {
    List<Row> rows = new ArrayList<>(requests.size());
    requests.forEach(request -> rows.add(request.row()));
    Object[] outcomes = new Object[rows.size()];
    IOException failure = null;
    try {
      stock.batch(rows, outcomes);
    } catch (RetriesExhaustedWithDetailsException e) {
      failure = e;
      noteServers(requests, e);
    } catch (IOException e) {
      failure = e;
    } catch (InterruptedException e) {
      failure = Futures.interrupted(e);
    }
    List<CompletableFuture<Reply>> replies = new ArrayList<>(outcomes.length);
    for (Object outcome : outcomes) {
      Object known = outcome != null ? outcome : failure;
      replies.add(
          known instanceof Throwable
              ? Futures.failed((Throwable) known)
              : CompletableFuture.completedFuture(Reply.ofStock(known)));
    }
    return replies;
  }

  @Override
  public ResultScanner scan(Scan scan) throws IOException {
    return stock.getScanner(scan);
  }

  @Override
  public boolean stopsAtCursors() {
    return ClientVersion.IS_HBASE_2;
  }

  @Override
  public RegionInfo regionOf(byte[] row) throws IOException {
    return stock.getRegionLocator().getRegionLocation(row).getRegion();
  }

  @Override
  public boolean mayReplay() {
    return retries;
  }

  private @Nullable Object call(Row row) throws IOException {
    if (row instanceof Get) {
      return stock.get((Get) row);
    } else if (row instanceof Put) {
      stock.put((Put) row);
      return null;
    } else if (row instanceof Delete) {
      stock.delete((Delete) row);
      return null;
    } else if (row instanceof Append) {
      return stock.append((Append) row);
    } else if (row instanceof Increment) {
      return stock.increment((Increment) row);
    } else if (row instanceof RowMutations) {
      return stock.mutateRow((RowMutations) row);
    }
    return stock.checkAndMutate((CheckAndMutate) row);
  }

  private static void noteServers(List<Request> requests, RetriesExhaustedWithDetailsException e) {
    IdentityHashMap<Row, String> servers = new IdentityHashMap<>();
    for (int i = 0; i < e.getNumExceptions(); i++) {
      servers.put(e.getRow(i), e.getHostnamePort(i));
    }
    for (Request request : requests) {
      String server = servers.get(request.row());
      if (server != null) {
        request.failedAt(server);
      }
    }
  }
}
