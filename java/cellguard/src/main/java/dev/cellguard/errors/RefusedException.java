package dev.cellguard.errors;

import org.apache.hadoop.hbase.DoNotRetryIOException;

/**
 * Cellguard declined a request that it could not serve correctly. The message names the cause and
 * the remedy. Nothing was written, and the same request would be refused again.
 */
public class RefusedException extends DoNotRetryIOException {
  private static final long serialVersionUID = 1L;

  /** Creates a refusal whose message names the cause and the remedy. */
  public RefusedException(String message) {
    super(message);
  }

  /** Creates a refusal that explains another failure. */
  public RefusedException(String message, Throwable cause) {
    super(message, cause);
  }
}
