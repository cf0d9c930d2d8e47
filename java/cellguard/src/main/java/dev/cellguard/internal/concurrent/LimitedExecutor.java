package dev.cellguard.internal.concurrent;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Runs at most so many tasks at a time on another executor's threads, and queues the rest. */
final class LimitedExecutor implements Executor {
  private final Executor threads;
  private final int limit;
  private final Queue<Runnable> queue = new ArrayDeque<>();
  private int running;

  LimitedExecutor(Executor threads, int limit) {
    this.threads = threads;
    this.limit = limit;
  }

  @Override
  public void execute(Runnable task) {
    synchronized (this) {
      queue.add(task);
      if (running == limit) {
        return;
      }
      running++;
    }
    threads.execute(this::drain);
  }

  private void drain() {
    for (Runnable task = next(); task != null; task = next()) {
      try {
        task.run();
      } catch (RuntimeException | Error e) {
        Thread.currentThread()
            .getUncaughtExceptionHandler()
            .uncaughtException(Thread.currentThread(), e);
      }
      // A task's interrupt is not meant for the next one.
      Thread.interrupted();
    }
  }

  private synchronized @Nullable Runnable next() {
    if (queue.isEmpty()) {
      running--;
    }
    return queue.poll();
  }
}
