package dev.cellguard.internal.backend;

import dev.cellguard.internal.concurrent.Futures;
import java.io.IOException;
import java.io.InterruptedIOException;
import org.apache.hadoop.hbase.DoNotRetryIOException;

/**
 * Marks a failure as that of a region's lookup, so that the request is known not to have left.
 * HBase has no type for that: it passes on whatever the read of hbase:meta met.
 */
public final class RegionLookupException extends IOException {
  private static final long serialVersionUID = 1L;

  private RegionLookupException(Throwable cause) {
    super(cause);
  }

  /** Marks a failure, unless it is final or an interrupt, whose types the stock client acts on. */
  public static IOException of(Throwable failure) {
    Throwable cause = Futures.unwrap(failure);
    boolean keepsType =
        cause instanceof RegionLookupException
            || cause instanceof DoNotRetryIOException
            || cause.getClass() == InterruptedIOException.class;
    return keepsType ? (IOException) cause : new RegionLookupException(cause);
  }
}
