package dev.cellguard.internal.retry;

import dev.cellguard.errors.OutcomeUnknownException;
import dev.cellguard.internal.messages.CellNames;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.SocketTimeoutException;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.RetriesExhaustedException;
import org.apache.hadoop.hbase.client.Row;

/** The exceptions with which a request is given up, of the types that the stock client uses. */
public final class RetryErrors {
  private RetryErrors() {}

  /** For a write that may have been applied. An interrupt keeps its type. */
  public static Throwable unknown(TableName table, Row action, Throwable error) {
    Throwable cause = Fault.causeOf(error);
    return cause.getClass() == InterruptedIOException.class || cause instanceof Error
        ? error
        : new OutcomeUnknownException(
            "The write to "
                + CellNames.of(table, action.getRow())
                + " may or may not have been applied; read the row to find out. Last failure: "
                + cause,
            cause);
  }

  /** For a request whose retries or wait are used up. */
  static IOException exhausted(String location, long elapsedMs, Throwable cause) {
    IOException exhausted =
        new RetriesExhaustedException(
            "Gave up on " + location + " after " + elapsedMs + " ms: " + cause);
    exhausted.initCause(cause);
    return exhausted;
  }

  /** For a blocking call whose operation timeout has passed. */
  static IOException timedOut(String location, long timeoutMs, long elapsedMs, Throwable cause) {
    IOException timedOut =
        new SocketTimeoutException(
            "callTimeout="
                + timeoutMs
                + ", callDuration="
                + elapsedMs
                + ": "
                + cause
                + " "
                + location);
    timedOut.initCause(cause);
    return timedOut;
  }
}
