package dev.cellguard.internal.backend;

import java.io.IOException;
import org.apache.hadoop.hbase.client.Scan;

/**
 * Ends an asynchronous scan that failed between two parts of a row. A new stock scan would read the
 * rest at another point in time, so the reader must drop the parts that it has and start the row
 * again. Only a scan that has {@linkplain #allowIn allowed} it ends this way, and no user sees it.
 */
public final class RowInterruptedException extends IOException {
  private static final long serialVersionUID = 1L;

  /** Marks the scans that may end this way. A read that copies attributes must leave it out. */
  public static final String ATTRIBUTE = "cellguard.restarts";

  /** Creates the exception from the stock scan's failure. */
  public RowInterruptedException(Throwable cause) {
    super(cause);
  }

  /** Says that a scan's reader holds the parts of a row back until it has them all. */
  public static void allowIn(Scan scan) {
    scan.setAttribute(ATTRIBUTE, new byte[] {1});
  }

  /** Tells whether a scan may end with this exception. */
  public static boolean isAllowedIn(Scan scan) {
    return scan.getAllowPartialResults() && scan.getAttribute(ATTRIBUTE) != null;
  }
}
