package dev.cellguard.internal.backend;

import java.util.function.Supplier;
import org.apache.hadoop.hbase.client.Row;
import org.jspecify.annotations.Nullable;

/** An action in stored form, ready to send. */
public final class Request {
  private final Row row;
  private final @Nullable Supplier<Row> renewal;
  private final @Nullable Request first;
  private volatile String failedServer = "unknown";

  private Request(Row row, @Nullable Supplier<Row> renewal, @Nullable Request first) {
    this.row = row;
    this.renewal = renewal;
    this.first = first;
  }

  /** A request that carries no write id. */
  public static Request of(Row row) {
    return new Request(row, null, null);
  }

  /** A request whose supplier builds it under fresh write ids each time. */
  public static Request renewable(Supplier<Row> rows) {
    return new Request(rows.get(), rows, null);
  }

  /** What to send. */
  public Row row() {
    return row;
  }

  /** What to send again if this request may have been applied: an id is applied at most once. */
  public Request renewed() {
    return renewal == null ? this : new Request(renewal.get(), renewal, origin());
  }

  /** The server at which this request, or a renewal of it, last failed in a batch. */
  public String failedServer() {
    return origin().failedServer;
  }

  void failedAt(String server) {
    origin().failedServer = server;
  }

  private Request origin() {
    return first == null ? this : first;
  }
}
