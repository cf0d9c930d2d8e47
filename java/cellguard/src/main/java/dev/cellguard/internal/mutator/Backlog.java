package dev.cellguard.internal.mutator;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.cellguard.internal.outage.Budget;
import dev.cellguard.internal.spool.Spool;
import dev.cellguard.internal.support.Futures;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.RetriesExhaustedException;

/**
 * The callers' side of a mutator: the write buffer, the bound on what is held, and every wait. As
 * in the stock mutator, nothing leaves the buffer until it is full or flushed.
 */
final class Backlog {
  /** A wait that is past its budget goes on while writes keep settling at least this often. */
  private static final long QUIET_MS = 2_000;

  private static final long POLL_MS = 50;

  /** The writes that left the buffer together. A flush waits for the epochs open when it began. */
  static final class Epoch {
    private long unsettled;
  }

  private final Destination destination;
  private final Courier courier;
  private final long limitBytes;
  private final long bufferLimitBytes;
  private final int bufferLimitWrites;

  /** The connection's backlogs that hold writes, which it drains when it closes. */
  private final Set<Backlog> busy;

  private final Set<Epoch> epochs = new HashSet<>();
  private List<Write> buffer = new ArrayList<>();
  private long bufferBytes;
  private long bufferSinceNanos;

  /** Of all unsettled writes, in the buffer or not. */
  private long heldBytes;

  private long settledWrites;
  private boolean abandoned;

  /** Failed writes of a blocking mutator, until the caller is told. */
  private final List<Write> failures = new ArrayList<>();

  private volatile boolean hasFailures;

  Backlog(
      Destination destination,
      Set<Backlog> busy,
      long limitBytes,
      long bufferLimitBytes,
      int bufferLimitWrites) {
    this.destination = destination;
    this.busy = busy;
    this.limitBytes = limitBytes;
    this.bufferLimitBytes = bufferLimitBytes;
    this.bufferLimitWrites = bufferLimitWrites;
    this.courier = new Courier(destination, this::settled);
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
    IOException refusal;
    synchronized (this) {
      boolean hasRoom = mayWait ? awaitRoom() : heldBytes / 2 < limitBytes;
      if (hasRoom && !abandoned) {
        spool(writes);
        hold(writes);
        return;
      }
      refusal =
          abandoned
              ? new DoNotRetryIOException("Not written: the mutator or its connection is closed")
              : new RetriesExhaustedException(
                  "Not written: "
                      + heldBytes
                      + " bytes of earlier writes to "
                      + destination.table
                      + " fill cellguard.mutator.backlog and are not getting through");
      writes.forEach(write -> write.failure = refusal);
      noteFailures(writes);
    }
    complete(writes);
  }

  /** Waits until the backlog is below its limit. Returns false at the deadline. */
  synchronized boolean awaitRoom() throws InterruptedIOException {
    if (heldBytes < limitBytes) {
      return true;
    }
    release();
    return await(System.nanoTime(), () -> heldBytes < limitBytes, () -> settledWrites);
  }

  /** Spooling under the lock makes the order of stamps the order of sending. */
  private void spool(List<Write> writes) throws IOException {
    Spool spool = destination.spool;
    for (int i = 0; spool != null && i < writes.size(); i++) {
      Write write = writes.get(i);
      try {
        Spool.Entry entry = spool.append(destination.table, write.original);
        write.ticket = entry.ticket;
        write.sent = entry.mutation;
      } catch (IOException e) {
        List<Long> tickets = new ArrayList<>();
        writes.subList(0, i).forEach(earlier -> tickets.add(earlier.ticket));
        spool.retract(tickets);
        throw e;
      }
    }
  }

  /** Takes writes that need no room and no spooling. */
  synchronized void hold(List<Write> writes) {
    if (writes.isEmpty() || abandoned) {
      return;
    }
    if (heldBytes == 0) {
      busy.add(this);
    }
    if (buffer.isEmpty()) {
      bufferSinceNanos = System.nanoTime();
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

  /** Hands the buffer to the courier. */
  synchronized void release() {
    if (buffer.isEmpty()) {
      return;
    }
    Epoch epoch = new Epoch();
    epoch.unsettled = buffer.size();
    epochs.add(epoch);
    buffer.forEach(write -> write.epoch = epoch);
    courier.add(buffer);
    buffer = new ArrayList<>(buffer.size());
    bufferBytes = 0;
  }

  /** Hands over a buffer that has reached an age. Else returns the time until it will, or zero. */
  synchronized long releaseIfOlderThan(long ageMs) {
    long leftMs = ageMs - NANOSECONDS.toMillis(System.nanoTime() - bufferSinceNanos);
    if (leftMs <= 0) {
      release();
    }
    return buffer.isEmpty() ? 0 : leftMs;
  }

  /** Sends everything accepted so far. Returns how many of those are unsettled at the deadline. */
  synchronized long flush(long startNanos) throws InterruptedIOException {
    release();
    List<Epoch> awaited = new ArrayList<>(epochs);
    LongSupplier unsettled = () -> awaited.stream().mapToLong(epoch -> epoch.unsettled).sum();
    await(startNanos, () -> unsettled.getAsLong() == 0, unsettled);
    return unsettled.getAsLong();
  }

  /**
   * Flushes, gives up what is left at the deadline, and takes no more. Returns how many that is.
   */
  int close(long startNanos) throws InterruptedIOException {
    try {
      flush(startNanos);
    } catch (InterruptedIOException e) {
      abandon();
      throw e;
    }
    int left = abandon();
    // A batch that was finishing has yet to account for its writes.
    flush(System.nanoTime());
    return left;
  }

  /** Gives up every unsettled write, and takes no more. Returns how many there were. */
  int abandon() {
    List<Write> left;
    synchronized (this) {
      release();
      abandoned = true;
      left = courier.abandon();
    }
    settled(left);
    return left.size();
  }

  synchronized boolean isClosed() {
    return abandoned;
  }

  /**
   * The operation timeout ends any wait. The outage budget ends only one that absent regions have
   * brought to a halt, because a full backlog can take longer than that to send.
   */
  private boolean await(long startNanos, BooleanSupplier done, LongSupplier progress)
      throws InterruptedIOException {
    Budget budget = destination.budget();
    long seen = progress.getAsLong();
    long progressMs = 0;
    while (!done.getAsBoolean()) {
      long elapsedMs = NANOSECONDS.toMillis(System.nanoTime() - startNanos);
      if (progress.getAsLong() != seen) {
        seen = progress.getAsLong();
        progressMs = elapsedMs;
      }
      boolean halted = elapsedMs - progressMs >= QUIET_MS && courier.isStalled();
      if (elapsedMs >= budget.timeoutMs() || (halted && elapsedMs >= budget.waitMs())) {
        return false;
      }
      try {
        wait(POLL_MS);
      } catch (InterruptedException e) {
        throw Futures.interrupted(e);
      }
    }
    return true;
  }

  private void settled(List<Write> writes) {
    if (writes.isEmpty()) {
      return;
    }
    synchronized (this) {
      long before = heldBytes;
      for (Write write : writes) {
        heldBytes -= write.bytes;
        Epoch epoch = requireNonNull(write.epoch);
        if (--epoch.unsettled == 0) {
          epochs.remove(epoch);
        }
      }
      destination.backlogChanged(heldBytes - before);
      settledWrites += writes.size();
      noteFailures(writes);
      if (heldBytes == 0) {
        busy.remove(this);
      }
      notifyAll();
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
