package dev.cellguard.internal.hbase2;

import dev.cellguard.internal.concurrent.Futures;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/**
 * The pool of a stock table whose caller waits for every task anyway. A task that the user's pool
 * turns away runs on the caller, as does every task if there is no pool.
 */
final class CallerRunsPool extends AbstractExecutorService {
  static final CallerRunsPool DIRECT = new CallerRunsPool(Runnable::run);

  private final Executor pool;

  CallerRunsPool(Executor pool) {
    this.pool = pool;
  }

  @Override
  public void execute(Runnable task) {
    Futures.completeOn(pool, task);
  }

  @Override
  public void shutdown() {}

  @Override
  public List<Runnable> shutdownNow() {
    return Collections.emptyList();
  }

  @Override
  public boolean isShutdown() {
    return false;
  }

  @Override
  public boolean isTerminated() {
    return false;
  }

  @Override
  public boolean awaitTermination(long timeout, TimeUnit unit) {
    return false;
  }
}
