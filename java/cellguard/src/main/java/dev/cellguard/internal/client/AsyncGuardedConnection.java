package dev.cellguard.internal.client;

import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.backend.AsyncBackend;
import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.config.Settings;
import dev.cellguard.internal.mutator.Mutators;
import dev.cellguard.internal.outage.AsyncOutages;
import dev.cellguard.internal.outage.AsyncRoutes;
import dev.cellguard.internal.outage.Budget;
import dev.cellguard.internal.support.EventLoops;
import dev.cellguard.internal.support.Futures;
import dev.cellguard.internal.support.Guarded;
import dev.cellguard.internal.table.Guard;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.ClusterMetrics;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.AdvancedScanResultConsumer;
import org.apache.hadoop.hbase.client.AsyncAdminBuilder;
import org.apache.hadoop.hbase.client.AsyncBufferedMutatorBuilder;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.AsyncTableBuilder;
import org.apache.hadoop.hbase.client.AsyncTableRegionLocator;
import org.apache.hadoop.hbase.client.Hbck;
import org.apache.hadoop.hbase.client.ScanResultConsumer;
import org.apache.hadoop.hbase.client.security.SecurityCapability;
import org.apache.hadoop.hbase.security.User;
import org.apache.hadoop.hbase.util.ReflectionUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The asynchronous connection. */
public class AsyncGuardedConnection implements AsyncConnection, Guarded {
  private static final Logger LOG = LoggerFactory.getLogger(AsyncGuardedConnection.class);

  private final AsyncConnection stock;
  private final Guard guard;
  private final AsyncOutages outages;
  private final Mutators mutators;

  /** Tables without options. They have no state, and programs ask for one for every call. */
  private final Map<TableName, AsyncTable<AdvancedScanResultConsumer>> tables =
      new ConcurrentHashMap<>();

  private final AtomicBoolean closed = new AtomicBoolean();

  /** Guards a stock connection, which it closes when it is closed itself. */
  public AsyncGuardedConnection(AsyncConnection stock, Configuration conf, User user)
      throws IOException {
    this(
        stock,
        conf,
        user,
        () ->
            Futures.await(
                    stock
                        .getAdmin()
                        .getClusterMetrics(EnumSet.of(ClusterMetrics.Option.CLUSTER_ID)))
                .getClusterId());
  }

  /** For a caller that knows the cluster's id without asking the master. */
  protected AsyncGuardedConnection(
      AsyncConnection stock, Configuration conf, User user, Mutators.ClusterId clusterId)
      throws IOException {
    this.stock = stock;
    this.guard = new Guard(conf, user, new StockCluster(stock));
    this.outages = new AsyncOutages(stock, Budget.of(conf, guard.settings().outageWaitMs));
    this.mutators = new Mutators(guard, outages, clusterId);
  }

  /**
   * Builds the stock connection from the arguments that HBase passed to the hook. Asking the
   * factory for one would mean waiting, and this runs on one of the client's own threads.
   */
  protected static AsyncConnection open(Configuration conf, @Nullable Object... others)
      throws IOException {
    Guard.check(conf);
    List<@Nullable Object> arguments = new ArrayList<>(Arrays.asList(others));
    arguments.add(0, Settings.withoutHooks(conf));
    try {
      Class<?> type = Class.forName("org.apache.hadoop.hbase.client.AsyncConnectionImpl");
      return (AsyncConnection) ReflectionUtils.newInstance(type, arguments.toArray());
    } catch (ClassNotFoundException e) {
      throw new RefusedException("Cellguard needs an HBase client from 2.4 to 2.6", e);
    }
  }

  Guard guard() {
    return guard;
  }

  @Override
  public Configuration getConfiguration() {
    return guard.configuration();
  }

  @Override
  public AsyncTable<AdvancedScanResultConsumer> getTable(TableName table) {
    return tables.computeIfAbsent(table, name -> getTableBuilder(name).build());
  }

  @Override
  @SuppressWarnings("unchecked") // A class literal has no type argument.
  public AsyncTableBuilder<AdvancedScanResultConsumer> getTableBuilder(TableName table) {
    return builder(
        AsyncTableBuilder.class,
        table,
        stock.getTableBuilder(table),
        (options, routes) -> new RawAsyncTable(guard, outages, routes));
  }

