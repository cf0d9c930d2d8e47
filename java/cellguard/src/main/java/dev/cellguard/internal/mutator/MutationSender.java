package dev.cellguard.internal.mutator;

import static java.util.Objects.requireNonNull;

import dev.cellguard.errors.OutcomeUnknownException;
import dev.cellguard.internal.concurrent.Futures;
import dev.cellguard.internal.retry.BackgroundBackend;
import dev.cellguard.internal.retry.RetryErrors;
import dev.cellguard.internal.retry.Scheduler;
import dev.cellguard.internal.spool.Spool;
import dev.cellguard.internal.table.Call;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.hadoop.hbase.HRegionLocation;
import org.apache.hadoop.hbase.client.RetriesExhaustedException;
import org.jspecify.annotations.Nullable;

/**
 * Sends a mutator's writes in the background, until each is <i>settled</i>: applied, or given up.
 *
 * <p>It decides only what may go when; the retry engine does the rest. The unsettled writes of a
 * row form a {@link RowQueue}, which is in one place at a time: being looked up, ready in a lane,
 * in a batch, or in a short pause. That alone keeps a row in order. A batch holds a place of its
 * server and one of each of its regions. If it has to wait for a region, it gives the server's
 * place back and keeps that region's, so that healthy regions flow and the absent one's rows stay
 * in their lane.
 *
 * <p>No request is larger than the largest buffer that the mutator has handed over. A program that
 * keeps the stock mutator's requests small, by {@code maxMutations} or the buffer's size, does so
 * here.
 *
 * <p>Locking: this object's lock guards the rows, lanes and batches. It may be taken under the
 * backlog's lock, so the backlog is told of settled writes outside it. Nothing blocks under it.
 */
final class MutationSender {
  /** A Delete masks a Put of the same millisecond, so what follows one waits for the next. */
  private static final long TICK_MS = 2;

  private static final long LONGEST_HOLD_MS = 1_000;
  private static final long SLOW_LOOKUP_MS = 10_000;

  private final Destination destination;
  private final Scheduler scheduler;
  private final Consumer<List<Write>> onSettled;
  private final Map<RowQueue, RowQueue> rows = new HashMap<>();
  private final Deque<RowQueue> unlocated = new ArrayDeque<>();
  private final Lanes lanes;
  private final Set<MutationBatch> batches = new LinkedHashSet<>();
  private long largestBufferWrites;
  private long largestBufferBytes;
  private boolean lookingUp;
  private long lookupStartMs;
  private volatile boolean abandoned;

  MutationSender(Destination destination, Consumer<List<Write>> onSettled) {
    this.destination = destination;
    this.scheduler = destination.scheduler;
    this.onSettled = onSettled;
    this.lanes = new Lanes(destination.limits);
  }

  /** Takes a buffer of writes that weigh {@code bytes}. */
  synchronized void add(List<Write> writes, long bytes) {
    largestBufferWrites = Math.max(largestBufferWrites, writes.size());
    largestBufferBytes = Math.max(largestBufferBytes, bytes);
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
    return (lookingUp && scheduler.nowMs() - lookupStartMs > SLOW_LOOKUP_MS)
        || batches.stream().anyMatch(batch -> requireNonNull(batch.backend).isWaiting());
  }

  /** Stops for good, and returns the unsettled writes, each with its failure if it has one. */
  List<Write> abandon() {
    List<RowQueue> left;
    List<MutationBatch> underWay;
    synchronized (this) {
      abandoned = true;
      left = new ArrayList<>(rows.keySet());
      underWay = new ArrayList<>(batches);
      rows.clear();
      batches.clear();
      lanes.clear();
      unlocated.clear();
    }
    IOException unsent =
        new RetriesExhaustedException("Not written: closed before HBase could take it");
    underWay.forEach(batch -> requireNonNull(batch.backend).cancel(unsent));
    IOException unknown =
        new OutcomeUnknownException(
            destination.spool != null
                ? "Closed before HBase could take the write; it stays in the spool for the next"
                    + " start"
                : "Closed with the write unanswered; it may or may not be applied",
            null);
    List<Write> writes = new ArrayList<>();
    synchronized (this) {
      for (RowQueue row : left) {
        int place = 0;
        for (Write write = row.head; write != null; write = write.next) {
          boolean inBatch = place++ < row.sending;
          if (destination.spool != null || (inBatch && !write.isAnswered)) {
            write.failure = unknown;
          } else if (!inBatch) {
            write.failure = unsent;
          }
          write.isAnswered = true;
          writes.add(write);
        }
      }
    }
    return writes;
  }

  private void route(RowQueue row) {
    if (!lanes.offer(row)) {
      unlocated.add(row);
    }
  }

  /** Starts whatever can start. */
  private void pump() {
    if (abandoned) {
      return;
    }
    // A row leaves this queue in its turn, so one lookup serves all the rows of its region.
    while (!unlocated.isEmpty() && lanes.offer(unlocated.element())) {
      unlocated.remove();
    }
    if (!lookingUp && !unlocated.isEmpty()) {
      lookingUp = true;
      lookupStartMs = scheduler.nowMs();
      byte[] row = unlocated.element().row;
      scheduler.after(
          0,
          () ->
              Futures.onDone(
                  destination.engine.regions().locate(destination.table, row), this::located));
    }
    long maxWrites = Math.min(destination.limits.writes, largestBufferWrites);
    long maxBytes = Math.min(destination.limits.bytes, largestBufferBytes);
    for (MutationBatch next = lanes.poll(maxWrites, maxBytes);
        next != null;
        next = lanes.poll(maxWrites, maxBytes)) {
      MutationBatch batch = next;
      BackgroundBackend backend = destination.open(() -> waits(batch));
      batch.backend = backend;
      batches.add(batch);
      destination.execute(() -> send(batch, backend));
    }
  }

