package dev.cellguard.internal.mutator;

import static java.util.Objects.requireNonNull;

import dev.cellguard.internal.concurrent.Futures;
import dev.cellguard.internal.retry.RetryBudget;
import dev.cellguard.internal.retry.Scheduler;
import dev.cellguard.internal.spool.Spool;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.RetriesExhaustedException;

/**
 * The callers' side of a mutator: the write buffer, the bound on what is held, and every wait. As
 * in the stock mutator, nothing leaves the buffer until it is full or flushed.
 *
 * <p>The stock mutator gives each buffer an operation timeout of its own, and a backlog may hold
 * dozens. So a wait here ends when none of the writes that it is for has settled for that long. It
 * ends sooner, at the outage budget, if absent regions are what has brought it to a halt.
 *
 * <p>Locking: this object's lock guards the buffer and the counts, and fixes the order of writes,
 * also in the spool. Callers wait, and futures complete, outside it.
 */
final class Backlog {
  /** A wait that is past its budget goes on while writes keep settling at least this often. */
  static final long QUIET_MS = 2_000;

  /** How often a wait looks whether absent regions have halted it. */
  static final long POLL_MS = 50;

  /** A timer keeps its thread and connection alive even after close, so a period goes in steps. */
  static final long LONGEST_TIMER_MS = 1_000;

  /**
   * What the backlogs that share the heap may have on their way together. Past it each has one
   * buffer on its way at a time, which is all the heap that a blocking stock mutator takes.
   */
  private static final long SHARED_LIMIT_BYTES = Runtime.getRuntime().maxMemory() / 8;

  private static final AtomicLong SHARED_BYTES = new AtomicLong();

  /** The writes that left the buffer together. A flush waits for the epochs open when it began. */
  static final class Epoch {
    private long unsettled;
    private long settledMs = Long.MIN_VALUE;
  }

  private final Destination destination;
  private final Scheduler scheduler;
  private final MutationSender sender;
  private final long limitBytes;
  private final boolean sharesHeap;
  private final long bufferLimitBytes;
  private final int bufferLimitWrites;

  /** The connection's backlogs that hold writes, which it drains when it closes. */
  private final Set<Backlog> busy;

  private final Set<Epoch> epochs = new HashSet<>();
  private List<Write> buffer = new ArrayList<>();
  private long bufferBytes;
  private long bufferSinceMs;

  /** Of all unsettled writes, in the buffer or not. */
  private long heldBytes;

  private long settledMs = Long.MIN_VALUE;

  /** Opens when the next writes settle. */
  private CountDownLatch change = new CountDownLatch(1);

  private boolean abandoned;

  /** Failed writes of a blocking mutator, until the caller is told. */
  private final List<Write> failures = new ArrayList<>();

  private volatile boolean hasFailures;

  Backlog(
      Destination destination,
      Set<Backlog> busy,
      long limitBytes,
      boolean sharesHeap,
      long bufferLimitBytes,
      int bufferLimitWrites) {
    this.destination = destination;
    this.scheduler = destination.scheduler;
    this.busy = busy;
    this.limitBytes = limitBytes;
    this.sharesHeap = sharesHeap;
    this.bufferLimitBytes = bufferLimitBytes;
    this.bufferLimitWrites = bufferLimitWrites;
    this.sender = new MutationSender(destination, this::settled);
  }

  Destination destination() {
    return destination;
  }

  int bufferLimitWrites() {
    return bufferLimitWrites;
  }

  /** Checks every mutation before any is accepted. */
  List<Write> prepare(List<? extends Mutation> mutations) throws IOException {
    List<Write> writes = new ArrayList<>(mutations.size());
    for (Mutation mutation : mutations) {
      destination.check(mutation);
      writes.add(new Write(mutation));
    }
    return writes;
  }

