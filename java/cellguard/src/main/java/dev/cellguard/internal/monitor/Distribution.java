package dev.cellguard.internal.monitor;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Counts samples in buckets that are at most 1/32 of their value wide. Recording reads no clock:
 * readers keep earlier counts to subtract, and so see the last five to ten minutes.
 */
final class Distribution {
  static final long WINDOW_NANOS = TimeUnit.MINUTES.toNanos(5);

  private static final int STEP_BITS = 5;
  private static final int PAGE = 1 << STEP_BITS;
  private static final long LARGEST = (1L << 44) - 1;
  private static final int BUCKETS = bucketOf(LARGEST) + 1;

  /** One page for each power of two, made on first use. Most tables need only a few. */
  private final AtomicReferenceArray<@Nullable AtomicLongArray> pages =
      new AtomicReferenceArray<>(BUCKETS / PAGE);

  private long[] older = {};
  private long[] newer = {};
  private long newerNanos;

  Distribution(long nowNanos) {
    newerNanos = nowNanos;
  }

  void record(long value) {
    int bucket = bucketOf(Math.max(0, Math.min(value, LARGEST)));
    if (pages.get(bucket / PAGE) == null) {
      pages.compareAndSet(bucket / PAGE, null, new AtomicLongArray(PAGE));
    }
    requireNonNull(pages.get(bucket / PAGE)).incrementAndGet(bucket % PAGE);
  }

  /** The number of samples ever recorded. */
  long count() {
    return Arrays.stream(snapshot()).sum();
  }

  /** A value that this share of the recent samples do not exceed, or zero if there are none. */
  synchronized long quantile(double share, long nowNanos) {
    long[] recent = snapshot();
    if (nowNanos - newerNanos >= WINDOW_NANOS) {
      older = newer;
      newer = recent.clone();
      newerNanos = nowNanos;
    }
    for (int bucket = 0; bucket < older.length; bucket++) {
      recent[bucket] -= older[bucket];
    }
    long rank = (long) Math.ceil(share * Arrays.stream(recent).sum());
    for (int bucket = 0; bucket < BUCKETS; bucket++) {
      rank -= recent[bucket];
      if (rank <= 0) {
        return largestIn(bucket);
      }
    }
    return LARGEST;
  }

  private long[] snapshot() {
    long[] copy = new long[BUCKETS];
    for (int bucket = 0; bucket < BUCKETS; bucket++) {
      AtomicLongArray page = pages.get(bucket / PAGE);
      copy[bucket] = page == null ? 0 : page.get(bucket % PAGE);
    }
    return copy;
  }

  private static int bucketOf(long value) {
    int shift = Math.max(0, Long.SIZE - Long.numberOfLeadingZeros(value) - STEP_BITS - 1);
    return (shift << STEP_BITS) + (int) (value >> shift);
  }

  private static long largestIn(int bucket) {
    int shift = Math.max(0, (bucket >> STEP_BITS) - 1);
    return ((bucket - ((long) shift << STEP_BITS) + 1) << shift) - 1;
  }
}
