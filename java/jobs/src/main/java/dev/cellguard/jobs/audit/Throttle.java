package dev.cellguard.jobs.audit;

import dev.cellguard.internal.maintenance.Threads;
import java.io.InterruptedIOException;
import java.io.Serializable;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.TimeUnit;

/** Holds the threads that share it to one rate. Time spent idle earns at most a second's worth. */
final class Throttle implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final long SECOND_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final double nanosPerByte;
  private transient boolean started;
  private transient long paidUntilNanos;

  Throttle(double bytesPerSecond) {
    nanosPerByte = SECOND_NANOS / bytesPerSecond;
  }

  /** Waits until the bytes, which have been read already, are within the rate. */
  void pay(long bytes) throws InterruptedIOException {
    if (nanosPerByte == 0) {
      return;
    }
    // Less than a millisecond stays owed, since no sleep is that short.
    Threads.sleep(
        Duration.ofNanos(debtNanos(bytes, System.nanoTime())).truncatedTo(ChronoUnit.MILLIS));
  }

  synchronized long debtNanos(long bytes, long nowNanos) {
    long debt = started ? Math.max(paidUntilNanos - nowNanos, -SECOND_NANOS) : 0;
    debt += (long) Math.min(Math.ceil(bytes * nanosPerByte), Long.MAX_VALUE >> 16);
    started = true;
    paidUntilNanos = nowNanos + debt;
    return debt;
  }
}
