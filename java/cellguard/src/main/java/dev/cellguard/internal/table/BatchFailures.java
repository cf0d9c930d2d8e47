package dev.cellguard.internal.table;

import dev.cellguard.internal.concurrent.Futures;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.function.UnaryOperator;
import org.apache.hadoop.hbase.client.RetriesExhaustedWithDetailsException;
import org.apache.hadoop.hbase.client.Row;

/** Builds the exception with which the stock client reports a batch. */
public final class BatchFailures {
  private BatchFailures() {}

  /**
   * Waits for the calls, puts each outcome or failure in {@code outcomes}, and throws if any
   * failed.
   */
  public static void collect(List<Call> calls, Object[] outcomes) throws IOException {
    List<Throwable> causes = new ArrayList<>();
    List<Row> actions = new ArrayList<>();
    List<String> servers = new ArrayList<>();
    for (int i = 0; i < outcomes.length; i++) {
      Call call = calls.get(i);
      try {
        outcomes[i] = call.join().toBatchResult();
      } catch (CompletionException e) {
        outcomes[i] = Futures.unwrap(e);
        causes.add(Futures.unwrap(e));
        actions.add(call.action());
        servers.add(call.failedServer());
      }
    }
    for (Throwable cause : causes) {
      if (endsTheBatch(cause)) {
        throw Futures.rethrow(cause);
      }
    }
    if (!causes.isEmpty()) {
      throw new RetriesExhaustedWithDetailsException(causes, actions, servers);
    }
  }

  /** The same report about other objects. */
  public static RetriesExhaustedWithDetailsException relabel(
      RetriesExhaustedWithDetailsException failure, UnaryOperator<Row> callersObject) {
    List<Row> actions = new ArrayList<>();
    List<String> servers = new ArrayList<>();
    for (int i = 0; i < failure.getNumExceptions(); i++) {
      actions.add(callersObject.apply(failure.getRow(i)));
      servers.add(failure.getHostnamePort(i));
    }
    return new RetriesExhaustedWithDetailsException(failure.getCauses(), actions, servers);
  }

  /** Whether a failure concerns the calling thread, and not one action. */
  static boolean endsTheBatch(Throwable failure) {
    return failure instanceof Error || failure.getClass() == InterruptedIOException.class;
  }
}
