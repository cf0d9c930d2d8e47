package dev.cellguard.internal.outage;

/** What to do about a failed attempt, with the history that the next decision needs. Immutable. */
public final class Step {
  /** Comes before a call's first attempt. */
  public static final Step START = new Step(new long[7]);

  /** The choices, in the native core's order. */
  public enum Kind {
    /** Pause, then send again. */
    RESEND,
    /** Pause, wait at the region's gate, then send again. */
    AWAIT_REGION,
    /** Report the failure. No attempt was applied. */
    FAIL,
    /** Report that some attempt may have been applied. */
    REPORT_UNKNOWN
  }

  private final long[] values;

  Step(long[] values) {
    this.values = values;
  }

  long[] values() {
    return values;
  }

  /** Tells whether some attempt so far may have been applied. */
  public boolean inDoubt() {
    return values[3] != 0;
  }

  /** Returns what to do. */
  public Kind kind() {
    return Kind.values()[(int) values[4]];
  }

  /** Returns the pause before doing it. */
  public long pauseMs() {
    return values[5];
  }

  /** Returns how long the wait at the gate may last. */
  long limitMs() {
    return values[6];
  }
}
