package dev.cellguard.internal.outage;

import dev.cellguard.internal.support.Futures;
import java.util.List;
import java.util.StringJoiner;
import org.apache.hadoop.hbase.client.RetriesExhaustedException;
import org.apache.hadoop.hbase.client.RetriesExhaustedWithDetailsException;
import org.apache.hadoop.hbase.quotas.RpcThrottlingException;
import org.jspecify.annotations.Nullable;

/** What the failure of one stock attempt says about its request. The order is the native core's. */
public enum Fault {
  /** The region or its server was not there, or could not be looked up. */
  ABSENT,
  /** The server turned the request away for load. */
  OVERLOADED,
  /** The server left this part of a batch for the next request. */
  DEFERRED,
  /** No verdict came back, so the request may have been applied. */
  LOST,
  /** Another attempt would fail the same way. */
  REJECTED;

  private static final String HBASE_PACKAGE = "org.apache.hadoop.hbase.";

  private static final ClassValue<Fault> BY_CLASS =
      new ClassValue<Fault>() {
        @Override
        @SuppressWarnings("EnumOrdinal") // The constants are in the order of the native codes.
        protected Fault computeValue(Class<?> type) {
          StringJoiner lineage = new StringJoiner(" ");
          for (Class<?> next = type; next != null; next = next.getSuperclass()) {
            lineage.add(next.getSimpleName());
          }
          return values()[RetryPolicy.faultCode(lineage.toString())];
        }
      };

  /** Classifies an error as the stock client or a future delivered it. */
  public static Fault of(Throwable error) {
    Fault fault = BY_CLASS.get(causeOf(error).getClass());
    return fault == LOST && cameFromLookup(error) ? ABSENT : fault;
  }

  /** Returns the failure inside the wrappers that futures and stock retry loops add. */
  public static Throwable causeOf(Throwable error) {
    Throwable cause = error;
    for (Throwable inner = inner(cause); inner != null; inner = inner(cause)) {
      cause = inner;
    }
    return cause;
  }

  /** Returns the pause that a throttling server asked for, or zero. */
  static long askedPauseMs(Throwable error) {
    Throwable cause = causeOf(error);
    return cause instanceof RpcThrottlingException
        ? ((RpcThrottlingException) cause).getWaitInterval()
        : 0;
  }

  private static @Nullable Throwable inner(Throwable error) {
    Throwable cause = error.getCause();
    if (error instanceof RetriesExhaustedWithDetailsException && cause == null) {
      List<Throwable> causes = ((RetriesExhaustedWithDetailsException) error).getCauses();
      return causes == null || causes.isEmpty() ? null : causes.get(0);
    }
    if (error instanceof RetriesExhaustedException) {
      // With a remote cause it is no wrapper: a coprocessor threw it, perhaps after the write.
      return cause == null || cause.getClass().getSimpleName().startsWith("Remote") ? null : cause;
    }
    return Futures.unwrap(error) == error ? null : cause;
  }

  /**
   * Tells whether the request never left because its region could not be looked up. HBase has no
   * type for that: it passes on the timeout or plain IOException that the read of hbase:meta met.
   */
  private static boolean cameFromLookup(Throwable error) {
    int retryLoops = 0;
    for (Throwable next = error; next != null; next = inner(next)) {
      retryLoops += next instanceof RetriesExhaustedException && inner(next) != null ? 1 : 0;
      if (retryLoops > 1 || wasThrownByLookup(next)) {
        return true;
      }
    }
    return false;
  }

  private static boolean wasThrownByLookup(Throwable error) {
    for (StackTraceElement frame : error.getStackTrace()) {
      String type = frame.getClassName();
      if (!type.contains(HBASE_PACKAGE)) {
        break;
      }
      // No write passes through the completion service, which runs the scans of hbase:meta.
      if (frame.getMethodName().equals("locateRegionInMeta")
          || type.endsWith("RegionLocator")
          || type.contains("ResultBoundedCompletionService")) {
        return true;
      }
    }
    return false;
  }
}
