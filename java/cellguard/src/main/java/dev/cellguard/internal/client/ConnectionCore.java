package dev.cellguard.internal.client;

import dev.cellguard.internal.mutator.Mutators;
import dev.cellguard.internal.retry.RetryEngine;
import dev.cellguard.internal.stock.StockClient;
import dev.cellguard.internal.table.Guard;
import dev.cellguard.internal.table.TableOperations;
import java.io.Closeable;
import java.io.IOException;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.security.User;

/**
 * What stands behind a guarded connection, whichever of HBase's interfaces it has: one stock
 * connection with its retry engine, the guard, and the mutators.
 */
public final class ConnectionCore implements Closeable {
  private final StockClient client;
  private final Guard guard;
  private final Mutators mutators;

  /** Takes over a stock client, whose connection it closes when it is closed itself. */
  public ConnectionCore(StockClient client, User user) throws IOException {
    this.client = client;
    this.guard = client.newGuard(user);
    this.mutators = new Mutators(guard, client, user);
  }

  /** What the connection's tables share. */
  public Guard guard() {
    return guard;
  }

  /** Makes the connection's mutators. */
  public Mutators mutators() {
    return mutators;
  }

  /** Blocking operations on one table, which outlast outages and last as long as the connection. */
  public TableOperations operations(TableName table) {
    return guard.blocking(client.engine().backend(client.transport(table)));
  }

  /** Finishes what mutators hold and the guard has begun, and then closes the stock connection. */
  @Override
  @SuppressWarnings("try") // The resources are named only to have each closed, the last first.
  public void close() throws IOException {
    try (Closeable connection = client.connection();
        RetryEngine engine = client.engine();
        Guard background = guard) {
      mutators.close();
    }
  }
}
