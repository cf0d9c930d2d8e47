package dev.cellguard.internal.outage;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.cellguard.internal.support.Futures;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Has the region of a slow call on the patient path probed. Stock retries report no failure until
 * the last, so without this the outage would not be logged, and new calls would join the polling
 * instead of waiting at the gate.
 */
final class Watchdog {
  private static final long PATROL_INTERVAL_MS = 250;
  private static final long RECHECK_MS = 2_000;

  private final Background background;
  private final Budget budget;
  private final Set<Watch> watches = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean patrolling = new AtomicBoolean();

  Watchdog(Background background, Budget budget) {
    this.budget = budget.withTimeoutMs(RECHECK_MS);
    this.background = background;
  }

  /** Watches a call until {@link Watch#end}. */
  Watch watch(Gates gates, byte[] row) {
    Watch watch = new Watch(gates, row);
    watches.add(watch);
    keepPatrolling();
    return watch;
  }

  private void keepPatrolling() {
    if (!patrolling.get() && patrolling.compareAndSet(false, true)) {
      background.runAfter(PATROL_INTERVAL_MS, this::patrol);
    }
  }

  private void patrol() {
    long nowNanos = System.nanoTime();
    for (Watch watch : watches) {
      if (nowNanos - watch.dueNanos >= 0) {
        watch.dueNanos = nowNanos + MILLISECONDS.toNanos(RECHECK_MS);
        // Nobody needs the outcome: the probe itself closes the gate and writes the log.
        Futures.onDone(watch.gates.passage(watch.row, budget), (row, failure) -> {});
      }
    }
    patrolling.set(false);
    if (!watches.isEmpty()) {
      keepPatrolling();
    }
  }

  /** One call in progress. */
  final class Watch {
    private final Gates gates;
    private final byte[] row;
    private long dueNanos = System.nanoTime() + MILLISECONDS.toNanos(PATROL_INTERVAL_MS);

    private Watch(Gates gates, byte[] row) {
      this.gates = gates;
      this.row = row;
    }

    void end() {
      watches.remove(this);
    }
  }
}
