package dev.cellguard.internal.client;

import dev.cellguard.internal.table.Guard;
import dev.cellguard.internal.table.TableOperations;
import java.io.IOException;
import org.apache.hadoop.hbase.TableName;

/** Finds the guard of a connection, which the connection's public type does not show. */
public final class Guards {
  private Guards() {}

  /** The guard of a blocking or asynchronous connection. Throws if it has none. */
  public static Guard of(Object connection) {
    return coreOf(connection).guard();
  }

  /** Blocking operations on one table, which last as long as the connection. */
  public static TableOperations operations(Object connection, TableName table) throws IOException {
    return coreOf(connection).operations(table);
  }

  private static ConnectionCore coreOf(Object connection) {
    if (connection instanceof HasGuard) {
      return ((HasGuard) connection).core();
    }
    throw new IllegalArgumentException(
        "The connection is not guarded; get one from Cellguard.connect or Cellguard.wrap");
  }
}
