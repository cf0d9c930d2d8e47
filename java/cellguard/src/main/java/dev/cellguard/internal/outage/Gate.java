package dev.cellguard.internal.outage;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Predicate;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.jspecify.annotations.Nullable;

/** The waits for one region, and its probes so far. Guarded by its {@link Gates}. */
final class Gate {
  /** What follows a probe, in the native core's order. */
  enum Verdict {
    OPEN,
    PROBE,
    ABANDON
  }

  final Deque<Wait<?>> waits = new ArrayDeque<>();

  /** Null until a lookup succeeds. Read without the lock. */
  volatile @Nullable RegionInfo region;

  /** Why the last probe failed, or null if none has. Read without the lock. */
  volatile @Nullable Throwable absence;

  /** The row that probes ask for. */
  byte[] row;

  /** Set when the gate is taken out of use, which ends its probes. */
  boolean retired;

  private final long closedNanos = System.nanoTime();
  private long wantedNanos = closedNanos;
  private long[] policy = new long[5];

  Gate(byte[] row) {
    this.row = row;
  }

  boolean covers(byte[] other) {
    RegionInfo known = region;
    return known != null && known.containsRow(other);
  }

  void add(Wait<?> wait) {
    waits.addLast(wait);
    wantedNanos = System.nanoTime();
  }

  /** Removes and returns the waits that match. */
  List<Wait<?>> remove(Predicate<Wait<?>> matches) {
    List<Wait<?>> removed = new ArrayList<>();
    for (int left = waits.size(); left > 0; left--) {
      Wait<?> wait = waits.removeFirst();
      (matches.test(wait) ? removed : waits).add(wait);
    }
    return removed;
  }

  /** Records a probe. {@code error} is null if it succeeded. */
  @SuppressWarnings("EnumOrdinal") // Fault lists the codes of the native core in order.
  Verdict handleProbe(@Nullable Throwable error) {
    long nowNanos = System.nanoTime();
    if (!waits.isEmpty()) {
      wantedNanos = nowNanos;
    }
    policy =
        RetryPolicy.handleProbe(
            policy,
            error == null ? -1 : Fault.of(error).ordinal(),
            ageMs(),
            NANOSECONDS.toMillis(nowNanos - wantedNanos),
            ThreadLocalRandom.current().nextLong());
    return Verdict.values()[(int) policy[2]];
  }

  long nextProbeMs() {
    return policy[3];
  }

  boolean isTableCheckDue() {
    return policy[4] != 0;
  }

  long ageMs() {
    return NANOSECONDS.toMillis(System.nanoTime() - closedNanos);
  }
}
