package dev.cellguard.internal.backend;

import org.apache.hadoop.hbase.client.Row;
import org.jspecify.annotations.Nullable;

/** An action in stored form, ready to send. One thread at a time has it. */
public final class Request {
  private final @Nullable Renewal renewal;
  private volatile Row row;
  private volatile String failedServer = "unknown";

  /** Builds an action under fresh write ids. */
  public interface Renewal {
    /** {@code mayReplay} says whether stock retries can apply the result twice. */
    Row build(boolean mayReplay);
  }

  private Request(Row row, @Nullable Renewal renewal) {
    this.row = row;
    this.renewal = renewal;
  }

  /** A request that carries no write id. */
  public static Request of(Row row) {
    return new Request(row, null);
  }

  /** A request that can be built again. */
  public static Request renewable(Renewal renewal, boolean mayReplay) {
    return new Request(renewal.build(mayReplay), renewal);
  }

  /** What to send. */
  public Row row() {
    return row;
  }

  /** Takes fresh write ids for another attempt, since an id is applied at most once. */
  public void renew(boolean mayReplay) {
    if (renewal != null) {
      row = renewal.build(mayReplay);
    }
  }

  /** The server at which this request last failed in a batch. */
  public String failedServer() {
    return failedServer;
  }

  void failedAt(String server) {
    failedServer = server;
  }
}
