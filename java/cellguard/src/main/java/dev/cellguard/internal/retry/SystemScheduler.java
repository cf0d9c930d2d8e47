package dev.cellguard.internal.retry;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.cellguard.internal.concurrent.Workers;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadLocalRandom;

/** Real time, and a connection's threads. */
public final class SystemScheduler implements Scheduler {
  private final Workers workers;

  /** Schedules on the given threads. */
  public SystemScheduler(Workers workers) {
    this.workers = workers;
  }

  @Override
  public long nowMs() {
    return NANOSECONDS.toMillis(System.nanoTime());
  }

  @Override
  public long nextSeed() {
    return ThreadLocalRandom.current().nextLong();
  }

  @Override
  public void run(Runnable task) {
    workers.senders().execute(task);
  }

  @Override
  public void runRetry(Runnable task) {
    workers.retries().execute(task);
  }

  @Override
  public void runApart(Runnable task) {
    workers.unbounded().execute(task);
  }

  @Override
  public void after(long delayMs, Runnable task) {
    workers.after(delayMs, task);
  }

  @Override
  @SuppressWarnings("ReturnValueIgnored") // Callers look again at what they wait for.
  public void await(CountDownLatch event, long maxMs) throws InterruptedException {
    event.await(maxMs, MILLISECONDS);
  }
}
