package dev.cellguard.internal.retry;

import dev.cellguard.internal.backend.RegionLookupException;
import dev.cellguard.internal.codec.Native;
import dev.cellguard.internal.concurrent.Futures;
import java.net.SocketException;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.apache.hadoop.hbase.client.RetriesExhaustedException;
import org.apache.hadoop.hbase.client.RetriesExhaustedWithDetailsException;
import org.apache.hadoop.hbase.quotas.RpcThrottlingException;
import org.jspecify.annotations.Nullable;

/** What the failure of one stock attempt says about its request. */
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
  private static final String SERVER_PACKAGE = HBASE_PACKAGE + "regionserver.";

  /** Where an exception was thrown. A server sends its stack trace along, as the message. */
  private enum Origin {
    CLIENT,
    SERVER,
    /** In a hook such as {@code postPut} or {@code postCheckAndMutate}. */
    AFTER_APPLYING;

    private static final Pattern LATE_HOOK =
        Pattern.compile(
            "RegionCoprocessorHost\\.post(Put|Delete|BatchMutate|CheckAnd|Increment\\(|Append\\(|CloseRegionOperation)");

    @SuppressWarnings("ImmutableEnumChecker") // A cache of a pure function.
    private final ClassValue<Fault> faults =
        new ClassValue<Fault>() {
          @Override
          protected Fault computeValue(Class<?> type) {
            StringJoiner lineage = new StringJoiner(" ");
            for (Class<?> next = type; next != null; next = next.getSuperclass()) {
              lineage.add(next.getSimpleName());
            }
            return Fault.valueOf(Native.classifyFault(lineage.toString(), name()));
          }
        };

    static Origin of(Throwable error) {
      String message = String.valueOf(error.getMessage());
      if (message.contains("RegionCoprocessorHost.post") && LATE_HOOK.matcher(message).find()) {
        return AFTER_APPLYING;
      }
      return isRemote(error.getCause()) || message.contains("\tat " + SERVER_PACKAGE)
          ? SERVER
          : CLIENT;
    }
  }

  /** Classifies an error as the stock client or a future delivered it. */
  public static Fault of(Throwable error) {
    Throwable cause = causeOf(error);
    Origin origin = Origin.of(cause);
    Fault fault = origin.faults.get(cause.getClass());
    // The RPC client wraps a failure to connect whose type it cannot rebuild.
    Throwable local = origin == Origin.CLIENT ? cause.getCause() : null;
    boolean unconnected =
        local instanceof SocketException && origin.faults.get(local.getClass()) == ABSENT;
    return fault == LOST && (unconnected || cameFromLookup(error)) ? ABSENT : fault;
  }

  /** Tells whether a server that has the region answered with this error. */
  public static boolean isServersAnswer(Throwable error) {
    return Origin.of(causeOf(error)) != Origin.CLIENT && of(error) != ABSENT;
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
      return isRemote(cause) ? null : cause;
    }
    return error instanceof RegionLookupException || Futures.unwrap(error) != error ? cause : null;
  }

  private static boolean isRemote(@Nullable Throwable cause) {
    return cause != null && cause.getClass().getSimpleName().startsWith("Remote");
  }

  /**
   * Tells whether the request never left because its region could not be looked up. Inside the
   * asynchronous client nothing can mark that, so there it is known by its stack.
   */
  private static boolean cameFromLookup(Throwable error) {
    int retryLoops = 0;
    for (Throwable next = error; next != null; next = inner(next)) {
      retryLoops += next instanceof RetriesExhaustedException && inner(next) != null ? 1 : 0;
      if (retryLoops > 1 || next instanceof RegionLookupException || wasThrownByLookup(next)) {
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
