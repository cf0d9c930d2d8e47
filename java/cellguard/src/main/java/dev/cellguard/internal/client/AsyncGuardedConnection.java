package dev.cellguard.internal.client;

import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.backend.AsyncBackend;
import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.config.Settings;
import dev.cellguard.internal.support.Futures;
import dev.cellguard.internal.table.Guard;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.AdvancedScanResultConsumer;
import org.apache.hadoop.hbase.client.AsyncAdminBuilder;
import org.apache.hadoop.hbase.client.AsyncBufferedMutatorBuilder;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.AsyncTableBuilder;
import org.apache.hadoop.hbase.client.AsyncTableRegionLocator;
import org.apache.hadoop.hbase.client.Hbck;
import org.apache.hadoop.hbase.client.ScanResultConsumer;
import org.apache.hadoop.hbase.client.security.SecurityCapability;
import org.apache.hadoop.hbase.security.User;
import org.apache.hadoop.hbase.util.ReflectionUtils;
import org.jspecify.annotations.Nullable;

/** The asynchronous connection. */
public class AsyncGuardedConnection implements AsyncConnection, Guarded {
  private final AsyncConnection stock;
  private final Guard guard;

  /** Guards a stock connection, which it closes when it is closed itself. */
  public AsyncGuardedConnection(AsyncConnection stock, Configuration conf, User user)
      throws IOException {
    this.stock = stock;
    this.guard = new Guard(conf, user, new StockCluster(stock));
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

  @Override
  public Configuration getConfiguration() {
    return guard.configuration();
  }

  @Override
  @SuppressWarnings("unchecked") // A class literal has no type argument.
  public AsyncTableBuilder<AdvancedScanResultConsumer> getTableBuilder(TableName table) {
    AsyncTableBuilder<AdvancedScanResultConsumer> raw = stock.getTableBuilder(table);
    return table.isSystemTable()
        ? raw
        : Proxies.builder(
            AsyncTableBuilder.class,
            Collections.singletonList(raw),
            () -> new RawAsyncTable(guard, raw.build()));
  }

  @Override
  @SuppressWarnings("unchecked") // A class literal has no type argument.
  public AsyncTableBuilder<ScanResultConsumer> getTableBuilder(
      TableName table, ExecutorService pool) {
    AsyncTableBuilder<AdvancedScanResultConsumer> raw = stock.getTableBuilder(table);
    AsyncTableBuilder<ScanResultConsumer> pooled = stock.getTableBuilder(table, pool);
    return table.isSystemTable()
        ? pooled
        : Proxies.builder(
            AsyncTableBuilder.class,
            Arrays.asList(raw, pooled),
            () -> new PooledAsyncTable(guard, raw.build(), pooled.build(), pool));
  }

  @Override
  public AsyncBufferedMutatorBuilder getBufferedMutatorBuilder(TableName table) {
    return stock.getBufferedMutatorBuilder(table);
  }

  @Override
  public AsyncBufferedMutatorBuilder getBufferedMutatorBuilder(
      TableName table, ExecutorService pool) {
    return stock.getBufferedMutatorBuilder(table, pool);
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
    return stock.isClosed();
  }

  @Override
  public void close() throws IOException {
    try (AsyncConnection closing = stock) {
      guard.close();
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
