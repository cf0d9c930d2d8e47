package dev.cellguard.internal.retry;

import static java.util.Collections.singletonList;

import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.backend.ForwardingBackend;
import dev.cellguard.internal.backend.Reply;
import dev.cellguard.internal.backend.Request;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * A table for writes that no caller waits for. They outlast any outage, hold no thread meanwhile,
 * and keep their order within each row.
 */
public final class BackgroundBackend extends ForwardingBackend {
  private final RetryEngine engine;
  private final Transport transport;
  private final Executor executor;
  private final Runnable onWait;
  private final List<RetryLoop> loops = new ArrayList<>(1);
  private @Nullable IOException cancellation;

  BackgroundBackend(RetryEngine engine, Transport transport, Executor executor, Runnable onWait) {
    this.engine = engine;
    this.transport = transport;
    this.executor = executor;
    this.onWait = onWait;
  }

  @Override
  protected Backend delegate() {
    return transport;
  }

  /** Single requests are the reads and rewrites of a step that blocks until it has them. */
  @Override
  public CompletableFuture<Reply> send(Request request) {
    return sendForStep(request, RetryLoop.Mode.IN_ORDER);
  }

  @Override
  public Backend impatient() {
    return new ForwardingBackend() {
      @Override
      protected Backend delegate() {
        return transport;
      }

      @Override
      public CompletableFuture<Reply> send(Request request) {
        return sendForStep(request, RetryLoop.Mode.IMPATIENT);
      }

      @Override
      public List<CompletableFuture<Reply>> sendAll(List<Request> requests) {
        return deliver(requests, true, RetryLoop.Mode.IMPATIENT, engine.scheduler::runApart);
      }
    };
  }

  private CompletableFuture<Reply> sendForStep(Request request, RetryLoop.Mode mode) {
    return deliver(singletonList(request), false, mode, engine.scheduler::runApart).get(0);
  }

  @Override
  public List<CompletableFuture<Reply>> sendAll(List<Request> requests) {
    return deliver(requests, true, RetryLoop.Mode.IN_ORDER, executor);
  }

  /** Tells whether some request waits for its region, and not for a server's reply. */
  public synchronized boolean isWaiting() {
    return loops.stream().anyMatch(RetryLoop::isWaiting);
  }

  /** Ends every request, as failed with {@code why} or as unknown. Nothing is sent after this. */
  public void cancel(IOException why) {
    List<RetryLoop> running;
    synchronized (this) {
      cancellation = why;
      running = new ArrayList<>(loops);
    }
    running.forEach(loop -> loop.cancel(why));
  }

  private List<CompletableFuture<Reply>> deliver(
      List<Request> requests, boolean asBatch, RetryLoop.Mode mode, Executor later) {
    long nowMs = engine.scheduler.nowMs();
    requests.forEach(request -> request.begin(nowMs));
    RetryBudget budget = transport.budget().inBackground();
    RetryLoop loop =
        new RetryLoop(
            engine,
            transport,
            transport.blocks() ? budget.ofBatch() : budget,
            mode,
            later,
            onWait,
            requests,
            asBatch);
    IOException why;
    synchronized (this) {
      loops.add(loop);
      why = cancellation;
    }
    if (why == null) {
      loop.start();
    } else {
      loop.cancel(why);
    }
    return loop.results();
  }
}
