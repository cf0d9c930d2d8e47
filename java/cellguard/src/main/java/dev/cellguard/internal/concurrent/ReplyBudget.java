package dev.cellguard.internal.concurrent;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.BiConsumer;

/**
 * Bounds the bytes of replies that wait for a worker to decode them.
 *
 * <p>An event loop can neither decode a reply nor wait for room, and a program may start any number
 * of reads. So a reply that finds no room is dropped, and its read is sent again once as many bytes
 * have been released. No room is kept for it meanwhile, since its region may be away.
 *
 * <p>Locking: this object's lock guards the counts and the queue. Reads are sent outside it.
 */
public final class ReplyBudget {
  /** Reads that were sent again may never bring a reply, whose release would send the next. */
  private static final long RECHECK_MS = 500;

  private final long limitBytes;
  private final BiConsumer<Long, Runnable> timer;
  private final Queue<Dropped> dropped = new ArrayDeque<>();
  private long heldBytes;
  private boolean isWatching;

  private static final class Dropped {
    final long bytes;
    final Runnable resend;

    Dropped(long bytes, Runnable resend) {
      this.bytes = bytes;
      this.resend = resend;
    }
  }

  /** {@code timer} runs a task after some milliseconds. */
  ReplyBudget(long limitBytes, BiConsumer<Long, Runnable> timer) {
    this.limitBytes = limitBytes;
    this.timer = timer;
  }

  /**
   * Takes room for a reply, or returns false and runs {@code resend} later. A reply above the whole
   * budget is taken when it is alone.
   */
  public synchronized boolean tryHold(long bytes, Runnable resend) {
    if (heldBytes == 0 || heldBytes + bytes <= limitBytes) {
      heldBytes += bytes;
      return true;
    }
    dropped.add(new Dropped(bytes, resend));
    watch();
    return false;
  }

  /** Runs the work on a held reply, and gives back its room as a {@link Handover} would. */
  public void releaseAfter(long bytes, Runnable work) {
    Runnable release = Handover.expiring(() -> release(bytes), timer);
    try {
      work.run();
    } finally {
      release.run();
    }
  }

  /** Gives back the room of a reply. */
  public void release(long bytes) {
    List<Runnable> due;
    synchronized (this) {
      heldBytes -= bytes;
      due = takeDropped(bytes);
    }
    due.forEach(Runnable::run);
  }

  private List<Runnable> takeDropped(long roomBytes) {
    List<Runnable> due = new ArrayList<>();
    long bytes = 0;
    while (!dropped.isEmpty() && (bytes == 0 || bytes + dropped.element().bytes <= roomBytes)) {
      Dropped next = dropped.remove();
      bytes += next.bytes;
      due.add(next.resend);
    }
    return due;
  }

  private void watch() {
    if (!isWatching && !dropped.isEmpty()) {
      isWatching = true;
      timer.accept(RECHECK_MS, this::recheck);
    }
  }

  private void recheck() {
    List<Runnable> due = new ArrayList<>();
    synchronized (this) {
      if (heldBytes == 0) {
        due = takeDropped(limitBytes);
      }
      isWatching = false;
      watch();
    }
    due.forEach(Runnable::run);
  }
}
