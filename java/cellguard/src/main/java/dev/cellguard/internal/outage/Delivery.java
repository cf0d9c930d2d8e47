package dev.cellguard.internal.outage;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.backend.Request;
import dev.cellguard.internal.monitor.Monitor;
import dev.cellguard.internal.support.Futures;
import dev.cellguard.internal.support.Locations;
import dev.cellguard.metrics.Metric;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.Consistency;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.RetriesExhaustedWithDetailsException;
import org.apache.hadoop.hbase.client.Row;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Takes the requests of one call through their attempts, for the blocking and the asynchronous
 * client alike. Requests that fail in the same way stay together and in order, so that a row sees
 * them as it would have at the first attempt.
 */
final class Delivery {
  private final Outages outages;
  private final Gates gates;
  private final Routes routes;
  private final boolean asBatch;
  private final long startNanos;
  private final Executor executor;
  private volatile boolean interrupted;

  /** One request, and the future of its last attempt. One thread at a time has it. */
  private static final class Item extends CompletableFuture<Object> {
    final Request request;
    @Nullable Throwable error;

    Item(Request request) {
      this.request = request;
    }

    Row row() {
      return request.row();
    }
  }

  Delivery(Outages outages, Gates gates, Routes routes, boolean asBatch, long startNanos) {
    this.outages = outages;
    this.gates = gates;
    this.routes = routes;
    this.asBatch = asBatch;
    this.startNanos = startNanos;
    this.executor = routes.blocks() ? new CallingThread() : Runnable::run;
  }

  /** Tells whether an action takes the patient path. */
  static boolean needsStockRetries(Row action) {
    return Effect.hasNonce(action) || mayReadReplica(action);
  }

  /** A replica can answer while the region that probes ask for is away. */
  private static boolean mayReadReplica(Row action) {
    return action instanceof Get && ((Get) action).getConsistency() == Consistency.TIMELINE;
  }

  /** Delivers requests that have not been sent. */
  List<CompletableFuture<Object>> start(List<Request> requests) {
    List<Item> items = itemsOf(requests);
    attempt(items, Step.START, 0);
    return results(items);
  }

  /** Delivers requests whose first attempt has begun. */
  List<CompletableFuture<Object>> follow(
      List<Request> requests, List<CompletableFuture<Object>> replies) {
    List<Item> items = itemsOf(requests);
    collect(items, replies, failed -> judge(failed, Step.START, 0));
    return results(items);
  }

  private static List<Item> itemsOf(List<Request> requests) {
    List<Item> items = new ArrayList<>(requests.size());
    requests.forEach(request -> items.add(new Item(request)));
    return items;
  }

  private List<CompletableFuture<Object>> results(List<Item> items) {
    if (executor instanceof CallingThread) {
      try {
        for (Item item : items) {
          ((CallingThread) executor).runUntil(item);
        }
      } catch (InterruptedException e) {
        interrupted = true;
        failAll(items, Futures.interrupted(e));
      }
    }
    return Collections.unmodifiableList(items);
  }

  /** Sends the items whose regions are not known to be away, and has the others wait. */
  private void attempt(List<Item> items, Step previous, long waitedMs) {
    List<Item> open = new ArrayList<>(items.size());
    List<Item> held = new ArrayList<>(0);
    // The gate may open during this loop, and must not let a row's later action overtake.
    Set<byte[]> heldRows = new TreeSet<>(Bytes.BYTES_COMPARATOR);
    Throwable absence = null;
    boolean patient = false;
    for (Item item : items) {
      byte[] row = item.row().getRow();
      Throwable away = mayReadReplica(item.row()) ? null : gates.absenceOf(row);
      if ((away != null || heldRows.contains(row)) && !routes.budget().isSingleAttempt()) {
        absence = away != null ? away : absence;
        held.add(item);
        heldRows.add(row);
      } else {
        open.add(item);
        patient |= needsStockRetries(item.row());
      }
    }
    if (absence != null) {
      decide(held, absence, Effect.READ, previous, waitedMs);
    }
    if (patient && !routes.budget().isSingleAttempt()) {
      sendPatiently(open, previous, waitedMs);
    } else if (!open.isEmpty()) {
      collect(open, send(routes.quick(), open), failed -> judge(failed, previous, waitedMs));
    }
  }

