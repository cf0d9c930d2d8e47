package dev.cellguard.internal.outage;

import dev.cellguard.internal.backend.Backend;
import java.io.Closeable;
import java.io.IOException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import org.apache.hadoop.hbase.TableName;

/** What the tables and mutators of one connection share about regions that are away. */
public abstract class Outages implements Closeable {
  private final Budget budget;
  private final Background background = new Background();
  private final Watchdog watchdog;
  private final ConcurrentMap<TableName, Gates> tables = new ConcurrentHashMap<>();
  private volatile boolean closed;

  Outages(Budget budget) {
    this.budget = budget;
    this.watchdog = new Watchdog(background, budget);
  }

  abstract Prober prober();

  /** Returns handles with the connection's own settings, which need no closing. */
  public abstract Routes routes(TableName table);

  /** Tells whether {@link Routes#quick} really tries only once. */
  public abstract boolean hasQuickPath();

  /** Returns a backend whose requests wait out outages. */
  public Backend backend(Routes routes) {
    return hasQuickPath() ? new OutageBackend(this, routes) : routes.plain();
  }

  /** Returns the gates of a table. */
  public Gates gates(TableName table) {
    Gates gates = tables.get(table);
    if (gates == null) {
      gates = tables.computeIfAbsent(table, name -> new Gates(name, prober(), background));
      if (closed) {
        gates.close();
      }
    }
    return gates;
  }

  /** Returns the connection's budget, which a table may override. */
  public Budget budget() {
    return budget;
  }

  /** Returns the connection's background threads. */
  public Background background() {
    return background;
  }

  Watchdog watchdog() {
    return watchdog;
  }

  /** Fails every request that waits for a region. */
  @Override
  public void close() throws IOException {
    closed = true;
    tables.values().forEach(Gates::close);
    background.close();
  }
}
