package dev.cellguard.internal.retry;

import dev.cellguard.internal.backend.Reply;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;

/**
 * Runs the later attempts of a blocking call on the thread that made it. The call then needs no
 * other thread, and once it has returned or thrown, nothing more can be sent.
 */
final class CallingThread implements Executor {
  private final Scheduler scheduler;
  private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
  private volatile CountDownLatch arrival = new CountDownLatch(1);

  CallingThread(Scheduler scheduler) {
    this.scheduler = scheduler;
  }

  @Override
  public void execute(Runnable task) {
    tasks.add(task);
    arrival.countDown();
  }

  /** Runs tasks until they have completed all the results. */
  void runUntil(List<CompletableFuture<Reply>> results) throws InterruptedException {
    for (CompletableFuture<Reply> result : results) {
      while (!result.isDone()) {
        arrival = new CountDownLatch(1);
        Runnable task = tasks.poll();
        if (task == null) {
          scheduler.await(arrival, Long.MAX_VALUE);
        } else {
          task.run();
        }
      }
    }
  }
}
