package dev.cellguard.internal.mutator;

import dev.cellguard.internal.requests.DetachedActions;
import dev.cellguard.internal.retry.RepeatEffect;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Increment;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Put;
import org.jspecify.annotations.Nullable;

/** One accepted mutation, until it is settled: applied, or given up. */
final class Write {
  /** What decides whether two writes of a row may travel together. */
  enum Kind {
    PUT,
    DELETE,
    /** A delete of the latest version, which removes another version each time that it is sent. */
    DELETE_LATEST,
    INCREMENT,
    APPEND;

    /** Whether a run of this kind ends the same if the server applies only a part at first. */
    boolean travelsInRuns() {
      return this != DELETE_LATEST && this != APPEND;
    }
  }

  /** The caller's own object. */
  final Mutation original;

  final Kind kind;
  final long bytes;

  /** What is sent: a copy, since the caller may use its object again. The spool stamps it. */
  Mutation sent;

  /** Its place in the spool, if there is one. */
  long ticket;

  /** The timestamp that the spool gave it, or zero. */
  long stamp;

  /** The writes that left the buffer with this one. */
  Backlog.@Nullable Epoch epoch;

  /** The row's next write. */
  @Nullable Write next;

  /** Whether {@link #failure} is its outcome. */
  boolean isAnswered;

  /** Why it was given up. */
  @Nullable Throwable failure;

  String failedServer = "unknown";

  /** Tells an asynchronous caller of the outcome. */
  @Nullable Runnable onSettled;

  Write(Mutation mutation) {
    this.original = mutation;
    this.sent = DetachedActions.of(mutation);
    this.kind = kindOf(mutation);
    this.bytes = mutation.heapSize();
  }

  private static Kind kindOf(Mutation mutation) {
    if (mutation instanceof Put) {
      return Kind.PUT;
    }
    if (mutation instanceof Delete) {
      return RepeatEffect.of(mutation) == RepeatEffect.ONCE ? Kind.DELETE_LATEST : Kind.DELETE;
    }
    return mutation instanceof Increment ? Kind.INCREMENT : Kind.APPEND;
  }
}
