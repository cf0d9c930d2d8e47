package dev.cellguard.internal.table;

import static java.util.Objects.requireNonNull;

import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.backend.Nonces;
import dev.cellguard.internal.backend.RegionAwayException;
import dev.cellguard.internal.backend.Reply;
import dev.cellguard.internal.backend.Request;
import dev.cellguard.internal.concurrent.Futures;
import dev.cellguard.internal.concurrent.ReplyBudget;
import dev.cellguard.internal.retry.Fault;
import dev.cellguard.internal.retry.Regions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Result;
import org.jspecify.annotations.Nullable;

/**
 * Drives calls to their outcomes, one request at a time.
 *
 * <p>Calls are prepared only as their request fills, so a long list is never coded all at once.
 * Quick steps run on whichever thread reaches them and the others on {@code slow}, which for the
 * blocking client is the calling thread too.
 *
 * <p>A slow step holds a shared thread or part of the fetch budget, so it does not wait for an
 * absent region, but ends with a {@link RegionAwayException}. The waiting is left to a request, in
 * the retry engine like any other. If the step was finishing a read, that read is sent again.
 * Otherwise an existence check of the row is sent, and the step runs again after its answer.
 */
final class CallDispatcher {
  /** Well below what a server takes, because a request is copied on both sides while in flight. */
  private static final long BATCH_BYTES = 64 << 20;

  /**
   * The most bytes of a batch with an increment or append. The reply to those can point into the
   * request, which HBase frees first. Netty unmaps a 4 MiB block of its pool that empties after it
   * was a quarter full, and then the server crashes: 2.6.4 does at 1100 KiB, and not at 1000. Half
   * of that leaves room for what is not weighed.
   */
  private static final long COUNTER_BATCH_BYTES = 512 << 10;

  /** A smaller reply, such as a chunked value's envelope, is never worth fetching twice. */
  private static final long BULKY_REPLY_BYTES = 64 << 10;

  private final Backend backend;
  private final Executor slow;
  private final @Nullable ReplyBudget replyBudget;
  private final boolean asBatch;
  private final long batchBytes;

  CallDispatcher(
      Backend backend,
      Executor slow,
      @Nullable ReplyBudget replyBudget,
      boolean asBatch,
      long requestPayloadBytes) {
    this.backend = backend;
    this.slow = slow;
    this.replyBudget = replyBudget;
    this.asBatch = asBatch;
    // Half, since a batch also carries row keys, attributes and filters that are not weighed.
    this.batchBytes = Math.min(BATCH_BYTES, requestPayloadBytes / 2);
  }

  /**
   * An unchecked exception from the stock client reaches the caller if its thread is still here.
   */
  void start(List<Call> calls) {
    send(calls, false);
  }

  /** A loop, because a blocking list can need more requests than a stack has room for. */
  private void send(List<Call> calls, boolean isOffloaded) {
    for (List<Call> left = calls; !left.isEmpty(); left = sendNext(left)) {
      if (!isOffloaded && !areQuick(left)) {
        List<Call> rest = left;
        offload(rest, () -> send(rest, true));
        return;
      }
    }
  }

  private static boolean areQuick(List<Call> calls) {
    for (Call call : calls) {
      if (call.unfinished != null || !call.preparesQuickly()) {
        return false;
      }
    }
    return true;
  }

  /** Sends one request. If that has ended on return, gives the calls that are left to send. */
  private List<Call> sendNext(List<Call> calls) {
    List<Call> sent = new ArrayList<>(calls.size());
    List<Request> requests = new ArrayList<>(calls.size());
    long bytes = 0;
    boolean hasCounter = false;
    int next = 0;
    for (; next < calls.size(); next++) {
      Call call = calls.get(next);
      Request request = prepare(call);
      if (request != null) {
        bytes += call.requestBytes;
        hasCounter |= Nonces.isNeededBy(call.action);
        boolean isFull = bytes > batchBytes || (hasCounter && bytes > COUNTER_BATCH_BYTES);
        if (isFull && !sent.isEmpty()) {
          break;
        }
        request.serve(call);
        sent.add(call);
        requests.add(request);
      }
    }
    if (sent.isEmpty()) {
      return Collections.emptyList();
    }
    Round round = new Round(sent, calls.subList(next, calls.size()));
    boolean mustGoAlone =
        sent.get(0).requestBytes > COUNTER_BATCH_BYTES && requests.get(0).returnsCells();
    List<CompletableFuture<Reply>> replies =
        asBatch && !mustGoAlone
            ? backend.sendAll(requests)
            : Collections.singletonList(backend.send(requests.get(0)));
    for (int i = 0; i < sent.size(); i++) {
      Call call = sent.get(i);
      Futures.onDone(replies.get(i), (reply, failure) -> round.settle(call, reply, failure));
    }
    return round.isLastToLeave() ? round.callsLeft() : Collections.emptyList();
  }

