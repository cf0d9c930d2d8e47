package dev.cellguard.internal.outage;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Items that wait together for their regions. It splits when they turn out to have several. */
final class Wait<T> {
  private final Waiter<T> waiter;

  /** Never empty. Guarded by the {@link Gates} that hold this wait. */
  private List<T> items;

  final long startNanos;

  /** A probe that fails after this long ends the wait. */
  final long limitNanos;

  /** The wait ends after this long even if a probe hangs. */
  final long timeoutNanos;

  Wait(Waiter<T> waiter, List<T> items, long startNanos, long limitNanos, long timeoutNanos) {
    this.waiter = waiter;
    this.items = items;
    this.startNanos = startNanos;
    this.limitNanos = limitNanos;
    this.timeoutNanos = timeoutNanos;
  }

  /** Returns one of the rows, at random, so that a row with no region cannot hide the others. */
  byte[] anyRow() {
    return waiter.rowOf(items.get(ThreadLocalRandom.current().nextInt(items.size())));
  }

  byte[] firstRow() {
    return waiter.rowOf(items.get(0));
  }

  /**
   * Takes out the items whose rows match, keeping their order.
   *
   * @return this wait if all match, null if none does, else a new wait
   */
  @Nullable Wait<T> take(Predicate<byte[]> matches) {
    List<T> taken = new ArrayList<>();
    List<T> left = new ArrayList<>();
    for (T item : items) {
      (matches.test(waiter.rowOf(item)) ? taken : left).add(item);
    }
    if (taken.isEmpty() || left.isEmpty()) {
      return taken.isEmpty() ? null : this;
    }
    items = left;
    return new Wait<>(waiter, taken, startNanos, limitNanos, timeoutNanos);
  }

  boolean isWanted() {
    return waiter.isWanted();
  }

  void release() {
    waiter.released(items);
  }

  void fail(Throwable cause) {
    waiter.failed(items, cause);
  }
}
