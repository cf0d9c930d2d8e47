package dev.cellguard.internal.concurrent;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * A connection's threads: one pool of daemons that start on demand and end when idle, and a timer.
 *
 * <p>Each kind of work has its own limit and queue over the pool, because one kind may wait for
 * another and so must not be able to starve it. No limit is above {@code
 * hbase.hconnection.threads.max}.
 */
public final class Workers {
  /** How many threads code the blocks of one value. */
  public static final int CODERS = Math.min(8, Runtime.getRuntime().availableProcessors());

  private static final String THREADS_KEY = "hbase.hconnection.threads.max";
  private static final int DEFAULT_THREADS = 256;
  private static final int HELPER_THREADS = 16;
  private static final int BLOCKING_THREADS = 32;

  /** Also bounds the load on hbase:meta when a server with many regions dies. */
  private static final int PROBE_THREADS = 16;

  private static final int IDLE_SECONDS = 10;
  private static final int IDLE_WHEN_CLOSED_MS = 10;

  private final ThreadPoolExecutor threads =
      new ThreadPoolExecutor(
          0,
          Integer.MAX_VALUE,
          IDLE_SECONDS,
          SECONDS,
          new SynchronousQueue<>(),
          daemons("cellguard-worker"));
  private final ScheduledThreadPoolExecutor timer =
      new ScheduledThreadPoolExecutor(1, daemons("cellguard-timer"));
  private final Executor helpers;
  private final Executor blocking;
  private final Executor probes;
  private final Executor senders;
  private final Executor retries;
  private final ReplyBudget replies =
      new ReplyBudget(Runtime.getRuntime().maxMemory() / 8, this::runAfter);
  private volatile boolean closed;

  /** Creates threads within HBase's default limit. */
  public Workers() {
    this(DEFAULT_THREADS);
  }

  /** Creates threads within the user's limit. */
  public Workers(Configuration conf) {
    this(conf.getInt(THREADS_KEY, DEFAULT_THREADS));
  }

  private Workers(int stated) {
    // Zero means the same to the stock client.
    int limit = stated > 0 ? stated : Runtime.getRuntime().availableProcessors() * 8;
    helpers = untilClosed(new LimitedExecutor(threads, Math.min(HELPER_THREADS, limit)));
    Executor coders = new LimitedExecutor(threads, Math.min(BLOCKING_THREADS, limit));
    blocking = untilClosed(task -> coders.execute(() -> Handover.run(task, this::after)));
    probes = new LimitedExecutor(threads, Math.min(PROBE_THREADS, limit));
    senders = new LimitedExecutor(threads, limit);
    retries = new LimitedExecutor(threads, limit);
    timer.setKeepAliveTime(IDLE_SECONDS, SECONDS);
    timer.allowCoreThreadTimeOut(true);
  }

  /** Work whose outcome it keeps itself. */
  public interface Attempt {
    /** Does the work. */
    void run() throws IOException;
  }

  /** One step of a parallel loop. */
  public interface Step {
    /** Does the work for one index. */
    void run(int index) throws IOException;
  }

  /** A pool of daemon threads with an unbounded queue. */
  public static ExecutorService pool(String name, int threads) {
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            threads, threads, IDLE_SECONDS, SECONDS, new LinkedBlockingQueue<>(), daemons(name));
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }

  private static ThreadFactory daemons(String name) {
    AtomicInteger started = new AtomicInteger();
    return task -> {
      Thread thread = new Thread(task, name + "-" + started.incrementAndGet());
      thread.setDaemon(true);
      return thread;
    };
  }

  private Executor untilClosed(Executor executor) {
    return task -> {
      if (closed) {
        throw new RejectedExecutionException("The connection is closed");
      }
      executor.execute(task);
    };
  }

  /** Where the blocking client looks regions up and probes them. */
  public Executor probes() {
    return probes;
  }

  /**
   * Where mutators code and send their batches. No callback runs here, since it may wait for them.
   */
  public Executor senders() {
    return senders;
  }

  /** Where asynchronous calls are tried again, or given up. */
  public Executor retries() {
    return retries;
  }

  /** For work that its starter bounds, such as one listener's call for each mutator. */
  public Executor unbounded() {
    return threads;
  }

  /** Runs a task that does not block, after a pause. */
  @SuppressWarnings("FutureReturnValueIgnored") // The tasks report through futures of their own.
  public void after(long delayMs, Runnable task) {
    timer.schedule(task, delayMs, MILLISECONDS);
  }

  private void runAfter(long delayMs, Runnable task) {
    after(delayMs, () -> threads.execute(task));
  }

  /** Where the asynchronous client does what must stay off an event loop. */
  public Executor blocking() {
    return blocking;
  }

  /** The room for replies that wait for {@link #blocking}. */
  public ReplyBudget replies() {
    return replies;
  }

  /**
   * Runs a task that its caller can do without, and waits a while for it to end. A failure is not
   * reported. The caller bounds how many there are.
   */
  public void attempt(Attempt task, long waitMs) throws InterruptedIOException {
    FutureTask<?> running =
        new FutureTask<>(
            () -> {
              task.run();
              return true;
            });
    try {
      threads.execute(running);
      running.get(waitMs, MILLISECONDS);
    } catch (ExecutionException | RejectedExecutionException | TimeoutException e) {
      LoggerFactory.getLogger(Workers.class).debug("Going on without a lookup", e);
    } catch (InterruptedException e) {
      throw Futures.interrupted(e);
    }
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

  /** Refuses further coding, and lets the threads end. Requests in progress still get an answer. */
  public void close() {
    closed = true;
    threads.setKeepAliveTime(IDLE_WHEN_CLOSED_MS, MILLISECONDS);
    timer.setKeepAliveTime(IDLE_WHEN_CLOSED_MS, MILLISECONDS);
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
