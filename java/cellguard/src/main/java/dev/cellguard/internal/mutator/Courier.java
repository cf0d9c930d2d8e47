package dev.cellguard.internal.mutator;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.cellguard.errors.OutcomeUnknownException;
import dev.cellguard.internal.outage.Budget;
import dev.cellguard.internal.outage.Errors;
import dev.cellguard.internal.outage.Fault;
import dev.cellguard.internal.outage.Step;
import dev.cellguard.internal.outage.Waiter;
import dev.cellguard.internal.spool.Spool;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.hadoop.hbase.HRegionLocation;
import org.apache.hadoop.hbase.client.RetriesExhaustedException;
import org.jspecify.annotations.Nullable;

/**
 * Sends writes in the background until each is settled. Nothing blocks under its lock, and {@code
 * onSettled} is called outside it.
 */
final class Courier {
  /** A Delete masks a Put of the same millisecond, so what follows one waits for the next. */
  private static final long TICK_MS = 2;

  private static final long LONGEST_HOLD_MS = 1_000;
  private static final long SLOW_LOOKUP_NANOS = SECONDS.toNanos(10);

  private final Destination destination;
  private final Budget budget;
  private final Consumer<List<Write>> onSettled;
  private final Map<RowQueue, RowQueue> rows = new HashMap<>();
  private final Lanes lanes;

  private List<RowQueue> unlocated = new ArrayList<>();
  private boolean lookingUp;
  private long lookupStartNanos;
  private int rowsAtGates;
  private @Nullable Throwable lastTrouble;
  private volatile boolean abandoned;

  Courier(Destination destination, Consumer<List<Write>> onSettled) {
    this.destination = destination;
    this.budget = destination.budget().inBackground();
    this.onSettled = onSettled;
    this.lanes = new Lanes(destination.hasQuickPath);
  }

  synchronized void add(List<Write> writes) {
    for (Write write : writes) {
      RowQueue fresh = new RowQueue(write.sent.getRow());
      RowQueue busy = rows.putIfAbsent(fresh, fresh);
      (busy != null ? busy : fresh).add(write);
      if (busy == null) {
        route(fresh);
      }
    }
    pump();
  }

  /** Tells whether some write waits for its region, and not for a server's reply. */
  synchronized boolean isStalled() {
    return rowsAtGates > 0
        || (lookingUp && System.nanoTime() - lookupStartNanos > SLOW_LOOKUP_NANOS);
  }

  /** Stops for good, and returns the unsettled writes, each with its failure set. */
  synchronized List<Write> abandon() {
    abandoned = true;
    IOException unsent =
        new RetriesExhaustedException("Not written: closed before HBase could take it");
    unsent.initCause(lastTrouble);
    IOException unknown =
        new OutcomeUnknownException(
            destination.spool != null
                ? "Closed before HBase could take the write; it stays in the spool for the next"
                    + " start"
                : "Closed with the write unanswered; it may or may not be applied",
            lastTrouble);
    List<Write> writes = new ArrayList<>();
    for (RowQueue row : rows.keySet()) {
      int place = 0;
      for (Write write = row.head; write != null; write = write.next) {
        boolean inFlight = place++ < row.sending;
        write.failure = inFlight || write.inDoubt || destination.spool != null ? unknown : unsent;
        writes.add(write);
      }
    }
    rows.clear();
    lanes.clear();
    unlocated.clear();
    return writes;
  }

  private void route(RowQueue row) {
    if (!lanes.offer(row)) {
      unlocated.add(row);
    }
  }

  private synchronized void resume(List<RowQueue> paused) {
    if (!abandoned) {
      paused.forEach(this::route);
      pump();
    }
  }

  /** Starts whatever can start. */
  private void pump() {
    List<RowQueue> away = new ArrayList<>(0);
    for (Lanes.Lane lane = lanes.poll(); lane != null; lane = lanes.poll()) {
      Batch batch = new Batch();
      for (RowQueue row = lane.ready.peek(); row != null; row = lane.ready.peek()) {
        if (destination.gates.absenceOf(row.row) != null) {
          away.add(row);
        } else if (!batch.add(row)) {
          break;
        }
        lane.ready.remove();
      }
      lanes.taken(lane, !batch.writes.isEmpty());
      if (!batch.writes.isEmpty()) {
        Lanes.Lane from = lane;
        destination.background.run(() -> send(from, batch));
      }
    }
    park(away);
    if (!lookingUp && !unlocated.isEmpty()) {
      List<RowQueue> wanted = unlocated;
      unlocated = new ArrayList<>();
      lookingUp = true;
      lookupStartNanos = System.nanoTime();
      destination.background.run(() -> lookUp(wanted));
    }
  }

  private void lookUp(List<RowQueue> wanted) {
    List<RowQueue> found = new ArrayList<>();
    List<RowQueue> missing = new ArrayList<>();
    Throwable error = null;
    for (RowQueue row : wanted) {
      try {
        // Finding an absent region would put its old location back in the stock client's cache.
        if (error == null && !isKnown(row) && destination.gates.absenceOf(row.row) == null) {
          learn(destination.gates.locate(row.row));
        }
      } catch (IOException | RuntimeException e) {
        error = e;
      }
      (isKnown(row) ? found : missing).add(row);
    }
    if (error != null && Fault.of(error) == Fault.REJECTED) {
      fail(missing, error);
      missing.clear();
    }
    synchronized (this) {
      lookingUp = false;
      lastTrouble = error != null ? error : lastTrouble;
      park(missing);
      resume(found);
    }
  }

