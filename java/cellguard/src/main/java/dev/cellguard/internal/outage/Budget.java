package dev.cellguard.internal.outage;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.OptionalLong;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HConstants;

/** How long the user is willing to keep trying, in HBase's own terms. Immutable. */
public final class Budget {
  /** The stock pause of the patient path. HBase multiplies it by at most 200. */
  static final long PATIENT_PAUSE_MS = 1;

  static final String OVERLOAD_PAUSE_KEY = "hbase.client.pause.server.overloaded";

  /** What clients before 2.5 call {@link #OVERLOAD_PAUSE_KEY}. */
  static final String OLD_OVERLOAD_PAUSE_KEY = "hbase.client.pause.cqtbe";

  /** Stock pauses that add up to no more than this are short enough as they are. */
  private static final long BRIEF_WAIT_MS = 1_000;

  /** Stands for no limit, and leaves room for arithmetic in nanoseconds. */
  private static final long FOREVER_MS = NANOSECONDS.toMillis(Long.MAX_VALUE / 4);

  private final int retries;
  private final long pauseMs;
  private final long overloadPauseMs;
  private final OptionalLong chosenWaitMs;
  private final long waitMs;
  private final int patientRetries;
  private final long timeoutMs;

  private Budget(Budget base, long timeoutMs) {
    this.retries = base.retries;
    this.pauseMs = base.pauseMs;
    this.overloadPauseMs = base.overloadPauseMs;
    this.chosenWaitMs = base.chosenWaitMs;
    this.waitMs = base.waitMs;
    this.patientRetries = base.patientRetries;
    this.timeoutMs = limit(timeoutMs);
  }

  private Budget(
      int retries, long pauseMs, long overloadPauseMs, OptionalLong chosenWaitMs, long timeoutMs) {
    this.retries = Math.max(retries, 0);
    this.pauseMs = Math.max(pauseMs, 0);
    this.overloadPauseMs = overloadPauseMs;
    this.chosenWaitMs = chosenWaitMs;
    this.waitMs =
        Math.min(
            chosenWaitMs.orElse(RetryPolicy.stockWaitMs(this.retries, this.pauseMs)), FOREVER_MS);
    // HBase adds one, and its blocking client loops over the number while it connects.
    this.patientRetries =
        (int) Math.min(RetryPolicy.stockRetries(waitMs, PATIENT_PAUSE_MS), 1_000_000);
    this.timeoutMs = limit(timeoutMs);
  }

  /** Reads the user's stock settings. {@code waitMs} is {@code cellguard.outage.wait}. */
  public static Budget of(Configuration conf, OptionalLong waitMs) {
    return new Budget(
        conf.getInt(
            HConstants.HBASE_CLIENT_RETRIES_NUMBER, HConstants.DEFAULT_HBASE_CLIENT_RETRIES_NUMBER),
        conf.getLong(HConstants.HBASE_CLIENT_PAUSE, HConstants.DEFAULT_HBASE_CLIENT_PAUSE),
        conf.getLong(OVERLOAD_PAUSE_KEY, conf.getLong(OLD_OVERLOAD_PAUSE_KEY, 0)),
        waitMs,
        conf.getLong(
            HConstants.HBASE_CLIENT_OPERATION_TIMEOUT,
            HConstants.DEFAULT_HBASE_CLIENT_OPERATION_TIMEOUT));
  }

  private static long limit(long timeoutMs) {
    return timeoutMs <= 0 ? FOREVER_MS : Math.min(timeoutMs, FOREVER_MS);
  }

  /** Returns this budget with another operation timeout. As in HBase, zero is no limit. */
  public Budget withTimeoutMs(long value) {
    return new Budget(this, value);
  }

  /** Returns this budget with another number of retries. */
  public Budget withRetries(int value) {
    return new Budget(value, pauseMs, overloadPauseMs, chosenWaitMs, timeoutMs);
  }

  /** Returns this budget with another base pause. */
  public Budget withPauseMs(long value) {
    return new Budget(retries, value, overloadPauseMs, chosenWaitMs, timeoutMs);
  }

  /** Returns this budget with another base pause for overloaded servers. */
  public Budget withOverloadPauseMs(long value) {
    return new Budget(retries, pauseMs, value, chosenWaitMs, timeoutMs);
  }

  /** Returns the budget of work that nobody waits for, which outlasts any outage. */
  public Budget inBackground() {
    return new Budget(retries, pauseMs, overloadPauseMs, OptionalLong.of(FOREVER_MS), FOREVER_MS);
  }

  /** Returns the longest time that a call waits for regions. */
  public long waitMs() {
    return waitMs;
  }

  /** Returns the operation timeout. */
  public long timeoutMs() {
    return timeoutMs;
  }

  long overloadPauseMs() {
    return Math.max(pauseMs, overloadPauseMs);
  }

  /** Tells whether the user wants each call to be tried exactly once. */
  boolean isSingleAttempt() {
    return retries == 0 && waitMs == 0;
  }

  /** Tells whether the user's own stock retries serve as the patient path. */
  boolean isBrief() {
    return isSingleAttempt() || (!chosenWaitMs.isPresent() && waitMs <= BRIEF_WAIT_MS);
  }

  /** Returns the stock retries with which the patient path lasts for {@link #waitMs}. */
  int patientRetries() {
    return patientRetries;
  }

  /** Keeps the patient path's many attempts from outlasting the user's few when each is slow. */
  long patientTimeoutMs(long rpcTimeoutMs) {
    return (long) Math.min((double) timeoutMs, waitMs + (retries + 1.0) * limit(rpcTimeoutMs));
  }

  /**
   * Says what follows a failed attempt.
   *
   * @param waitedMs how long the call waited for its region just before the attempt
   * @param elapsedMs the time since the call began
   */
  @SuppressWarnings("EnumOrdinal") // Both enums list the codes of the native core in order.
  public Step after(Step previous, Throwable error, Effect effect, long waitedMs, long elapsedMs) {
    long[] budget = {retries, pauseMs, overloadPauseMs(), waitMs, timeoutMs};
    long[] attempt = {
      Fault.of(error).ordinal(), effect.ordinal(), Fault.askedPauseMs(error), waitedMs, elapsedMs
    };
    long seed = ThreadLocalRandom.current().nextLong();
    return new Step(RetryPolicy.handleFailure(budget, previous.values(), attempt, seed));
  }
}
