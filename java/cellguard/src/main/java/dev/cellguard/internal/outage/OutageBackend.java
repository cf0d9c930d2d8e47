package dev.cellguard.internal.outage;

import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.backend.ForwardingBackend;
import dev.cellguard.internal.backend.Request;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;

/** A table whose requests wait out outages. A request that succeeds costs two checks. */
final class OutageBackend extends ForwardingBackend {
  private final Outages outages;
  private final Routes routes;
  private final Gates gates;

  OutageBackend(Outages outages, Routes routes) {
    this.outages = outages;
    this.routes = routes;
    this.gates = outages.gates(routes.plain().table());
  }

  @Override
  protected Backend delegate() {
    return routes.plain();
  }

  @Override
  public CompletableFuture<Object> send(Request request) {
    List<Request> requests = Collections.singletonList(request);
    long startNanos = System.nanoTime();
    if (!isQuick(request)) {
      return delivery(false, startNanos).start(requests).get(0);
    }
    CompletableFuture<Object> reply = routes.quick().send(request);
    return hasSucceeded(reply)
        ? reply
        : delivery(false, startNanos).follow(requests, Collections.singletonList(reply)).get(0);
  }

  @Override
  public List<CompletableFuture<Object>> sendAll(List<Request> requests) {
    long startNanos = System.nanoTime();
    for (Request request : requests) {
      if (!isQuick(request)) {
        return delivery(true, startNanos).start(requests);
      }
    }
    List<CompletableFuture<Object>> replies = routes.quick().sendAll(requests);
    for (CompletableFuture<Object> reply : replies) {
      if (!hasSucceeded(reply)) {
        return delivery(true, startNanos).follow(requests, replies);
      }
    }
    return replies;
  }

  @Override
  public ResultScanner scan(Scan scan) throws IOException {
    return routes.scan(scan);
  }

  @Override
  public RegionInfo regionOf(byte[] row) throws IOException {
    try {
      // This is the cache that requests keep fresh.
      return routes.quick().regionOf(row);
    } catch (IOException e) {
      return routes.plain().regionOf(row);
    }
  }

  /** A request is renewed before it takes the patient path. */
  @Override
  public boolean mayReplay() {
    return false;
  }

  private boolean isQuick(Request request) {
    return !Delivery.needsStockRetries(request.row())
        && gates.absenceOf(request.row().getRow()) == null;
  }

  private static boolean hasSucceeded(CompletableFuture<Object> reply) {
    return reply.isDone() && !reply.isCompletedExceptionally();
  }

  private Delivery delivery(boolean asBatch, long startNanos) {
    return new Delivery(outages, gates, routes, asBatch, startNanos);
  }
}
