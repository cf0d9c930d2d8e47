package dev.cellguard.internal.retry;

import static java.util.Collections.singletonList;

import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.backend.ForwardingBackend;
import dev.cellguard.internal.backend.Reply;
import dev.cellguard.internal.backend.Request;
import dev.cellguard.internal.concurrent.Futures;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.hadoop.hbase.TableName;

/** A table whose callers wait out outages. A request that succeeds at once needs no retry loop. */
final class RetryingBackend extends ForwardingBackend {
  private final RetryEngine engine;
  private final Transport transport;
  private final TableName table;
  private final RetryLoop.Mode mode;

  RetryingBackend(RetryEngine engine, Transport transport, RetryLoop.Mode mode) {
    this.engine = engine;
    this.transport = transport;
    this.table = transport.table();
    this.mode = mode;
  }

  @Override
  protected Backend delegate() {
    return transport;
  }

  @Override
  public CompletableFuture<Reply> send(Request request) {
    return transport.retries(request)
        ? transport.send(request)
        : deliver(singletonList(request), false).get(0);
  }

  @Override
  public List<CompletableFuture<Reply>> sendAll(List<Request> requests) {
    return requests.isEmpty() ? Collections.emptyList() : deliver(requests, true);
  }

  @Override
  public Backend impatient() {
    return new RetryingBackend(engine, transport, RetryLoop.Mode.IMPATIENT);
  }

  private List<CompletableFuture<Reply>> deliver(List<Request> requests, boolean asBatch) {
    long nowMs = engine.scheduler.nowMs();
    boolean isClear = true;
    for (Request request : requests) {
      isClear &=
          request.begin(nowMs) && engine.gates.absenceOf(table, request.row().getRow()) == null;
    }
    List<CompletableFuture<Reply>> replies =
        isClear ? RetryLoop.send(transport, requests, asBatch) : null;
    if (replies != null && haveSucceeded(replies)) {
      return replies;
    }

    CallingThread caller = transport.blocks() ? new CallingThread(engine.scheduler) : null;
    RetryBudget budget =
        asBatch && caller != null ? transport.budget().ofBatch() : transport.budget();
    Executor executor = caller != null ? caller : engine.scheduler::runRetry;
    RetryLoop loop =
        new RetryLoop(engine, transport, budget, mode, executor, () -> {}, requests, asBatch);
    if (replies == null) {
      loop.start();
    } else {
      loop.follow(replies);
    }
    if (caller != null) {
      try {
        caller.runUntil(loop.results());
      } catch (InterruptedException e) {
        loop.cancel(Futures.interruptedCall(e));
      }
    }
    return loop.results();
  }

  private static boolean haveSucceeded(List<CompletableFuture<Reply>> replies) {
    for (CompletableFuture<Reply> reply : replies) {
      if (!reply.isDone() || reply.isCompletedExceptionally()) {
        return false;
      }
    }
    return true;
  }
}