  /** Conditional writes follow on the quick path. A server would run them last too. */
  private void sendPatiently(List<Item> items, Step previous, long waitedMs) {
    List<Item> now = new ArrayList<>(items.size());
    List<Item> later = new ArrayList<>(0);
    items.forEach(item -> (item.row() instanceof CheckAndMutate ? later : now).add(item));
    Watchdog.Watch watch = outages.watchdog().watch(gates, now.get(0).row().getRow());
    List<CompletableFuture<Object>> replies;
    try {
      replies = send(routes.patient(), now);
    } catch (IOException e) {
      watch.end();
      failAll(items, e);
      return;
    } catch (RuntimeException e) {
      watch.end();
      throw e;
    }
    collect(
        now,
        replies,
        failed -> {
          watch.end();
          failed.forEach(item -> reportPatientFailure(item, previous));
          if (!later.isEmpty()) {
            proceed(0, later, () -> attempt(later, previous, waitedMs));
          }
        });
  }

  /** The stock client tells only of its last attempt, and any before it may have been applied. */
  private void reportPatientFailure(Item item, Step previous) {
    Throwable error = errorOf(item);
    boolean refused =
        Fault.of(error) == Fault.REJECTED
            && !previous.inDoubt()
            && !Fault.causeOf(error).getClass().getSimpleName().startsWith("OperationTimeout");
    item.completeExceptionally(
        refused || item.row() instanceof Get
            ? error
            : Errors.unknown(routes.plain().table(), item.row(), error));
  }

  private List<CompletableFuture<Object>> send(Backend backend, List<Item> items) {
    List<Request> requests = new ArrayList<>(items.size());
    for (Item item : items) {
      if (item.error != null || backend.mayReplay()) {
        // Even a clear failure may have come after part of its batch was applied.
        item.request.renew(backend.mayReplay());
      }
      requests.add(item.request);
    }
    return asBatch
        ? backend.sendAll(requests)
        : Collections.singletonList(backend.send(requests.get(0)));
  }

  /** Completes each success at once, and hands on the failures when every reply is in. */
  private static void collect(
      List<Item> items, List<CompletableFuture<Object>> replies, Consumer<List<Item>> onFailures) {
    AtomicInteger missing = new AtomicInteger(items.size());
    for (int i = 0; i < items.size(); i++) {
      Item item = items.get(i);
      Futures.onDone(
          replies.get(i),
          (reply, failure) -> {
            if (failure == null) {
              item.complete(reply);
            } else {
              item.error = Futures.unwrap(failure);
            }
            if (missing.decrementAndGet() == 0) {
              guarded(items, () -> onFailures.accept(unfinished(items)));
            }
          });
    }
  }

  private static List<Item> unfinished(List<Item> items) {
    List<Item> unfinished = new ArrayList<>(0);
    for (Item item : items) {
      if (!item.isDone()) {
        unfinished.add(item);
      }
    }
    return unfinished;
  }

  private void judge(List<Item> failed, Step previous, long waitedMs) {
    if (failed.isEmpty()) {
      return;
    }
    Map<Fault, List<Item>> groups = new EnumMap<>(Fault.class);
    for (Item item : failed) {
      Fault fault = Fault.of(errorOf(item));
      if (fault == Fault.LOST && Effect.of(item.row()) == Effect.ONCE) {
        decide(Collections.singletonList(item), errorOf(item), Effect.ONCE, previous, waitedMs);
      } else {
        groups.computeIfAbsent(fault, unused -> new ArrayList<>()).add(item);
      }
    }
    for (List<Item> group : groups.values()) {
      boolean reads = group.stream().allMatch(item -> item.row() instanceof Get);
      Effect effect = reads ? Effect.READ : Effect.REPEATABLE;
      decide(group, errorOf(group.get(0)), effect, previous, waitedMs);
    }
  }

