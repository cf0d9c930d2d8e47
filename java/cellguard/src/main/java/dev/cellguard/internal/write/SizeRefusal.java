package dev.cellguard.internal.write;

import dev.cellguard.errors.RefusedException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.client.RetriesExhaustedWithDetailsException;
import org.jspecify.annotations.Nullable;

/**
 * A server's statement that a cell is too large. It comes before the WAL, so nothing was applied.
 */
public final class SizeRefusal {
  // Anchored to the line's end, because the cell's key is in the same line and could say anything.
  private static final Pattern MESSAGE =
      Pattern.compile(
          "Cell(\\[.*\\])? with size \\d+ exceeds limit of (\\d+) bytes(?= in region|$)",
          Pattern.MULTILINE);

  private final long limitBytes;
  private final boolean ofAppendedValue;

  private SizeRefusal(long limitBytes, boolean ofAppendedValue) {
    this.limitBytes = limitBytes;
    this.ofAppendedValue = ofAppendedValue;
  }

  /** The refusal that a failure stands for, or null if it has another cause. */
  public static @Nullable SizeRefusal in(Throwable failure) {
    if (failure instanceof RetriesExhaustedWithDetailsException) {
      List<Throwable> causes = ((RetriesExhaustedWithDetailsException) failure).getCauses();
      return causes == null || causes.isEmpty() ? null : in(causes.get(0));
    }
    if (failure instanceof DoNotRetryIOException && !(failure instanceof RefusedException)) {
      Matcher message = MESSAGE.matcher(String.valueOf(failure.getMessage()));
      if (message.find()) {
        return new SizeRefusal(Long.parseLong(message.group(2)), message.group(1) == null);
      }
    }
    Throwable cause = failure.getCause();
    return cause == null ? null : in(cause);
  }

  /** The table's limit, as the server counts. */
  public long limitBytes() {
    return limitBytes;
  }

  /** Whether the cell is one that the server built for an Append, and not one that was sent. */
  public boolean ofAppendedValue() {
    return ofAppendedValue;
  }
}