  @Override
  @SuppressWarnings("unchecked") // A class literal has no type argument.
  public AsyncTableBuilder<ScanResultConsumer> getTableBuilder(
      TableName table, ExecutorService pool) {
    AsyncTableBuilder<ScanResultConsumer> pooled = stock.getTableBuilder(table, pool);
    return builder(
        AsyncTableBuilder.class,
        table,
        pooled,
        (options, routes) -> new PooledAsyncTable(guard, outages, routes, pooled.build(), pool));
  }

  @Override
  public AsyncBufferedMutatorBuilder getBufferedMutatorBuilder(TableName table) {
    return mutatorBuilder(table, stock.getBufferedMutatorBuilder(table), Runnable::run);
  }

  @Override
  public AsyncBufferedMutatorBuilder getBufferedMutatorBuilder(
      TableName table, ExecutorService pool) {
    return mutatorBuilder(table, stock.getBufferedMutatorBuilder(table, pool), pool);
  }

  private AsyncBufferedMutatorBuilder mutatorBuilder(
      TableName table, AsyncBufferedMutatorBuilder builder, Executor callbacks) {
    return builder(
        AsyncBufferedMutatorBuilder.class,
        table,
        builder,
        (options, routes) -> {
          try {
            return mutators.async(routes, options.clientLimitBytes(), builder.build(), callbacks);
          } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
          }
        });
  }

  /** A builder whose options the stock one checks, and that builds a guarded product. */
  private <T> T builder(
      Class<T> type,
      TableName table,
      T stockBuilder,
      BiFunction<AsyncOptions, AsyncRoutes, Object> product) {
    AsyncOptions options =
        new AsyncOptions(outages.budget(), guard.settings().clientCellLimitBytes);
    return table.isSystemTable()
        ? stockBuilder
        : Proxies.builder(
            type,
            Arrays.asList(options.recorder(type), stockBuilder),
            () -> product.apply(options, options.routes(outages, stock.getTableBuilder(table))));
  }

  @Override
  public AsyncTableRegionLocator getRegionLocator(TableName table) {
    return stock.getRegionLocator(table);
  }

  @Override
  public void clearRegionLocationCache() {
    stock.clearRegionLocationCache();
  }

  @Override
  public AsyncAdminBuilder getAdminBuilder() {
    return stock.getAdminBuilder();
  }

  @Override
  public AsyncAdminBuilder getAdminBuilder(ExecutorService pool) {
    return stock.getAdminBuilder(pool);
  }

  @Override
  public CompletableFuture<Hbck> getHbck() {
    return stock.getHbck();
  }

  @Override
  public Hbck getHbck(ServerName master) throws IOException {
    return stock.getHbck(master);
  }

  @Override
  public boolean isClosed() {
    return closed.get() || stock.isClosed();
  }

  @Override
  public void close() throws IOException {
    if (!closed.compareAndSet(false, true)) {
      return;
    }
    if (!EventLoops.isCurrent()) {
      finishAndClose();
      return;
    }
    // What is still to be finished needs this very thread for its replies.
    outages
        .background()
        .run(
            () -> {
              try {
                finishAndClose();
              } catch (IOException e) {
                LOG.warn("The connection did not close cleanly", e);
              }
            });
  }

  @SuppressWarnings("try") // The resources are named only to have each closed, the last first.
  private void finishAndClose() throws IOException {
    try (AsyncConnection connection = stock;
        AsyncOutages gates = outages;
        Guard background = guard) {
      mutators.close();
    }
  }

  private static final class StockCluster implements Guard.Cluster {
    private final AsyncConnection stock;

    StockCluster(AsyncConnection stock) {
      this.stock = stock;
    }

    @Override
    public Backend backend(TableName table) {
      return new AsyncBackend(stock.getTable(table));
    }

    @Override
    public List<SecurityCapability> securityCapabilities() throws IOException {
      return Futures.await(stock.getAdmin().getSecurityCapabilities());
    }
  }
}
