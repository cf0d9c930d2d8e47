package dev.cellguard.internal.retry;

import java.util.concurrent.CountDownLatch;

/** The engine's and the mutators' only source of time, threads and randomness. */
public interface Scheduler {
  /** A clock that never goes back. */
  long nowMs();

  /** A random number. */
  long nextSeed();

  /** Runs a mutator's task, which may wait for HBase, on one of a bounded number of threads. */
  void run(Runnable task);

  /** Runs a later step of an asynchronous call, and so its callbacks, on other bounded threads. */
  void runRetry(Runnable task);

  /** Runs the user's code, or other work that may wait for tasks given to {@link #run}. */
  void runApart(Runnable task);

  /** Runs a task after a pause, on the timer. The task must neither block nor call the user. */
  void after(long delayMs, Runnable task);

  /** Blocks a caller until an event has happened or {@code maxMs} have passed. */
  void await(CountDownLatch event, long maxMs) throws InterruptedException;
}
