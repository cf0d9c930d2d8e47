package dev.cellguard.internal.retry;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.cellguard.internal.codec.Native;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HConstants;

/** How long the user is willing to keep trying, in HBase's own terms. Immutable. */
public final class RetryBudget implements Cloneable {
  /** The stock pause of a scanner that outlasts outages. HBase multiplies it by at most 200. */
  public static final long SCAN_PAUSE_MS = 1;

  /** The base pause for overloaded servers. */
  public static final String OVERLOAD_PAUSE_KEY = "hbase.client.pause.server.overloaded";

  /** What clients before 2.5 call {@link #OVERLOAD_PAUSE_KEY}. */
  public static final String OLD_OVERLOAD_PAUSE_KEY = "hbase.client.pause.cqtbe";

  /** The retries after which each further one is logged. */
  public static final String QUIET_RETRIES_KEY = "hbase.client.start.log.errors.counter";

  private static final int DEFAULT_QUIET_RETRIES = 5;

  /** Stock pauses that add up to no more than this are short enough as they are. */
  private static final long BRIEF_WAIT_MS = 1_000;

  /** Stands for no limit, and leaves room for arithmetic. */
  private static final long FOREVER_MS = NANOSECONDS.toMillis(Long.MAX_VALUE / 4);

  // These are set only on a copy that no one else has seen yet.
  private long retries;
  private long pauseMs;
  private long overloadPauseMs;
  private long waitMs;
  private long timeoutMs;
  private boolean outlastsRetries;
  private boolean isWaitChosen;
  private long statedOverloadPauseMs;
  private long quietRetries;

  private RetryBudget() {}

  /** Reads the user's stock settings. {@code waitMs} is {@code cellguard.outage.wait}. */
  public static RetryBudget of(Configuration conf, OptionalLong waitMs) {
    return new RetryBudget()
        .with(
            it -> {
              it.retries =
                  conf.getInt(
                      HConstants.HBASE_CLIENT_RETRIES_NUMBER,
                      HConstants.DEFAULT_HBASE_CLIENT_RETRIES_NUMBER);
              it.pauseMs =
                  conf.getLong(
                      HConstants.HBASE_CLIENT_PAUSE, HConstants.DEFAULT_HBASE_CLIENT_PAUSE);
              it.statedOverloadPauseMs =
                  conf.getLong(OVERLOAD_PAUSE_KEY, conf.getLong(OLD_OVERLOAD_PAUSE_KEY, 0));
              it.isWaitChosen = waitMs.isPresent();
              it.waitMs = waitMs.orElse(0);
              it.timeoutMs =
                  conf.getLong(
                      HConstants.HBASE_CLIENT_OPERATION_TIMEOUT,
                      HConstants.DEFAULT_HBASE_CLIENT_OPERATION_TIMEOUT);
              it.quietRetries = conf.getInt(QUIET_RETRIES_KEY, DEFAULT_QUIET_RETRIES);
            });
  }

  /** Returns a changed copy, with the values that follow from the others brought up to date. */
  private RetryBudget with(Consumer<RetryBudget> change) {
    RetryBudget it;
    try {
      it = (RetryBudget) clone();
    } catch (CloneNotSupportedException e) {
      throw new AssertionError(e);
    }
    change.accept(it);

    it.retries = Math.max(it.retries, 0);
    it.pauseMs = Math.max(it.pauseMs, 0);
    it.overloadPauseMs = Math.max(it.pauseMs, it.statedOverloadPauseMs);
    long wantedMs = it.isWaitChosen ? it.waitMs : Native.stockWaitMs((int) it.retries, it.pauseMs);
    it.waitMs = Math.min(wantedMs, FOREVER_MS);
    it.timeoutMs = it.timeoutMs <= 0 ? FOREVER_MS : Math.min(it.timeoutMs, FOREVER_MS);
    return it;
  }

  /** Returns this budget with another operation timeout. As in HBase, zero is no limit. */
  public RetryBudget withTimeoutMs(long value) {
    return value == timeoutMs ? this : with(it -> it.timeoutMs = value);
  }

  /** Returns this budget with another number of retries. */
  public RetryBudget withRetries(int value) {
    return with(it -> it.retries = value);
  }

  /** Returns this budget with another base pause. */
  public RetryBudget withPauseMs(long value) {
    return with(it -> it.pauseMs = value);
  }

  /** Returns this budget with another base pause for overloaded servers. */
  public RetryBudget withOverloadPauseMs(long value) {
    return with(it -> it.statedOverloadPauseMs = value);
  }

  /** Returns this budget with another number of retries that are not logged. */
  public RetryBudget withQuietRetries(int value) {
    return with(it -> it.quietRetries = value);
  }

  /** Returns the budget for a table that does its own retrying. */
  public RetryBudget withoutRetries() {
    return withRetries(0).withWaitMs(0);
  }

  /** Returns the budget of work that nobody waits for, which outlasts any outage. */
  RetryBudget inBackground() {
    return withWaitMs(FOREVER_MS).withTimeoutMs(FOREVER_MS);
  }

  /** Returns the budget of a blocking batch, which goes on until its pauses' time has passed. */
  RetryBudget ofBatch() {
    return with(it -> it.outlastsRetries = true);
  }

  private RetryBudget withWaitMs(long value) {
    return with(
        it -> {
          it.isWaitChosen = true;
          it.waitMs = value;
        });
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
    return (int) Math.min(Native.stockRetries(waitMs, SCAN_PAUSE_MS), 1_000_000);
  }

  /** Tells whether the user wants each call to be tried exactly once. */
  boolean isSingleAttempt() {
    return retries == 0 && waitMs == 0;
  }

  long quietRetries() {
    return quietRetries;
  }
}
