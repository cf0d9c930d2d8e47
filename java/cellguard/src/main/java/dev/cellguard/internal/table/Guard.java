package dev.cellguard.internal.table;

import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.codec.NativeLibrary;
import dev.cellguard.internal.compat.ClientUser;
import dev.cellguard.internal.concurrent.Workers;
import dev.cellguard.internal.config.Settings;
import dev.cellguard.internal.external.ObjectStore;
import dev.cellguard.internal.monitor.Monitor;
import dev.cellguard.internal.monitor.RecentTables;
import dev.cellguard.internal.read.FetchBudget;
import dev.cellguard.internal.read.TableReader;
import dev.cellguard.internal.reclaim.Reclaimer;
import dev.cellguard.internal.write.WriteEncoder;
import java.io.Closeable;
import java.io.IOException;
import java.util.concurrent.Executor;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.security.User;
import org.jspecify.annotations.Nullable;

/** What the tables of one guarded connection share. */
public final class Guard implements Closeable {
  private final Configuration conf;
  private final Settings settings;
  private final Workers workers;
  private final FetchBudget budget = new FetchBudget();
  private final RecentTables<TableState> tables = new RecentTables<>(this::newState, state -> true);
  private final SideConnection side;
  private final ObjectStore objects;
  private final Cluster cluster;
  private final Reclaimer reclaimer;

  /** What background work needs from a stock connection. */
  public interface Cluster {
    /** A table that lasts as long as the connection. */
    Backend backend(TableName table);
  }

  /**
   * Checks the settings and loads the native library. It makes no call to HBase.
   *
   * @param cluster null if only a table or a mutator is at hand
   * @param user whom any further connection acts as
   * @param workers closed with the guard
   * @param stock the stock connection, table or mutator that is guarded
   */
  public Guard(
      Configuration conf, User user, @Nullable Cluster cluster, Workers workers, Object stock)
      throws IOException {
    this.workers = workers;
    this.conf = conf;
    this.settings = check(conf);
    this.side = new SideConnection(conf, user, stock);
    this.objects = new ObjectStore(settings, conf, user, side::clusterId);
    this.cluster = cluster == null ? side : cluster;
    this.reclaimer = new Reclaimer(name -> new SweepAccess(blocking(cluster().backend(name))));
    Monitor.retain(this);
  }

  /** The guard of a table or mutator that is wrapped on its own. */
  public static Guard standalone(Object stock, Configuration conf) throws IOException {
    return new Guard(conf, ClientUser.of(stock, conf), null, new Workers(conf), stock);
  }

  /** Throws if no guard could be made, so that a connection need not be opened to find out. */
  public static Settings check(Configuration conf) throws IOException {
    NativeLibrary.load();
    return new Settings(conf);
  }

  /** Where background work gets its tables. */
  public Cluster cluster() {
    return cluster;
  }

  /** The caller's configuration, hooks included. */
  public Configuration configuration() {
    return conf;
  }

  /** The settings. */
  public Settings settings() {
    return settings;
  }

  /** The cluster's id, which needs no master. Blocks. */
  public String clusterId() throws IOException {
    return side.clusterId();
  }

  /** The external roots. */
  public ObjectStore objects() {
    return objects;
  }

  /** The connection's threads. */
  public Workers workers() {
    return workers;
  }

  /** Operations that do all their work on the calling thread. */
  public TableOperations blocking(Backend backend) {
    return new TableOperations(this, backend, tables.get(backend.table()), Runnable::run);
  }

  /** Operations that move coding and waiting to the connection's workers. */
  public TableOperations nonBlocking(Backend backend) {
    return nonBlocking(backend, workers.blocking());
  }

  /** Operations that move coding and waiting to {@code slow}. */
  public TableOperations nonBlocking(Backend backend, Executor slow) {
    return new TableOperations(this, backend, tables.get(backend.table()), slow);
  }

  /** Finishes background work. Call it before closing the stock connection. */
  @Override
  public void close() throws IOException {
    reclaimer.close();
    Monitor.release(this);
    workers.close();
    objects.close();
    side.close();
  }

  Reclaimer reclaimer() {
    return reclaimer;
  }

  SideConnection side() {
    return side;
  }

  private TableState newState(TableName name) {
    return new TableState(
        new WriteEncoder(name, settings, workers, objects, new PhoenixCheck(this, name)),
        new TableReader(name, settings, workers, budget, objects),
        Monitor.of(name));
  }
}
