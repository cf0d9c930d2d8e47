package dev.cellguard.internal.client;

import dev.cellguard.internal.compat.ClientInternals;
import dev.cellguard.internal.concurrent.EventLoops;
import dev.cellguard.internal.monitor.RecentTables;
import dev.cellguard.internal.stock.AsyncClient;
import dev.cellguard.internal.stock.AsyncTransport;
import dev.cellguard.internal.table.Guard;
import dev.cellguard.internal.table.ImportFilterCheck;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.AdvancedScanResultConsumer;
import org.apache.hadoop.hbase.client.AsyncAdminBuilder;
import org.apache.hadoop.hbase.client.AsyncBufferedMutatorBuilder;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.AsyncTableBuilder;
import org.apache.hadoop.hbase.client.AsyncTableRegionLocator;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Hbck;
import org.apache.hadoop.hbase.client.ScanResultConsumer;
import org.apache.hadoop.hbase.security.User;
import org.apache.hadoop.hbase.util.ReflectionUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The asynchronous connection. */
public class NonBlockingConnection implements AsyncConnection, HasGuard {
  private static final Logger LOG = LoggerFactory.getLogger(NonBlockingConnection.class);

  private final AsyncConnection stock;
  private final AsyncClient client;
  private final ConnectionCore core;
  private final Guard guard;

  /** Tables without options. They have no state, and programs ask for one for every call. */
  private final RecentTables<AsyncTable<AdvancedScanResultConsumer>> tables =
      new RecentTables<>(name -> getTableBuilder(name).build(), table -> true);

  private final AtomicBoolean closed = new AtomicBoolean();
  private @Nullable Connection blocking;

  /** Guards a stock connection, which it closes when it is closed itself. */
  public NonBlockingConnection(AsyncConnection stock, Configuration conf, User user)
      throws IOException {
    this.stock = stock;
    this.client = new AsyncClient(stock, conf);
    this.core = new ConnectionCore(client, user);
    this.guard = core.guard();
  }

  /**
   * Builds the stock connection from the arguments that HBase passed to the hook. Asking the
   * factory for one would mean waiting, and this runs on one of the client's own threads.
   */
  protected static AsyncConnection open(Configuration conf, @Nullable Object... others)
      throws IOException {
    ImportFilterCheck.check(conf, Guard.check(conf));
    List<@Nullable Object> arguments = new ArrayList<>(Arrays.asList(others));
    arguments.add(0, conf);
    return (AsyncConnection)
        ReflectionUtils.newInstance(
            ClientInternals.type("AsyncConnectionImpl"), arguments.toArray());
  }

  /** Implements a method of HBase 3's interface. */
  public synchronized Connection toConnection() {
    if (blocking == null) {
      blocking = new ConnectionOverAsync(this, client);
    }
    return blocking;
  }

  @Override
  public ConnectionCore core() {
    return core;
  }

  @Override
  public Configuration getConfiguration() {
    return guard.configuration();
  }

  @Override
  public AsyncTable<AdvancedScanResultConsumer> getTable(TableName table) {
    return tables.get(table);
  }

  @Override
  @SuppressWarnings("unchecked") // A class literal has no type argument.
  public AsyncTableBuilder<AdvancedScanResultConsumer> getTableBuilder(TableName table) {
    return builder(
        AsyncTableBuilder.class,
        table,
        stock.getTableBuilder(table),
        (options, transport) -> hidden(new RawAsyncTable(guard, client.engine(), transport)));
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
        (options, transport) ->
            hidden(new PooledAsyncTable(guard, client.engine(), transport, pooled.build(), pool)));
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
        (options, transport) -> {
          try {
            return core.mutators()
                .async(transport, options.clientLimitBytes(), builder.build(), callbacks);
          } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
          }
        });
  }

  /** The class names types that older clients lack, which reflection on it would trip over. */
  private static AsyncTable<?> hidden(AsyncTable<?> table) {
    return Proxies.splitting(AsyncTable.class, table, table, Collections.emptySet());
  }

  /** A builder whose options the stock one checks, and that builds a guarded product. */
  private <T> T builder(
      Class<T> type,
      TableName table,
      T stockBuilder,
      BiFunction<AsyncOptions, AsyncTransport, Object> product) {
    AsyncOptions options = new AsyncOptions(client.budget(), guard.settings().clientCellLimitBytes);
    return table.isSystemTable()
        ? stockBuilder
        : Proxies.builder(
            type,
            Arrays.asList(options.recorder(type), stockBuilder),
            () -> product.apply(options, options.transport(client, table)));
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
      core.close();
      return;
    }
    // What is still to be finished needs this very thread for its replies.
    client
        .engine()
        .scheduler()
        .runApart(
            () -> {
              try {
                core.close();
              } catch (IOException e) {
                LOG.warn("The connection did not close cleanly", e);
              }
            });
  }
}
