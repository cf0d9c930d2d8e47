package dev.cellguard.internal.retry;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.OptionalLong;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HConstants;

/** How long the user is willing to keep trying, in HBase's own terms. Immutable. */
public final class Budget {
  /** The stock pause of a scanner that outlasts outages. HBase multiplies it by at most 200. */
  public static final long SCAN_PAUSE_MS = 1;

  /** The base pause for overloaded servers. */
  public static final String OVERLOAD_PAUSE_KEY = "hbase.client.pause.server.overloaded";

  /** What clients before 2.5 call {@link #OVERLOAD_PAUSE_KEY}. */
  public static final String OLD_OVERLOAD_PAUSE_KEY = "hbase.client.pause.cqtbe";

  /** Stock pauses that add up to no more than this are short enough as they are. */
  private static final long BRIEF_WAIT_MS = 1_000;

  /** Stands for no limit, and leaves room for arithmetic. */
  private static final long FOREVER_MS = NANOSECONDS.toMillis(Long.MAX_VALUE / 4);

  private final long retries;
  private final long pauseMs;
  private final long overloadPauseMs;
  private final long waitMs;
  private final long timeoutMs;
  private final boolean outlastsRetries;
  private final boolean isWaitChosen;
  private final long statedOverloadPauseMs;

  private Budget(
      long retries,
      long pauseMs,
      long overloadPauseMs,
      OptionalLong chosenWaitMs,
      long timeoutMs,
      boolean outlastsRetries) {
    this.retries = Math.max(retries, 0);
    this.pauseMs = Math.max(pauseMs, 0);
    this.statedOverloadPauseMs = overloadPauseMs;
    this.overloadPauseMs = Math.max(this.pauseMs, overloadPauseMs);
    this.isWaitChosen = chosenWaitMs.isPresent();
    this.waitMs =
        Math.min(
            chosenWaitMs.orElseGet(() -> RetryPolicy.stockWaitMs((int) this.retries, this.pauseMs)),
            FOREVER_MS);
    this.timeoutMs = timeoutMs <= 0 ? FOREVER_MS : Math.min(timeoutMs, FOREVER_MS);
    this.outlastsRetries = outlastsRetries;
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
            HConstants.DEFAULT_HBASE_CLIENT_OPERATION_TIMEOUT),
        false);
  }

  /** Returns this budget with another operation timeout. As in HBase, zero is no limit. */
  public Budget withTimeoutMs(long value) {
    return value == timeoutMs
        ? this
        : new Budget(
            retries, pauseMs, statedOverloadPauseMs, chosenWaitMs(), value, outlastsRetries);
  }

  /** Returns this budget with another number of retries. */
  public Budget withRetries(int value) {
    return new Budget(
        value, pauseMs, statedOverloadPauseMs, chosenWaitMs(), timeoutMs, outlastsRetries);
  }

  /** Returns this budget with another base pause. */
  public Budget withPauseMs(long value) {
    return new Budget(
        retries, value, statedOverloadPauseMs, chosenWaitMs(), timeoutMs, outlastsRetries);
  }

  /** Returns this budget with another base pause for overloaded servers. */
  public Budget withOverloadPauseMs(long value) {
    return new Budget(retries, pauseMs, value, chosenWaitMs(), timeoutMs, outlastsRetries);
  }

  /** Returns the budget for a table that does its own retrying. */
  public Budget withoutRetries() {
    return new Budget(0, pauseMs, statedOverloadPauseMs, OptionalLong.of(0), timeoutMs, false);
  }

  /** Returns the budget of work that nobody waits for, which outlasts any outage. */
  Budget inBackground() {
    return new Budget(
        retries, pauseMs, statedOverloadPauseMs, OptionalLong.of(FOREVER_MS), 0, outlastsRetries);
  }

  /** Returns the budget of a blocking batch, which goes on until its pauses' time has passed. */
  Budget ofBatch() {
    return new Budget(retries, pauseMs, statedOverloadPauseMs, chosenWaitMs(), timeoutMs, true);
  }

  /** Returns the longest time that a call waits for regions. */
  public long waitMs() {
    return waitMs;
  }

  /** Returns the operation timeout. */
  public long timeoutMs() {
    return timeoutMs;
  }

  /** Returns the base pause for overloaded servers. */
  public long overloadPauseMs() {
    return overloadPauseMs;
  }

  /** Tells whether the user's own stock retries serve a scan as well as any. */
  public boolean isBrief() {
    return isSingleAttempt() || (!isWaitChosen && waitMs <= BRIEF_WAIT_MS);
  }

  /** Returns the stock retries with which {@link #SCAN_PAUSE_MS} lasts for {@link #waitMs}. */
  public int scanRetries() {
    // HBase adds one, and its blocking client loops over the number.
    return (int) Math.min(RetryPolicy.stockRetries(waitMs, SCAN_PAUSE_MS), 1_000_000);
  }

  /** Tells whether the user wants each call to be tried exactly once. */
  boolean isSingleAttempt() {
    return retries == 0 && waitMs == 0;
  }

  private OptionalLong chosenWaitMs() {
    return isWaitChosen ? OptionalLong.of(waitMs) : OptionalLong.empty();
  }
}