  private synchronized boolean isKnown(RowQueue row) {
    return lanes.knows(row.row);
  }

  private synchronized void learn(HRegionLocation location) {
    lanes.learn(location);
    lookupStartNanos = System.nanoTime();
  }

  private synchronized void park(List<RowQueue> away) {
    if (!away.isEmpty() && !abandoned) {
      rowsAtGates += away.size();
      destination.gates.await(new AtGate(), away);
    }
  }

  private void send(Lanes.Lane lane, Batch batch) {
    try {
      batch.judge(destination.table, destination.send(batch), budget);
      if (!batch.hasOnlyPuts()) {
        Thread.sleep(TICK_MS);
      }
    } catch (InterruptedException e) {
      // Nobody else has this thread, and the outcomes stand.
      Thread.currentThread().interrupt();
    } catch (RuntimeException | Error e) {
      batch.settled.clear();
      batch.failures.clear();
      batch.writes.forEach(write -> write.inDoubt = true);
      batch.fail(destination.table, e);
    }
    finish(lane, batch);
  }

  /** Gives up every write of some rows. */
  private void fail(List<RowQueue> failed, Throwable error) {
    Batch batch = new Batch();
    synchronized (this) {
      if (abandoned) {
        return;
      }
      failed.forEach(batch::addAll);
    }
    batch.fail(destination.table, error);
    finish(null, batch);
  }

  private void finish(Lanes.@Nullable Lane lane, Batch batch) {
    // Before a row moves on, or a crash could replay a write after its successor was settled.
    if (destination.spool != null && !abandoned) {
      unspool(destination.spool, batch);
    }
    synchronized (this) {
      if (abandoned) {
        return;
      }
      for (int i = 0; i < batch.settled.size(); i++) {
        batch.settled.get(i).failure = batch.failures.get(i);
      }
      Map<Step, List<RowQueue>> retries = new HashMap<>(2);
      batch.parts.forEach(part -> advance(part, retries));
      retries.forEach(this::retry);
      lastTrouble = batch.trouble != null ? batch.trouble : lastTrouble;
      if (lane != null) {
        lanes.finished(lane);
      }
      pump();
    }
    onSettled.accept(batch.settled);
  }

  private void unspool(Spool spool, Batch batch) {
    List<Long> applied = new ArrayList<>();
    List<Long> failed = new ArrayList<>();
    for (int i = 0; i < batch.settled.size(); i++) {
      (batch.failures.get(i) == null ? applied : failed).add(batch.settled.get(i).ticket);
    }
    spool.settle(applied);
    if (!spool.withdraw(failed)) {
      for (int i = 0; i < batch.settled.size(); i++) {
        Throwable failure = batch.failures.get(i);
        if (failure != null) {
          batch.failures.set(
              i, Errors.unknown(destination.table, batch.settled.get(i).sent, failure));
        }
      }
    }
  }

  /** Takes a row's settled writes off it, and sends the row to wherever it belongs next. */
  private void advance(Batch.Part part, Map<Step, List<RowQueue>> retries) {
    RowQueue row = part.row;
    for (int i = 0; i < part.settled; i++) {
      Write done = requireNonNull(row.head);
      row.head = done.next;
      done.next = null;
    }
    row.sending = 0;
    row.waitedMs = 0;
    row.step = part.step;
    if (row.head == null) {
      rows.remove(row);
    } else if (part.settled < part.count) {
      retries.computeIfAbsent(part.step, unused -> new ArrayList<>()).add(row);
    } else if (part.kind == Write.Kind.INCREMENT) {
      // HBase stamps each increment of a cell a millisecond after the last, even ahead of the
      // clock.
      row.aheadMs = Math.min(row.aheadMs + part.count - 1, LONGEST_HOLD_MS);
      if (row.head.kind == part.kind || row.aheadMs == 0) {
        route(row);
      } else {
        destination.background.runAfter(row.aheadMs, () -> resume(Collections.singletonList(row)));
        row.aheadMs = 0;
      }
    } else {
      route(row);
    }
  }

  private void retry(Step step, List<RowQueue> failed) {
    boolean absent = step.kind() == Step.Kind.AWAIT_REGION;
    if (absent) {
      failed.forEach(row -> lanes.forget(row.row));
    }
    destination.background.runAfter(
        step.pauseMs(), absent ? () -> park(failed) : () -> resume(failed));
  }

  /** Rows between a failure and their region's return. */
  private final class AtGate implements Waiter<RowQueue> {
    private final long sinceNanos = System.nanoTime();

    @Override
    public byte[] rowOf(RowQueue item) {
      return item.row;
    }

    @Override
    public boolean isWanted() {
      return !abandoned;
    }

    @Override
    public void released(List<RowQueue> items) {
      long waitedMs = NANOSECONDS.toMillis(System.nanoTime() - sinceNanos);
      synchronized (Courier.this) {
        rowsAtGates -= items.size();
        items.forEach(row -> row.waitedMs = waitedMs);
        resume(items);
      }
    }

    @Override
    public void failed(List<RowQueue> items, Throwable cause) {
      synchronized (Courier.this) {
        rowsAtGates -= items.size();
      }
      destination.background.run(() -> fail(items, cause));
    }
  }
}
