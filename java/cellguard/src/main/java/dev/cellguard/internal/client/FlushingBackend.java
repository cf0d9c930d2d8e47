package dev.cellguard.internal.client;

import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.backend.ForwardingBackend;
import dev.cellguard.internal.backend.Reply;
import dev.cellguard.internal.backend.Request;
import dev.cellguard.internal.concurrent.Futures;
import dev.cellguard.internal.table.Guard;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.Mutation;

/** Writes through a stock mutator and flushes at once. A mutator cannot read, so others do that. */
final class FlushingBackend extends ForwardingBackend {
  private final BufferedMutator stock;
  private final Guard.Cluster cluster;

  FlushingBackend(BufferedMutator stock, Guard.Cluster cluster) {
    this.stock = stock;
    this.cluster = cluster;
  }

  @Override
  protected Backend delegate() {
    return cluster.backend(table());
  }

  @Override
  public TableName table() {
    return stock.getName();
  }

  @Override
  public CompletableFuture<Reply> send(Request request) {
    if (!(request.row() instanceof Mutation)) {
      return delegate().send(request);
    }
    try {
      stock.mutate((Mutation) request.row());
      stock.flush();
      return CompletableFuture.completedFuture(Reply.EMPTY);
    } catch (IOException e) {
      return Futures.failed(e);
    }
  }

  @Override
  public List<CompletableFuture<Reply>> sendAll(List<Request> requests) {
    return requests.stream().map(this::send).collect(Collectors.toList());
  }

  @Override
  public boolean mayReplay() {
    return true;
  }
}
