package dev.cellguard.internal.stock;

import dev.cellguard.internal.concurrent.Workers;
import dev.cellguard.internal.config.Settings;
import dev.cellguard.internal.retry.Regions;
import dev.cellguard.internal.retry.RetryBudget;
import dev.cellguard.internal.retry.RetryEngine;
import dev.cellguard.internal.retry.SystemScheduler;
import dev.cellguard.internal.retry.Transport;
import dev.cellguard.internal.table.Guard;
import java.io.Closeable;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.security.User;

/** A stock connection, with the threads and the retry engine that go with it. */
public abstract class StockClient implements Regions, Guard.Cluster {
  private final Configuration conf;
  private final Settings settings;
  private final Workers workers;
  private final RetryBudget budget;
  private final RetryEngine engine;

  /** Checks the settings. It starts no thread and makes no call to HBase. */
  protected StockClient(Configuration conf) throws IOException {
    this.conf = conf;
    this.settings = Guard.check(conf);
    this.budget = RetryBudget.of(conf, settings.outageWaitMs);
    this.workers = new Workers(conf);
    this.engine = new RetryEngine(new SystemScheduler(workers), this);
  }

  /** The stock connection, blocking or asynchronous. */
  public abstract Closeable connection();

  /**
   * A table with the connection's own settings. It needs no closing, and none of a user's pools.
   */
  public abstract Transport transport(TableName table);

  /** Makes the guard that this client's tables share. */
  public final Guard newGuard(User user) throws IOException {
    return new Guard(conf, user, this, workers, connection());
  }

  /** What a table that was wrapped on its own must close: its guard, and this client's engine. */
  public final Closeable closerOf(Guard guard) {
    return () -> {
      guard.close();
      engine.close();
    };
  }

  /** The user's configuration. */
  public final Configuration configuration() {
    return conf;
  }

  final Settings settings() {
    return settings;
  }

  /** The connection's threads. */
  public final Workers workers() {
    return workers;
  }

  /** The connection's retries and timeouts, which a table may override. */
  public final RetryBudget budget() {
    return budget;
  }

  /** The connection's retry engine. */
  public final RetryEngine engine() {
    return engine;
  }
}
