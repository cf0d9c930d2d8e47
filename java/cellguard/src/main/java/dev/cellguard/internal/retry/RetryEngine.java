package dev.cellguard.internal.retry;

import static java.util.Collections.singletonList;

import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.concurrent.Futures;
import java.io.Closeable;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.hadoop.hbase.TableName;
import org.jspecify.annotations.Nullable;

/** The retry engine of one connection. */
public final class RetryEngine implements Closeable {
  final Scheduler scheduler;
  final RegionGates gates;
  private final Regions regions;

  /** Creates an engine, which does nothing until a request fails. */
  public RetryEngine(Scheduler scheduler, Regions regions) {
    this.scheduler = scheduler;
    this.regions = regions;
    this.gates = new RegionGates(scheduler, regions);
  }

  /** The engine's time and threads. */
  public Scheduler scheduler() {
    return scheduler;
  }

  /** Where regions are looked up. */
  public Regions regions() {
    return regions;
  }

  /** A table for callers, whose requests are retried within the user's budget. */
  public Backend backend(Transport transport) {
    return new RetryingBackend(this, transport, RetryLoop.Mode.CALL);
  }

  /**
   * A table for one batch of a mutator.
   *
   * @param executor runs every attempt but the first
   * @param onWait told each time that requests begin to wait for a region
   */
  public BackgroundBackend background(Transport transport, Executor executor, Runnable onWait) {
    return new BackgroundBackend(this, transport, executor, onWait);
  }

  /** Completes when a probe has found a row's region, and fails when the budget is used up. */
  public CompletableFuture<Boolean> regionBack(TableName table, byte[] row, RetryBudget budget) {
    CompletableFuture<Boolean> back = new CompletableFuture<>();
    RegionGates.Waiter waiter =
        new RegionGates.Waiter() {
          @Override
          public boolean isWanted(int place) {
            return !back.isDone();
          }

          @Override
          public void waited(List<Integer> places, @Nullable Throwable failure) {
            scheduler.runApart(() -> Futures.complete(back, true, failure));
          }
        };
    gates.await(table, singletonList(row), waiter, budget.waitMs(), budget.timeoutMs());
    return back;
  }

  /** Fails every request that waits for a region, now and from now on. */
  @Override
  public void close() {
    gates.close();
  }
}
