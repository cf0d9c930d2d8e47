package dev.cellguard.internal.table;

import dev.cellguard.internal.backend.Reply;
import dev.cellguard.internal.backend.Request;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.apache.hadoop.hbase.client.Row;
import org.jspecify.annotations.Nullable;

/** One action of the caller's, from its stored form to its outcome. */
public abstract class Call extends CompletableFuture<Reply> {
  final Row action;

  /** The request that is ready to go or has gone. */
  @Nullable Request request;

  long requestBytes;

  /** Stands in for {@link #request} during an outage, and has one timeout for all the waits. */
  @Nullable Request regionWait;

  /** The reply that {@link #finish} must be given again, since it met an absent region. */
  @Nullable Reply unfinished;

  Call(Row action) {
    this.action = action;
  }

  /** The caller's own object. */
  public Row action() {
    return action;
  }

  /** The server at which the action failed, if it did so in a batch. */
  public String failedServer() {
    return request == null ? "unknown" : request.failedServer();
  }

  /** Whether {@link #prepare} would neither code a value nor wait for HBase. */
  abstract boolean preparesQuickly();

  /** Sets {@link #request}, or completes the call if its answer is known without sending. */
  abstract void prepare() throws IOException;

  /** Whether {@link #finish} would neither decode a value nor wait for HBase. */
  abstract boolean finishesQuickly(Reply reply);

  /** The caller's outcome for a reply, or null if the action must be prepared and sent again. */
  abstract @Nullable Reply finish(Reply reply) throws IOException;

  /** Whether a request of this call may have changed the row, so that none may be sent again. */
  boolean mayBeApplied() {
    return false;
  }

  /** Ends the call with a failure that came between two of its steps, or in {@link #prepare}. */
  void giveUp(Throwable failure) {
    completeExceptionally(failure);
  }

  /** The outcome as a batch reports it. */
  Reply asPartOfBatch(Reply outcome) {
    return outcome;
  }

  /** Returns if the failed request should be prepared again, and else throws the caller's error. */
  void recover(Throwable failure) throws Throwable {
    throw failure;
  }
}
