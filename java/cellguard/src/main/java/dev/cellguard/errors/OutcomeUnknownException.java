package dev.cellguard.errors;

import org.apache.hadoop.hbase.client.RetriesExhaustedException;
import org.jspecify.annotations.Nullable;

/**
 * A write may or may not have been applied, or may be applied yet. Read the row to find out.
 *
 * <p>It extends the exception that the stock client throws when it gives up, so existing handlers
 * catch it.
 */
public final class OutcomeUnknownException extends RetriesExhaustedException {
  private static final long serialVersionUID = 1L;

  /** Creates the exception. {@code cause} is the last failure, if there was one. */
  public OutcomeUnknownException(String message, @Nullable Throwable cause) {
    super(message);
    initCause(cause);
  }
}
