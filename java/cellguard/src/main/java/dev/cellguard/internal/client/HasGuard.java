package dev.cellguard.internal.client;

import dev.cellguard.internal.stock.Guarded;

/** A guarded connection, which shows its insides only through this internal interface. */
public interface HasGuard extends Guarded {
  /** What stands behind the connection. */
  ConnectionCore core();
}
