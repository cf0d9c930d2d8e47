package dev.cellguard.metrics;

/** A measure that is kept for each table. Later releases may add more. */
public enum Metric {
  /** The true length of each value in an acknowledged Put. */
  VALUE_BYTES(Kind.DISTRIBUTION),
  /** True bytes written as ordinary cells. */
  PLAIN_BYTES(Kind.COUNTER),
  /** True bytes written compressed, inside an envelope. */
  INLINE_BYTES(Kind.COUNTER),
  /** True bytes written as chunks. */
  CHUNKED_BYTES(Kind.COUNTER),
  /** True bytes written to the external store. */
  EXTERNAL_BYTES(Kind.COUNTER),
  /** Ordinary cells sent at or above {@code cellguard.warn.ratio} of the cell limit. */
  NEAR_LIMIT_CELLS(Kind.COUNTER),
  /** Writes that Cellguard refused, or that were too large for a table that gets no envelopes. */
  REFUSED_WRITES(Kind.COUNTER),
  /** Reads that Cellguard refused. */
  REFUSED_READS(Kind.COUNTER),
  /** Reads that met a damaged value. */
  CORRUPT_READS(Kind.COUNTER),
  /** The time that each single Get took, with decoding and any wait. */
  GET_MICROS(Kind.DISTRIBUTION),
  /** The time that each single Put took, with encoding and any wait. */
  PUT_MICROS(Kind.DISTRIBUTION),
  /** The time that each list, batch or request of a mutator took. */
  BATCH_MICROS(Kind.DISTRIBUTION),
  /** How long each absent region was known to be away. */
  OUTAGE_MILLIS(Kind.DISTRIBUTION),
  /** Each wait of a get, a write or a batch for its region. */
  OUTAGE_WAIT_MILLIS(Kind.DISTRIBUTION),
  /** The heap bytes of the writes that mutators hold. */
  BACKLOG_BYTES(Kind.LEVEL),
  /** Stored bytes of the dead chunks that were removed. */
  RECLAIMED_BYTES(Kind.COUNTER);

  private final Kind kind;

  /** How a metric's values combine. */
  public enum Kind {
    /** Values add up to a total that only grows. */
    COUNTER,
    /** Values are changes, up or down, and their sum is the present level. */
    LEVEL,
    /** Each value is one sample. */
    DISTRIBUTION
  }

  Metric(Kind kind) {
    this.kind = kind;
  }

  /** Returns how this metric's values combine. */
  public Kind kind() {
    return kind;
  }
}
