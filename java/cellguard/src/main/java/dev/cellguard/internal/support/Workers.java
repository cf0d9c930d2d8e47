package dev.cellguard.internal.support;

import java.io.IOException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A connection's threads. They start on demand, and end when idle or closed. */
public final class Workers {
  /** How many threads code the blocks of one value. */
  public static final int CODERS = Math.min(8, Runtime.getRuntime().availableProcessors());

  private static final int HELPER_THREADS = 16;
  private static final int BLOCKING_THREADS = 32;
  private static final int IDLE_SECONDS = 10;

  private final ExecutorService helpers = pool("cellguard-helper", HELPER_THREADS);
  private final ExecutorService blocking = pool("cellguard-worker", BLOCKING_THREADS);

  /** One step of a parallel loop. */
  public interface Step {
    /** Does the work for one index. */
    void run(int index) throws IOException;
  }

  /** A pool of daemon threads with an unbounded queue. */
  public static ExecutorService pool(String name, int threads) {
    AtomicInteger started = new AtomicInteger();
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            threads,
            threads,
            IDLE_SECONDS,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            task -> {
              Thread thread = new Thread(task, name + "-" + started.incrementAndGet());
              thread.setDaemon(true);
              return thread;
            });
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }

  /** Where the asynchronous client does what must stay off an event loop. */
  public Executor blocking() {
    return blocking;
  }

  /**
   * Runs steps 0 to {@code count - 1} on up to {@code threads} threads, and stops at the first
   * failure. The caller works too and never waits for a helper that has not started, so loops can
   * nest and a busy pool only makes them serial.
   */
  public void forEach(int count, int threads, Step step) throws IOException {
    Loop loop = new Loop(count, step);
    try {
      for (int helper = 1; helper < Math.min(threads, count); helper++) {
        helpers.execute(loop);
      }
    } catch (RejectedExecutionException e) {
      throw new IOException("The connection is closed", e);
    }
    loop.run();
    loop.finish();
  }

  /** Lets the threads end once their queued work is done. */
  public void close() {
    helpers.shutdown();
    blocking.shutdown();
  }

  private static final class Loop implements Runnable {
    private final int count;
    // Dropped at the end, because a helper still in the queue would keep the value's bytes alive.
    private @Nullable Step step;
    private int next;
    private int running;
    private @Nullable Throwable failure;

    Loop(int count, Step step) {
      this.count = count;
      this.step = step;
    }

    @Override
    public void run() {
      while (true) {
        Step work;
        int index;
        synchronized (this) {
          if (step == null || next == count || failure != null) {
            return;
          }
          work = step;
          index = next++;
          running++;
        }
        Throwable thrown = null;
        try {
          work.run(index);
        } catch (IOException | RuntimeException | Error e) {
          thrown = e;
        }
        stepEnded(thrown);
      }
    }

    private synchronized void stepEnded(@Nullable Throwable thrown) {
      failure = failure == null ? thrown : failure;
      running--;
      notifyAll();
    }

    synchronized void finish() throws IOException {
      step = null;
      try {
        while (running > 0 && failure == null) {
          wait();
        }
      } catch (InterruptedException e) {
        throw Futures.interrupted(e);
      }
      if (failure != null) {
        throw Futures.rethrow(failure);
      }
    }
  }
}
