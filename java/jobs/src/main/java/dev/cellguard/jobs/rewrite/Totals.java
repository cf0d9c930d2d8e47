package dev.cellguard.jobs.rewrite;

import java.io.Serializable;
import java.util.EnumMap;

/** What a job did, or would do. */
public final class Totals implements Serializable {
  private static final long serialVersionUID = 1L;

  /** What is counted. */
  public enum Count {
    /** The versions that were written. */
    VALUES,
    /** Their true length. */
    VALUE_BYTES,
    /** The rows or versions that were reported and left alone. */
    LEFT_ALONE,
    /** The hand-chunked rows that were joined. */
    JOINED_ROWS,
    /** Older versions of the target column that joined values pushed out. */
    SUPERSEDED_VERSIONS,
    /** The values that a higher cell limit would let out of their envelopes. */
    ABOVE_LIMIT,
    /** The limit that all of those need. It is a maximum, and not a sum. */
    NEEDED_LIMIT_BYTES,
    /** The rows in which a client without Cellguard still sees chunks. */
    ROWS_WITH_CHUNKS
  }

  private final EnumMap<Count, Long> counts = new EnumMap<>(Count.class);

  /** Returns one figure. */
  public long get(Count count) {
    return counts.getOrDefault(count, 0L);
  }

  void add(Count count, long amount) {
    counts.merge(count, amount, count == Count.NEEDED_LIMIT_BYTES ? Math::max : Long::sum);
  }

  void addAll(Totals other) {
    other.counts.forEach(this::add);
  }
}