  /**
   * Accepts the writes once there is room, or fails them all if none comes in time.
   *
   * @param mayWait false on a thread that replies depend on, which gets twice the room instead
   * @throws IOException if interrupted or the spool refuses; then none is accepted
   */
  void add(List<Write> writes, boolean mayWait) throws IOException {
    for (boolean hasHope = true; ; hasHope = mayWait && awaitRoom()) {
      synchronized (this) {
        if (!abandoned && (mayWait ? hasRoom() : heldBytes / 2 < limitBytes)) {
          spool(writes);
          hold(writes);
          return;
        }
        if (abandoned || !hasHope) {
          IOException refusal = refusal();
          writes.forEach(write -> write.failure = refusal);
          noteFailures(writes);
          break;
        }
      }
    }
    complete(writes);
  }

  private IOException refusal() {
    return abandoned
        ? new DoNotRetryIOException("Not written: the mutator or its connection is closed")
        : new RetriesExhaustedException(
            "Not written: "
                + heldBytes
                + " bytes of earlier writes to "
                + destination.table
                + " fill cellguard.mutator.backlog and are not getting through");
  }

  private boolean hasRoom() {
    return heldBytes < limitBytes
        && (!sharesHeap || heldBytes == bufferBytes || SHARED_BYTES.get() < SHARED_LIMIT_BYTES);
  }

  private void share(long bytes) {
    if (sharesHeap) {
      SHARED_BYTES.addAndGet(bytes);
    }
  }

  /** Waits until the backlog has room. Returns false at the deadline. */
  private boolean awaitRoom() throws InterruptedIOException {
    synchronized (this) {
      if (hasRoom()) {
        return true;
      }
      release();
    }
    return await(scheduler.nowMs(), this::hasRoom, () -> settledMs);
  }

  /** Spooling under the lock makes the order of stamps the order of sending. */
  private void spool(List<Write> writes) throws IOException {
    Spool spool = destination.spool;
    for (int i = 0; spool != null && i < writes.size(); i++) {
      Write write = writes.get(i);
      try {
        Spool.Entry entry = spool.append(destination.table, write.original);
        write.ticket = entry.ticket;
        write.stamp = entry.stamp;
        write.sent = entry.mutation;
      } catch (IOException e) {
        List<Long> tickets = new ArrayList<>();
        writes.subList(0, i).forEach(earlier -> tickets.add(earlier.ticket));
        spool.retract(tickets);
        throw e;
      }
    }
  }

  private synchronized void hold(List<Write> writes) {
    if (writes.isEmpty() || abandoned) {
      return;
    }
    if (heldBytes == 0) {
      busy.add(this);
    }
    if (buffer.isEmpty()) {
      bufferSinceMs = scheduler.nowMs();
    }
    long before = heldBytes;
    for (Write write : writes) {
      buffer.add(write);
      bufferBytes += write.bytes;
      heldBytes += write.bytes;
    }
    destination.backlogChanged(heldBytes - before);
    if (bufferBytes > bufferLimitBytes
        || (bufferLimitWrites > 0 && buffer.size() >= bufferLimitWrites)) {
      release();
    }
  }

  /** Hands the buffer to the sender. */
  synchronized void release() {
    if (buffer.isEmpty()) {
      return;
    }
    Epoch epoch = new Epoch();
    epoch.unsettled = buffer.size();
    epochs.add(epoch);
    buffer.forEach(write -> write.epoch = epoch);
    share(bufferBytes);
    sender.add(buffer, bufferBytes);
    buffer = new ArrayList<>(buffer.size());
    bufferBytes = 0;
  }

  /** Hands over a buffer that has reached an age. Else returns the time until it will, or zero. */
  synchronized long releaseIfOlderThan(long ageMs) {
    long leftMs = ageMs - (scheduler.nowMs() - bufferSinceMs);
    if (leftMs <= 0) {
      release();
    }
    return buffer.isEmpty() ? 0 : leftMs;
  }

  /** Sends everything accepted so far. Returns how many of those are unsettled at the deadline. */
  long flush() throws InterruptedIOException {
    return flush(scheduler.nowMs());
  }

  private long flush(long startMs) throws InterruptedIOException {
    List<Epoch> awaited;
    synchronized (this) {
      release();
      awaited = new ArrayList<>(epochs);
    }
    LongSupplier unsettled = () -> awaited.stream().mapToLong(epoch -> epoch.unsettled).sum();
    await(
        startMs,
        () -> unsettled.getAsLong() == 0,
        () -> awaited.stream().mapToLong(epoch -> epoch.settledMs).max().orElse(startMs));
    synchronized (this) {
      return unsettled.getAsLong();
    }
  }

