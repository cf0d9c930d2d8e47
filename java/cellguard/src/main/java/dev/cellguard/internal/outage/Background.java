package dev.cellguard.internal.outage;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The threads behind one connection's gates and mutators. They are daemons that start on demand and
 * end when idle. They are never shut down, so that work in progress at close still gets its answer.
 */
public final class Background {
  private static final long IDLE_SECONDS = 5;
  private static final long IDLE_WHEN_CLOSED_MS = 10;

  /** Also bounds the load on hbase:meta when a server with many regions dies. */
  private static final int PROBE_THREADS = 16;

  private final ScheduledThreadPoolExecutor timer =
      new ScheduledThreadPoolExecutor(1, daemons("timer"));
  private final ThreadPoolExecutor probes =
      new ThreadPoolExecutor(
          PROBE_THREADS,
          PROBE_THREADS,
          IDLE_SECONDS,
          SECONDS,
          new LinkedBlockingQueue<>(),
          daemons("probe"));
  private final ThreadPoolExecutor workers =
      new ThreadPoolExecutor(
          0, Integer.MAX_VALUE, IDLE_SECONDS, SECONDS, new SynchronousQueue<>(), daemons("sender"));

  Background() {
    timer.setKeepAliveTime(IDLE_SECONDS, SECONDS);
    timer.allowCoreThreadTimeOut(true);
    probes.allowCoreThreadTimeOut(true);
  }

  private static ThreadFactory daemons(String job) {
    AtomicInteger count = new AtomicInteger();
    return task -> {
      Thread thread = new Thread(task, "cellguard-" + job + "-" + count.incrementAndGet());
      thread.setDaemon(true);
      return thread;
    };
  }

  /** Makes the threads end as soon as they are idle. */
  void close() {
    for (ThreadPoolExecutor pool : new ThreadPoolExecutor[] {timer, probes, workers}) {
      pool.setKeepAliveTime(IDLE_WHEN_CLOSED_MS, MILLISECONDS);
    }
  }

  /** Returns the pool in which blocking stock tables run their batches and scans. */
  ExecutorService pool() {
    return workers;
  }

  /** Runs a task that may block. Callers bound how many they start. */
  public void run(Runnable task) {
    workers.execute(task);
  }

  /** Runs a task that may block, after a pause. */
  public void runAfter(long delayMs, Runnable task) {
    after(delayMs, workers, task);
  }

  void probeAfter(long delayMs, Runnable task) {
    after(delayMs, probes, task);
  }

  /** Hands a task to {@code executor} after a pause, or at once if there is none. */
  @SuppressWarnings("FutureReturnValueIgnored") // The timer only hands over, which cannot fail.
  void after(long delayMs, Executor executor, Runnable task) {
    if (delayMs <= 0) {
      executor.execute(task);
    } else {
      timer.schedule(() -> executor.execute(task), delayMs, MILLISECONDS);
    }
  }
}
