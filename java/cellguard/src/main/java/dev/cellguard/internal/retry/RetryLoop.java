package dev.cellguard.internal.retry;

import static java.util.Collections.singletonList;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MINUTES;

import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.backend.Nonces;
import dev.cellguard.internal.backend.RegionAwayException;
import dev.cellguard.internal.backend.Reply;
import dev.cellguard.internal.backend.Request;
import dev.cellguard.internal.concurrent.Futures;
import dev.cellguard.internal.messages.CellNames;
import dev.cellguard.internal.monitor.Monitor;
import dev.cellguard.internal.requests.Actions;
import dev.cellguard.metrics.Metric;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.RetriesExhaustedWithDetailsException;
import org.apache.hadoop.hbase.client.Row;
import org.apache.hadoop.hbase.exceptions.TimeoutIOException;
import org.apache.hadoop.hbase.ipc.ServerTooBusyException;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes the requests of one call, batch or mutator batch through their attempts.
 *
 * <p>A <i>round</i> sends some requests once and collects their replies. The failures are sorted
 * into groups by what they mean, and the policy says for each group whether it is sent again after
 * a pause, waits at its regions' gates, or is given up. Groups then go their own ways, so an absent
 * region holds up only its own requests. A row's requests stay in one group, in their order.
 *
 * <p>A write is <i>in doubt</i> from the first attempt that may have been applied. If it is given
 * up after that, it is reported as unknown, whatever the last failure was.
 *
 * <p>Locking: a group belongs to one thread at a time, and passes on through futures and the
 * executor. The loop's lock only makes "not cancelled, so now being sent" one step, which is what
 * lets {@link #cancel} say that a write was not applied. Futures complete under no lock.
 */
final class RetryLoop {
  private static final Logger LOG = LoggerFactory.getLogger(RetryLoop.class);

  /** A server forgets a nonce after 30 minutes by default, and would then apply its write again. */
  private static final long NONCE_LIFE_MS = MINUTES.toMillis(20);

  /** Replicas can answer while the region that probes ask for is away, so their readers poll. */
  private static final long REPLICA_POLL_MS = 150;

  enum Mode {
    /** Each request ends on its own. */
    CALL,
    /** The same, but one whose region is away ends with a {@link RegionAwayException}. */
    IMPATIENT,
    /** When a write goes again, so do the later ones of its row, which it would otherwise undo. */
    IN_ORDER
  }

  private final RetryEngine engine;
  private final Transport transport;
  private final RetryBudget budget;
  private final Mode mode;
  private final Executor executor;
  private final Runnable onWait;
  private final boolean asBatch;
  private final long startMs;
  private final List<Item> items;
  private final AtomicInteger waiting = new AtomicInteger();
  private boolean cancelled;

  /** One request, and the future of its outcome. */
  private static final class Item extends CompletableFuture<Reply> {
    final Request request;
    @Nullable Reply reply;
    volatile @Nullable Throwable error;
    volatile boolean inFlight;
    volatile boolean inDoubt;

    Item(Request request) {
      this.request = request;
    }

    Row action() {
      return request.row();
    }

    boolean isWanted() {
      return !isDone() && !request.isWithdrawn();
    }
  }

  /** Requests that share one fate, which {@code error} stands for. */
  private static final class Group {
    final List<Item> items = new ArrayList<>();
    final Throwable error;
    final Fault fault;
    final boolean repeatable;

    Group(Throwable error, Fault fault, boolean repeatable) {
      this.fault = fault;
      this.error = error;
      this.repeatable = repeatable;
    }
  }

  RetryLoop(
      RetryEngine engine,
      Transport transport,
      RetryBudget budget,
      Mode mode,
      Executor executor,
      Runnable onWait,
      List<Request> requests,
      boolean asBatch) {
    this.engine = engine;
    this.transport = transport;
    this.budget = budget;
    this.mode = mode;
    this.executor = executor;
    this.onWait = onWait;
    this.asBatch = asBatch;
    this.startMs = requests.get(0).begunMs();
    this.items = new ArrayList<>(requests.size());
    requests.forEach(request -> items.add(new Item(request)));
  }

  static List<CompletableFuture<Reply>> send(
      Backend backend, List<Request> requests, boolean asBatch) {
    return asBatch ? backend.sendAll(requests) : singletonList(backend.send(requests.get(0)));
  }

  List<CompletableFuture<Reply>> results() {
    return Collections.unmodifiableList(items);
  }

  /** Makes the first attempt, on this thread. */
  void start() {
    attempt(items, RetryPolicy.History.NONE, 0);
  }

  /** Takes over from a first attempt that has begun. */
  void follow(List<CompletableFuture<Reply>> replies) {
    items.forEach(item -> item.inFlight = true);
    collect(items, replies, RetryPolicy.History.NONE, 0);
  }

  boolean isWaiting() {
    return waiting.get() > 0;
  }

  /** Ends every request that has not ended. Nothing is sent after this. */
  void cancel(Throwable why) {
    synchronized (this) {
      cancelled = true;
    }
    items.forEach(item -> fail(item, why));
  }

  /** Sends the items whose regions are not known to be away, and has the others wait. */
  private void attempt(List<Item> due, RetryPolicy.History past, long waitedMs) {
    List<Item> open = new ArrayList<>(due.size());
    Group held = null;
    // The gate may open during this loop, and must not let a row's later action overtake.
    Set<byte[]> heldRows = new TreeSet<>(Bytes.BYTES_COMPARATOR);
    long elapsedMs = elapsedMs();
    for (Item item : due) {
      byte[] row = item.action().getRow();
      Throwable away = isGated(item) ? engine.gates.absenceOf(transport.table(), row) : null;
      if (!item.isWanted()) {
        item.cancel(false);
      } else if (item.inDoubt && elapsedMs > NONCE_LIFE_MS && Nonces.isNeededBy(item.action())) {
        fail(item, requireNonNull(item.error));
      } else if (away != null || (held != null && heldRows.contains(row))) {
        held = held != null ? held : new Group(requireNonNull(away), Fault.ABSENT, true);
        held.items.add(item);
        heldRows.add(row);
      } else {
        open.add(item);
      }
    }
    if (held != null) {
      decide(held, past, waitedMs);
    }
    if (!open.isEmpty()) {
      sendRound(open, past, waitedMs);
    }
  }

  private boolean isGated(Item item) {
    return !budget.isSingleAttempt() && !Actions.mayReadReplica(item.action());
  }

  private void sendRound(List<Item> round, RetryPolicy.History past, long waitedMs) {
    long leftMs = budget.timeoutMs() - elapsedMs();
    if (leftMs <= 0) {
      Throwable late = new TimeoutIOException("No time was left for an attempt");
      round.forEach(item -> giveUp(item, item.error != null ? item.error : late, true));
      return;
    }
    List<Request> requests = new ArrayList<>(round.size());
    for (Item item : round) {
      if (item.error != null) {
        // Even a clear failure may have come after part of its batch was applied.
        item.request.renew();
      }
      requests.add(item.request);
    }
    synchronized (this) {
      if (cancelled) {
        return;
      }
      round.forEach(item -> item.inFlight = true);
    }
    Backend backend =
        leftMs < transport.budget().timeoutMs() ? transport.within(leftMs) : transport;
    collect(round, send(backend, requests, asBatch), past, waitedMs);
  }

  private void collect(
      List<Item> round,
      List<CompletableFuture<Reply>> replies,
      RetryPolicy.History past,
      long waitedMs) {
    AtomicInteger missing = new AtomicInteger(round.size());
    for (int i = 0; i < round.size(); i++) {
      Item item = round.get(i);
      Futures.onDone(
          replies.get(i),
          (reply, failure) -> {
            if (failure != null) {
              item.error = Futures.unwrap(failure);
            } else if (mode == Mode.IN_ORDER) {
              item.reply = reply;
            } else {
              item.complete(reply);
            }
            if (missing.decrementAndGet() == 0) {
              guarded(round, () -> sort(round).forEach(group -> decide(group, past, waitedMs)));
            }
          });
    }
  }

  /** Ends the successes of a round, and sorts the rest into groups. */
  private Collection<Group> sort(List<Item> round) {
    Map<Fault, Group> byFault = new EnumMap<>(Fault.class);
    Map<byte[], Group> byRow = new TreeMap<>(Bytes.BYTES_COMPARATOR);
    for (Item item : round) {
      Group ahead = byRow.isEmpty() ? null : byRow.get(item.action().getRow());
      Reply reply = item.reply;
      item.reply = null;
      if (reply != null
          && ahead != null
          && RepeatEffect.of(item.action()) == RepeatEffect.REPEATABLE) {
        item.inDoubt = true;
        item.error = ahead.error;
        ahead.items.add(item);
      } else if (reply != null) {
        item.complete(reply);
      } else if (!item.isDone()) {
        Throwable error = requireNonNull(item.error);
        Fault fault = faultOf(error);
        item.inDoubt |= fault == Fault.LOST;
        boolean mustEnd =
            fault == Fault.REJECTED
                || (fault == Fault.LOST
                    && !RepeatEffect.mayRepeat(item.action(), transport.keepsNonces()));
        Group group =
            mustEnd || ahead == null
                ? byFault.computeIfAbsent(
                    mustEnd ? Fault.REJECTED : fault, unused -> new Group(error, fault, !mustEnd))
                : ahead;
        group.items.add(item);
        if (!mustEnd) {
          byRow.put(item.action().getRow(), group);
        }
      }
      item.inFlight = false;
    }
    return byFault.values();
  }

  /** A table that does its own retrying tells only of its last attempt, so any may have counted. */
  private Fault faultOf(Throwable error) {
    if (mode == Mode.IN_ORDER && Fault.causeOf(error) instanceof ServerTooBusyException) {
      // The client's own limit on requests, which only sending in the background has exceeded.
      return Fault.OVERLOADED;
    }
    Fault fault = Fault.of(error);
    return transport.mayReplay() && fault != Fault.REJECTED ? Fault.LOST : fault;
  }

  private void decide(Group group, RetryPolicy.History past, long waitedMs) {
    RetryPolicy.Attempt attempt =
        new RetryPolicy.Attempt(
            group.fault, Fault.askedPauseMs(group.error), group.repeatable, waitedMs, elapsedMs());
    RetryPolicy.History history = past.after(attempt, budget, engine.scheduler.nextSeed());
    List<Item> members = group.items;
    switch (history.step()) {
      case RESEND:
        if (history.pauseMs() > 0 && history.strikes() > budget.quietRetries()) {
          LOG.info(
              "Retry {} of {} requests to {} follows in {} ms, after a {}",
              history.strikes(),
              members.size(),
              transport.table(),
              history.pauseMs(),
              Fault.causeOf(group.error).getClass().getSimpleName());
        }
        proceed(history.pauseMs(), members, () -> attempt(members, history, 0));
        break;
      case AWAIT_REGION:
        if (members.stream().allMatch(item -> Actions.mayReadReplica(item.action()))) {
          long pollMs = Math.min(REPLICA_POLL_MS, history.limitMs());
          proceed(pollMs, members, () -> attempt(members, history, pollMs));
        } else if (history.pauseMs() > 0) {
          engine.scheduler.after(history.pauseMs(), () -> await(members, history));
        } else {
          await(members, history);
        }
        break;
      default:
        boolean timedOut = history.step() == RetryPolicy.Step.TIME_OUT;
        members.forEach(
            item -> giveUp(item, item.error != null ? item.error : group.error, timedOut));
    }
  }

  private void await(List<Item> members, RetryPolicy.History history) {
    List<byte[]> rows = new ArrayList<>(members.size());
    members.forEach(item -> rows.add(item.action().getRow()));
    Throwable away = engine.gates.absenceOf(transport.table(), rows.get(0));
    if (mode == Mode.IMPATIENT && away != null) {
      proceed(0, members, () -> members.forEach(item -> endWait(item, away)));
      return;
    }
    waiting.addAndGet(members.size());
    onWait.run();
    engine.gates.await(
        transport.table(),
        rows,
        new AtGates(members, history),
        mode == Mode.IMPATIENT ? 0 : history.limitMs(),
        budget.timeoutMs() - elapsedMs());
  }

  private void endWait(Item item, Throwable cause) {
    if (mode == Mode.IMPATIENT && Fault.of(cause) == Fault.ABSENT && !mayBeApplied(item)) {
      item.completeExceptionally(new RegionAwayException(cause, () -> regionBack(item)));
    } else {
      giveUp(item, cause, elapsedMs() + RegionGates.SWEEP_INTERVAL_MS >= budget.timeoutMs());
    }
  }

  private CompletableFuture<Boolean> regionBack(Item item) {
    CompletableFuture<Boolean> back = new CompletableFuture<>();
    byte[] row = item.action().getRow();
    Futures.onDone(
        engine.regionBack(transport.table(), row, budget),
        (unused, failure) ->
            Futures.complete(
                back,
                true,
                failure == null || Fault.of(failure) == Fault.REJECTED
                    ? failure
                    : RetryErrors.exhausted(
                        CellNames.of(transport.table(), row),
                        elapsedMs(),
                        Fault.causeOf(failure))));
    return back;
  }

  /** Fails an item with the type of exception that the stock client would have used. */
  private void giveUp(Item item, Throwable error, boolean timedOut) {
    if (mayBeApplied(item) || Fault.of(error) == Fault.REJECTED) {
      fail(item, error);
    } else if (asBatch && transport.blocks()) {
      fail(item, Fault.causeOf(error));
    } else if (item.error instanceof RetriesExhaustedWithDetailsException) {
      fail(item, item.error);
    } else {
      String location = CellNames.of(transport.table(), item.action().getRow());
      Throwable cause = Fault.causeOf(error);
      fail(
          item,
          timedOut && transport.blocks()
              ? RetryErrors.timedOut(location, budget.timeoutMs(), elapsedMs(), cause)
              : RetryErrors.exhausted(location, elapsedMs(), cause));
    }
  }

  private void fail(Item item, Throwable error) {
    if (!item.isDone()) {
      item.completeExceptionally(
          mayBeApplied(item)
              ? RetryErrors.unknown(transport.table(), item.action(), error)
              : error);
    }
  }

  /** A round's end sets {@code inDoubt} before it clears {@code inFlight}, hence this order. */
  private static boolean mayBeApplied(Item item) {
    return (item.inFlight || item.inDoubt) && !(item.action() instanceof Get);
  }

  private void proceed(long pauseMs, List<Item> members, Runnable step) {
    Runnable handOver = () -> executor.execute(() -> guarded(members, step));
    if (pauseMs > 0) {
      engine.scheduler.after(pauseMs, handOver);
    } else {
      handOver.run();
    }
  }

  /** No thread is left to catch what a later step throws. */
  private void guarded(List<Item> members, Runnable step) {
    try {
      step.run();
    } catch (RuntimeException | Error e) {
      members.forEach(item -> fail(item, e));
    }
  }

  private long elapsedMs() {
    return engine.scheduler.nowMs() - startMs;
  }

  /** A group between a failure and the return of its regions, which may come one by one. */
  private final class AtGates implements RegionGates.Waiter {
    private final List<Item> members;
    private final RetryPolicy.History history;
    private final long sinceMs = elapsedMs();

    AtGates(List<Item> members, RetryPolicy.History history) {
      this.members = members;
      this.history = history;
    }

    @Override
    public boolean isWanted(int place) {
      return members.get(place).isWanted();
    }

    @Override
    public void waited(List<Integer> places, @Nullable Throwable failure) {
      List<Item> due = new ArrayList<>(places.size());
      places.forEach(place -> due.add(members.get(place)));
      waiting.addAndGet(-due.size());
      long waitedMs = elapsedMs() - sinceMs;
      proceed(
          0,
          due,
          () -> {
            Monitor.of(transport.table()).record(Metric.OUTAGE_WAIT_MILLIS, waitedMs);
            if (failure == null) {
              attempt(due, history, waitedMs);
            } else {
              due.forEach(item -> endWait(item, failure));
            }
          });
    }
  }
}