  /**
   * Flushes, and gives up for good if writes are left at the deadline. Returns how many were.
   *
   * <p>It takes a second interrupt to cut this short. Programs stop a writer by interrupting it,
   * and the stock mutator's {@code close} still sees its requests through.
   */
  int drain(long startMs) throws InterruptedIOException {
    boolean wasInterrupted = false;
    try {
      while (true) {
        try {
          return flush(startMs) == 0 ? 0 : abandon();
        } catch (InterruptedIOException e) {
          if (wasInterrupted) {
            abandon();
            throw e;
          }
          wasInterrupted = true;
        }
      }
    } finally {
      if (wasInterrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Drains, and takes no more. Returns how many writes were given up. */
  int close(long startMs) throws InterruptedIOException {
    int left = drain(startMs) + abandon();
    // A batch that was finishing has yet to account for its writes.
    return left + drain(scheduler.nowMs());
  }

  /** The same, with no thread waiting for it. */
  void closeInBackground(long startMs) {
    synchronized (this) {
      release();
      if (heldBytes > 0 && timeLeftMs(startMs, settledMs) > 0) {
        scheduler.after(POLL_MS, () -> closeInBackground(startMs));
        return;
      }
    }
    scheduler.runApart(this::abandon);
  }

  /** Gives up every unsettled write, and takes no more. Returns how many there were. */
  private int abandon() {
    synchronized (this) {
      release();
      abandoned = true;
    }
    List<Write> left = sender.abandon();
    settled(left);
    return left.size();
  }

  synchronized boolean isClosed() {
    return abandoned;
  }

  /** Both functions are called under the lock. The second says when the wait last got further. */
  private boolean await(long startMs, BooleanSupplier done, LongSupplier progressMs)
      throws InterruptedIOException {
    while (true) {
      CountDownLatch next;
      long leftMs;
      synchronized (this) {
        if (done.getAsBoolean()) {
          return true;
        }
        next = change;
        leftMs = timeLeftMs(startMs, progressMs.getAsLong());
      }
      if (leftMs <= 0) {
        return false;
      }
      try {
        scheduler.await(next, Math.min(leftMs, POLL_MS));
      } catch (InterruptedException e) {
        throw Futures.interruptedCall(e);
      }
    }
  }

  private long timeLeftMs(long startMs, long progressMs) {
    RetryBudget budget = destination.budget();
    long nowMs = scheduler.nowMs();
    long quietMs = nowMs - Math.max(startMs, progressMs);
    boolean halted =
        quietMs >= QUIET_MS && nowMs - startMs >= budget.waitMs() && sender.isStalled();
    return halted ? 0 : budget.timeoutMs() - quietMs;
  }

  private void settled(List<Write> writes) {
    if (writes.isEmpty()) {
      return;
    }
    synchronized (this) {
      settledMs = scheduler.nowMs();
      long before = heldBytes;
      for (Write write : writes) {
        heldBytes -= write.bytes;
        Epoch epoch = requireNonNull(write.epoch);
        epoch.settledMs = settledMs;
        if (--epoch.unsettled == 0) {
          epochs.remove(epoch);
        }
      }
      destination.backlogChanged(heldBytes - before);
      share(heldBytes - before);
      noteFailures(writes);
      if (heldBytes == 0) {
        busy.remove(this);
      }
      change.countDown();
      change = new CountDownLatch(1);
    }
    complete(writes);
  }

  private void noteFailures(List<Write> writes) {
    for (Write write : writes) {
      if (write.failure != null && write.onSettled == null) {
        failures.add(write);
        hasFailures = true;
      }
    }
  }

  /** Runs under no lock, for a callback may well write again. */
  private static void complete(List<Write> writes) {
    for (Write write : writes) {
      if (write.onSettled != null) {
        write.onSettled.run();
      }
    }
  }

  boolean hasFailures() {
    return hasFailures;
  }

  synchronized List<Write> takeFailures() {
    List<Write> taken = new ArrayList<>(failures);
    failures.clear();
    hasFailures = false;
    return taken;
  }
}