  private @Nullable Request prepare(Call call) {
    if (call.request == null && !call.isDone()) {
      try {
        Reply unfinished = call.unfinished;
        if (unfinished != null) {
          finish(call, unfinished);
        } else {
          call.prepare();
        }
      } catch (RegionAwayException away) {
        if (call.regionWait == null) {
          call.regionWait = Request.of(Regions.probeOf(call.action.getRow()));
        }
        call.request = call.regionWait;
        call.requestBytes = 0;
      } catch (IOException e) {
        call.giveUp(e);
      }
    }
    return call.isDone() ? null : call.request;
  }

  private void finish(Call call, Reply reply) throws IOException {
    Reply outcome = call.finish(reply);
    // Lets go of the coded blocks while the rest of a long list is still on its way.
    call.request = null;
    if (outcome != null) {
      call.complete(asBatch ? call.asPartOfBatch(outcome) : outcome);
    }
  }

  private void offload(List<Call> calls, Runnable step) {
    try {
      slow.execute(() -> failingAll(calls, step));
    } catch (RejectedExecutionException e) {
      IOException closed = new IOException("The connection is closed", e);
      calls.forEach(call -> call.giveUp(closed));
    }
  }

  private static void failingAll(List<Call> calls, Runnable step) {
    try {
      step.run();
    } catch (RuntimeException | Error e) {
      calls.forEach(call -> call.completeExceptionally(e));
    }
  }

  /** One request. When all its calls have settled, those that go again lead the next one. */
  private final class Round {
    private final List<Call> sent;
    private final List<Call> waiting;
    private final AtomicInteger unsettled;

    Round(List<Call> sent, List<Call> waiting) {
      this.sent = sent;
      this.waiting = waiting;
      // One more for the thread that sends it.
      this.unsettled = new AtomicInteger(sent.size() + 1);
    }

    void settle(Call call, @Nullable Reply reply, @Nullable Throwable failure) {
      try {
        if (call.request == call.regionWait) {
          endWait(call, failure);
        } else if (failure != null) {
          call.recover(Futures.unwrap(failure));
          call.request = null;
        } else if (call.finishesQuickly(requireNonNull(reply))) {
          finish(call, reply);
        } else {
          handOver(call, reply);
          return;
        }
      } catch (Throwable e) {
        fail(call, e);
      }
      settled();
    }

    /** Even "access denied" shows that the region is back, and the user may only write. */
    private void endWait(Call call, @Nullable Throwable failure) {
      if (failure == null
          || (Fault.of(failure) == Fault.REJECTED && Fault.isServersAnswer(failure))) {
        call.request = null;
      } else {
        call.giveUp(Futures.unwrap(failure));
        fail(call, Futures.unwrap(failure));
      }
    }

    private void handOver(Call call, Reply reply) {
      ReplyBudget budget = call.action instanceof Get ? replyBudget : null;
      long bytes = budget == null ? 0 : Result.getTotalSizeOfCells(reply.row());
      if (budget == null || bytes < BULKY_REPLY_BYTES) {
        slow.execute(() -> settleSlowly(call, reply));
      } else if (budget.tryHold(bytes, this::settled)) {
        try {
          slow.execute(() -> budget.releaseAfter(bytes, () -> settleSlowly(call, reply)));
        } catch (RejectedExecutionException closed) {
          budget.release(bytes);
          throw closed;
        }
      }
    }

    private void settleSlowly(Call call, Reply reply) {
      try {
        finish(call, reply);
      } catch (RegionAwayException away) {
        if (call.mayBeApplied()) {
          call.unfinished = reply;
          call.request = null;
        }
      } catch (IOException | RuntimeException | Error e) {
        fail(call, e);
      }
      settled();
    }

    private void fail(Call call, Throwable failure) {
      call.completeExceptionally(failure);
      if (BatchFailures.endsTheBatch(failure)) {
        waiting.forEach(unsent -> unsent.completeExceptionally(failure));
      }
    }

    private void settled() {
      if (isLastToLeave()) {
        List<Call> next = callsLeft();
        failingAll(next, () -> start(next));
      }
    }

    boolean isLastToLeave() {
      return unsettled.decrementAndGet() == 0;
    }

    List<Call> callsLeft() {
      List<Call> next = new ArrayList<>(0);
      for (Call call : sent) {
        if (!call.isDone()) {
          next.add(call);
        }
      }
      next.addAll(waiting);
      return next;
    }
  }
}
