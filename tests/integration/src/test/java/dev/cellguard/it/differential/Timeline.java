package dev.cellguard.it.differential;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;

/**
 * Makes the two tables' timestamps comparable. Every writing step has a span of the clock to
 * itself, so a server's timestamp is known by the step it fell in, and the start of a span divides
 * both tables' cells alike. Explicit timestamps lie far from any span and from any TTL's edge.
 */
final class Timeline {
  static final int DAY_SECONDS = 86_400;

  /** As a cell's TTL, this has already ended for every explicit timestamp in the past. */
  static final long HALF_HOUR_MS = TimeUnit.MINUTES.toMillis(30);

  private static final int STAMPS_PER_ERA = 6;
  private static final int LONGEST_RUN = 3;

  private final long recent = System.currentTimeMillis() - TimeUnit.HOURS.toMillis(1);
  private final long future = recent + TimeUnit.DAYS.toMillis(1);
  private final NavigableMap<Long, Integer> stepByStart = new TreeMap<>();
  private final List<Long> starts = new ArrayList<>(List.of(recent));

  /**
   * Waits for a millisecond in which nothing has been written, gives it to the step, and returns
   * it.
   */
  long begin(int step) {
    long start = nextMillisecond();
    stepByStart.put(start, step);
    starts.add(start);
    return start;
  }

  static long nextMillisecond() {
    long now = System.currentTimeMillis();
    while (System.currentTimeMillis() <= now) {
      LockSupport.parkNanos(200_000);
    }
    return now + 1;
  }

  /** A timestamp to write with: past a family's TTL, an hour old or, rarely, still to come. */
  long explicit(Dice dice) {
    int era = dice.below(20);
    return (era < 6 ? 0 : era < 19 ? recent : future) + dice.between(1, STAMPS_PER_ERA);
  }

  /** The timestamps that are past a family's TTL. A run of versions can start at the last. */
  static long[] expired() {
    return LongStream.rangeClosed(1, STAMPS_PER_ERA + LONGEST_RUN).toArray();
  }

  /** A timestamp for one end of a range. */
  long boundary(Dice dice) {
    return dice.percent(40)
        ? explicit(dice)
        : starts.get(Math.max(0, starts.size() - 1 - dice.below(120)));
  }

  String name(long timestamp) {
    if (timestamp < recent) {
      return "ancient+" + timestamp;
    }
    if (timestamp >= future) {
      return timestamp == Long.MAX_VALUE ? "latest" : "future+" + (timestamp - future);
    }
    Map.Entry<Long, Integer> span = stepByStart.floorEntry(timestamp);
    return span == null ? "recent+" + (timestamp - recent) : "step" + span.getValue();
  }
}