  private void decide(
      List<Item> items, Throwable error, Effect effect, Step previous, long waitedMs) {
    Budget budget = routes.budget();
    Step step = budget.after(previous, error, effect, waitedMs, elapsedMs());
    if (step.kind() == Step.Kind.RESEND) {
      proceed(step.pauseMs(), items, () -> attempt(items, step, 0));
    } else if (step.kind() == Step.Kind.AWAIT_REGION) {
      // A blocking call is about to be busy with its other requests, so only a pause is queued.
      Runnable await =
          () ->
              gates.await(
                  new AtGate(step), items, step.limitMs(), budget.timeoutMs() - elapsedMs());
      outages.background().after(step.pauseMs(), Runnable::run, await);
    } else {
      Step.Kind untimed =
          budget.withTimeoutMs(0).after(previous, error, effect, waitedMs, 0).kind();
      boolean timedOut = untimed == Step.Kind.RESEND || untimed == Step.Kind.AWAIT_REGION;
      items.forEach(item -> giveUp(item, item.error == null ? error : item.error, step, timedOut));
    }
  }

  private void giveUp(Item item, Throwable error, Step step, boolean timedOut) {
    Throwable cause = Fault.causeOf(error);
    String location = Locations.of(routes.plain().table(), item.row().getRow());
    Throwable reported;
    if (step.inDoubt() && !(item.row() instanceof Get)) {
      reported = Errors.unknown(routes.plain().table(), item.row(), error);
    } else if (Fault.of(error) == Fault.REJECTED || (asBatch && routes.blocks())) {
      reported = error;
    } else if (item.error instanceof RetriesExhaustedWithDetailsException) {
      reported = item.error;
    } else if (timedOut && routes.blocks()) {
      reported = Errors.timedOut(location, routes.budget().timeoutMs(), elapsedMs(), cause);
    } else {
      reported = Errors.exhausted(location, elapsedMs(), cause);
    }
    item.completeExceptionally(reported);
  }

  private void proceed(long pauseMs, List<Item> items, Runnable step) {
    // The timer must not run the caller's callbacks, which may be slow.
    Executor next = routes.blocks() ? executor : outages.background()::run;
    outages.background().after(pauseMs, pauseMs == 0 ? executor : next, () -> guarded(items, step));
  }

  /** No thread is left to catch what a later attempt throws. */
  private static void guarded(List<Item> items, Runnable step) {
    try {
      step.run();
    } catch (RuntimeException | Error e) {
      failAll(items, e);
    }
  }

  private static void failAll(List<Item> items, Throwable error) {
    items.forEach(item -> item.completeExceptionally(error));
  }

  private static Throwable errorOf(Item item) {
    return requireNonNull(item.error);
  }

  private long elapsedMs() {
    return NANOSECONDS.toMillis(System.nanoTime() - startNanos);
  }

  /** Items between a failure and their region's return. */
  private final class AtGate implements Waiter<Item> {
    private final Step step;
    private final long sinceMs = elapsedMs();

    AtGate(Step step) {
      this.step = step;
    }

    @Override
    public byte[] rowOf(Item item) {
      return item.row().getRow();
    }

    @Override
    public boolean isWanted() {
      return !interrupted;
    }

    @Override
    public void released(List<Item> items) {
      long waitedMs = endWait();
      proceed(0, items, () -> attempt(items, step, waitedMs));
    }

    @Override
    public void failed(List<Item> items, Throwable cause) {
      endWait();
      boolean timedOut = elapsedMs() >= routes.budget().timeoutMs();
      proceed(0, items, () -> items.forEach(item -> giveUp(item, cause, step, timedOut)));
    }

    private long endWait() {
      long waitedMs = elapsedMs() - sinceMs;
      Monitor.of(routes.plain().table()).record(Metric.OUTAGE_WAIT_MILLIS, waitedMs);
      return waitedMs;
    }
  }
}
