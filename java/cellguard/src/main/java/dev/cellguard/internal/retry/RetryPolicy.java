package dev.cellguard.internal.retry;

import dev.cellguard.internal.codec.Native;

/**
 * The policy in the native core. Its peer, {@code retries.rs}, reads and writes the fields of the
 * classes here and of {@link RetryBudget} by name, and constants cross by name too.
 */
@SuppressWarnings("UnusedVariable") // Native code reads the fields.
final class RetryPolicy {
  private RetryPolicy() {}

  /** What follows a failed attempt. */
  enum Step {
    /** Pause, then send again. */
    RESEND,
    /** Pause, wait at the region's gate, then send again. */
    AWAIT_REGION,
    /** Report the failure. */
    GIVE_UP,
    /** Report that the operation timeout leaves no room for another attempt. */
    TIME_OUT
  }

  /** What follows a failed probe. */
  enum Verdict {
    /** Let the waiting requests try for themselves. */
    OPEN,
    /** Pause, then probe again. */
    PROBE,
    /** The same, unless the table turns out to be disabled. */
    CHECK_TABLE,
    /** Stop, for nobody has waited in a while. */
    ABANDON
  }

  /** An attempt that failed. */
  static final class Attempt {
    private final Fault fault;
    private final boolean repeatable;
    private final long askedPauseMs;
    private final long waitedMs;
    private final long elapsedMs;

    /**
     * {@code waitedMs} is the wait for a region just before it, {@code elapsedMs} the call's age.
     */
    Attempt(Fault fault, long askedPauseMs, boolean repeatable, long waitedMs, long elapsedMs) {
      this.fault = fault;
      this.repeatable = repeatable;
      this.askedPauseMs = askedPauseMs;
      this.waitedMs = waitedMs;
      this.elapsedMs = elapsedMs;
    }
  }

  /** What the failures of a call have used up, and what follows the last. It never changes. */
  static final class History {
    static final History NONE = new History();

    private long attempts;
    private long strikes;
    private long waitedMs;
    private long pauseMs;
    private long limitMs;
    private Step step = Step.RESEND;

    History after(Attempt attempt, RetryBudget budget, long seed) {
      History next = new History();
      next.attempts = attempts;
      next.strikes = strikes;
      next.waitedMs = waitedMs;
      next.step =
          Step.valueOf(Native.afterFailure(budget, next, attempt, attempt.fault.name(), seed));
      return next;
    }

    Step step() {
      return step;
    }

    /** The retries that no absent region explains. */
    long strikes() {
      return strikes;
    }

    /** The pause before the step. */
    long pauseMs() {
      return pauseMs;
    }

    /** How long a wait at a gate may last. */
    long limitMs() {
      return limitMs;
    }
  }

  /** The probes of one gate so far. */
  static final class Probes {
    private long tableCheckDueMs;
    private long pauseMs;

    /**
     * Records a failure {@code ageMs} after the gate closed, {@code idleMs} after the last wait.
     */
    Verdict after(Throwable error, long ageMs, long idleMs, long seed) {
      return Verdict.valueOf(
          Native.afterFailedProbe(this, Fault.of(error).name(), ageMs, idleMs, seed));
    }

    /** The pause before the next probe. */
    long pauseMs() {
      return pauseMs;
    }
  }
}
