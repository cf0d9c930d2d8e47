package dev.cellguard.errors;

import org.apache.hadoop.hbase.DoNotRetryIOException;

/**
 * A stored value is damaged or incomplete. The message names its table, row and column. The cell
 * can still be overwritten or deleted.
 */
public class CorruptValueException extends DoNotRetryIOException {
  private static final long serialVersionUID = 1L;

  /** Creates an error that says what is wrong with the stored bytes. */
  public CorruptValueException(String message) {
    super(message);
  }

  /** Creates an error that adds context to another. */
  public CorruptValueException(String message, Throwable cause) {
    super(message, cause);
  }
}
