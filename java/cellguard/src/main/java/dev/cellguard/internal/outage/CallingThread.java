package dev.cellguard.internal.outage;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;

/**
 * Runs the later attempts of a blocking call on the thread that made it. Once that thread has
 * returned or thrown, nothing more can be sent.
 */
final class CallingThread implements Executor {
  private final BlockingQueue<Runnable> tasks = new LinkedBlockingQueue<>();

  @Override
  public void execute(Runnable task) {
    tasks.add(task);
  }

  /** Runs tasks until one of them has completed {@code result}. */
  void runUntil(Future<?> result) throws InterruptedException {
    while (!result.isDone()) {
      tasks.take().run();
    }
  }
}
