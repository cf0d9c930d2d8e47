package dev.cellguard.internal.monitor;

import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLongArray;

/**
 * Counts samples in buckets that are at most 1/32 of their value wide. Recording reads no clock:
 * readers keep earlier counts to subtract, and so see the last five to ten minutes.
 */
final class Distribution {
  static final long WINDOW_NANOS = TimeUnit.MINUTES.toNanos(5);

  private static final int STEP_BITS = 5;
  private static final long LARGEST = (1L << 44) - 1;
  private static final int BUCKETS = bucketOf(LARGEST) + 1;

  private final AtomicLongArray counts = new AtomicLongArray(BUCKETS);
  private long[] older = {};
  private long[] newer = {};
  private long newerNanos;

  Distribution(long nowNanos) {
    newerNanos = nowNanos;
  }

  void record(long value) {
    counts.incrementAndGet(bucketOf(Math.max(0, Math.min(value, LARGEST))));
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
    Arrays.setAll(copy, counts::get);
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
