package dev.cellguard.internal.backend;

import dev.cellguard.internal.requests.Actions;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.client.Append;
import org.apache.hadoop.hbase.client.Increment;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Row;
import org.jspecify.annotations.Nullable;

/** An action in stored form, ready to send. One thread at a time has it. */
public final class Request {
  private final @Nullable Supplier<Row> renewal;
  private volatile Row row;
  private volatile String failedServer = "unknown";
  private @Nullable Future<?> outcome;
  private boolean begun;
  private long begunMs;

  /** Kept from one attempt to the next by {@link Nonces}. */
  long nonce = HConstants.NO_NONCE;

  private Request(Row row, @Nullable Supplier<Row> renewal) {
    this.row = row;
    this.renewal = renewal;
  }

  /** A request that carries no write id. */
  public static Request of(Row row) {
    return new Request(row, null);
  }

  /** A request that carries coded values. {@code renewal} builds it anew, under fresh write ids. */
  public static Request renewable(Supplier<Row> renewal) {
    return new Request(renewal.get(), renewal);
  }

  /** What to send. */
  public Row row() {
    return row;
  }

  /** Takes fresh write ids for another attempt, since an id is applied at most once. */
  public void renew() {
    if (renewal != null) {
      row = renewal.get();
    }
  }

  /**
   * Notes when the request was first handed to the retry engine. Returns false if that was before.
   */
  public boolean begin(long nowMs) {
    boolean first = !begun;
    begunMs = first ? nowMs : begunMs;
    begun = true;
    return first;
  }

  /** When the operation timeout began to run. */
  public long begunMs() {
    return begunMs;
  }

  /** Names the outcome that the request is for. Once that is settled, it is not sent again. */
  public void serve(Future<?> outcome) {
    this.outcome = outcome;
  }

  /** Whether the caller has stopped waiting, say by cancelling a future. */
  public boolean isWithdrawn() {
    return outcome != null && outcome.isDone();
  }

  /**
   * Whether a lone request must go as a batch of one. The call for a single write carries values in
   * its message, which a server's status report prints as text, at four times their size. A batch
   * carries them beside it.
   */
  public boolean needsCellBlock() {
    return renewal != null && !returnsCells();
  }

  /**
   * Whether the reply holds cells of an increment or append, so that a large request must go by the
   * call for a single write. Given a cell block, a server answers for a new cell with the very cell
   * that it was sent, after it has freed the request. A message's cells it copies.
   */
  public boolean returnsCells() {
    return !(row instanceof Put)
        && Actions.mutationsOf(row).stream()
            .anyMatch(
                part ->
                    part instanceof Append
                        || (part instanceof Increment && ((Increment) part).isReturnResults()));
  }

  /** The server at which this request last failed in a batch. */
  public String failedServer() {
    return failedServer;
  }

  void failedAt(String server) {
    failedServer = server;
  }
}
