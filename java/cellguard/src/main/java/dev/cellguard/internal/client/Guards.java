package dev.cellguard.internal.client;

import dev.cellguard.internal.table.Guard;

/** Finds the guard of a connection, which the connection's public type does not show. */
public final class Guards {
  private Guards() {}

  /** The guard of a blocking or asynchronous connection. Throws if it has none. */
  public static Guard of(Object connection) {
    if (connection instanceof SyncConnection) {
      return ((SyncConnection) connection).guard();
    }
    if (connection instanceof AsyncGuardedConnection) {
      return ((AsyncGuardedConnection) connection).guard();
    }
    throw new IllegalArgumentException(
        "The connection is not guarded; get one from Cellguard.connect or Cellguard.wrap");
  }
}
