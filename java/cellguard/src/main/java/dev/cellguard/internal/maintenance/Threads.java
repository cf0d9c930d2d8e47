package dev.cellguard.internal.maintenance;

import dev.cellguard.internal.concurrent.Futures;
import dev.cellguard.internal.concurrent.Workers;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** Starts threads and waits for them in the library's way. */
public final class Threads {
  private Threads() {}

  /** A pool of named daemon threads with an unbounded queue. */
  public static ExecutorService pool(String name, int threads) {
    return Workers.pool(name, threads);
  }

  /** Waits for a future, and throws what it failed with. */
  public static <T> T await(Future<T> future) throws IOException {
    return Futures.await(future);
  }

  /** Sleeps. An interrupt ends it as it ends a call to HBase, with the thread's flag still set. */
  public static void sleep(Duration time) throws InterruptedIOException {
    try {
      TimeUnit.NANOSECONDS.sleep(time.toNanos());
    } catch (InterruptedException e) {
      throw interrupted(e);
    }
  }

  /** What HBase's client throws for an interrupt. The thread's flag is set again. */
  public static InterruptedIOException interrupted(InterruptedException cause) {
    return Futures.interrupted(cause);
  }
}