  private synchronized void located(HRegionLocation location, @Nullable Throwable failure) {
    lookingUp = false;
    if (failure == null) {
      lanes.learn(location);
    } else {
      unlocated.forEach(lanes::offerStray);
      unlocated.clear();
    }
    pump();
  }

  private void send(MutationBatch batch, BackgroundBackend backend) {
    Iterator<Call> calls;
    try {
      calls = destination.submit(backend, batch.mutations).iterator();
    } catch (RuntimeException | Error e) {
      IOException unknown = new OutcomeUnknownException("The batch failed on its way: " + e, e);
      backend.cancel(unknown);
      batch.runs.forEach(
          run -> run.forEach(write -> answer(batch, run, write, unknown, "unknown")));
      return;
    }
    for (MutationBatch.Run run : batch.runs) {
      run.forEach(
          write -> {
            Call call = calls.next();
            Futures.onDone(
                call, (reply, failure) -> answer(batch, run, write, failure, call.failedServer()));
          });
    }
  }

  private void answer(
      MutationBatch batch,
      MutationBatch.Run run,
      Write write,
      @Nullable Throwable failure,
      String server) {
    synchronized (this) {
      if (write.isAnswered) {
        return;
      }
      write.isAnswered = true;
      write.failure = failure == null ? null : Futures.unwrap(failure);
      write.failedServer = server;
      if (--run.unanswered == 0) {
        batch.answered.add(run);
        batch.unansweredRuns--;
        finishSoon(batch);
      }
    }
  }

  /** The batch's regions may have moved, split or merged, and it no longer loads its server. */
  private synchronized void waits(MutationBatch batch) {
    if (!batch.hasWaited) {
      batch.hasWaited = true;
      releaseServer(batch);
      batch.shares.forEach(share -> lanes.forget(share.lane).forEach(this::route));
      finishSoon(batch);
      pump();
    }
  }

  private void finishSoon(MutationBatch batch) {
    if (!batch.isFinishing
        && !batch.answered.isEmpty()
        && (batch.unansweredRuns == 0 || batch.hasWaited)) {
      batch.isFinishing = true;
      destination.settleOn(() -> finish(batch));
    }
  }

  /** Settles the runs that have been answered, and moves their rows on. */
  private void finish(MutationBatch batch) {
    List<MutationBatch.Run> runs;
    List<Write> writes = new ArrayList<>();
    synchronized (this) {
      runs = batch.answered;
      batch.answered = new ArrayList<>();
      batch.isFinishing = false;
      runs.forEach(run -> run.forEach(writes::add));
    }
    // Before a row moves on, or a crash could replay a write after its successor was settled.
    boolean withdrawn =
        destination.spool == null || abandoned || unspool(destination.spool, writes);
    // A flush must not return, nor a row go on, within the millisecond of a delete.
    boolean onlyPuts = runs.stream().allMatch(run -> run.first.kind == Write.Kind.PUT);
    // Nor before a spool's stamp, or the caller's next write to a Table would count as older.
    long nowMs = System.currentTimeMillis();
    if (onlyPuts && writes.stream().allMatch(write -> write.stamp <= nowMs)) {
      settle(batch, runs, writes, withdrawn);
    } else {
      scheduler.after(
          TICK_MS, () -> destination.settleOn(() -> settle(batch, runs, writes, withdrawn)));
    }
  }

  /** Returns false if the failed writes are still in the spool, and so may yet be applied. */
  private static boolean unspool(Spool spool, List<Write> writes) {
    List<Long> applied = new ArrayList<>();
    List<Long> failed = new ArrayList<>();
    writes.forEach(write -> (write.failure == null ? applied : failed).add(write.ticket));
    spool.settle(applied);
    return spool.withdraw(failed);
  }

  private void settle(
      MutationBatch batch, List<MutationBatch.Run> runs, List<Write> writes, boolean withdrawn) {
    synchronized (this) {
      if (abandoned) {
        return;
      }
      for (Write write : writes) {
        if (write.failure != null && !withdrawn) {
          write.failure = RetryErrors.unknown(destination.table, write.sent, write.failure);
        }
      }
      for (MutationBatch.Run run : runs) {
        advance(run);
        if (--run.share.unsettledRuns == 0) {
          lanes.release(run.share.lane);
          if (batch.hasWaited) {
            lanes.forget(run.share.lane).forEach(this::route);
          }
        }
      }
      if (batch.shares.stream().allMatch(share -> share.unsettledRuns == 0)) {
        releaseServer(batch);
        batches.remove(batch);
      }
      pump();
    }
    onSettled.accept(writes);
  }

  private void releaseServer(MutationBatch batch) {
    if (batch.holdsServer) {
      batch.holdsServer = false;
      lanes.release(batch.server);
    }
  }

  /** Takes a run off its row, and sends the row to wherever it belongs next. */
  private void advance(MutationBatch.Run run) {
    RowQueue row = run.row;
    run.forEach(
        write -> {
          row.head = write.next;
          write.next = null;
        });
    row.sending = 0;
    if (row.head == null) {
      rows.remove(row);
      return;
    }
    if (run.first.kind == Write.Kind.INCREMENT) {
      // HBase stamps each increment of a cell a millisecond after the last, even ahead of the
      // clock.
      row.aheadMs = Math.min(row.aheadMs + run.count - 1, LONGEST_HOLD_MS);
    }
    if (row.aheadMs == 0 || row.head.kind == Write.Kind.INCREMENT) {
      route(row);
    } else {
      scheduler.after(row.aheadMs, () -> resume(row));
      row.aheadMs = 0;
    }
  }

  private synchronized void resume(RowQueue row) {
    route(row);
    pump();
  }
}
