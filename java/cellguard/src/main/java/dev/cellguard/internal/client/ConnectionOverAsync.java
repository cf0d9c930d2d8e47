package dev.cellguard.internal.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.cellguard.internal.compat.ClientInternals;
import dev.cellguard.internal.compat.ClientUser;
import dev.cellguard.internal.concurrent.Futures;
import dev.cellguard.internal.stock.AsyncClient;
import dev.cellguard.internal.stock.AsyncTransport;
import dev.cellguard.internal.table.Guard;
import java.io.Closeable;
import java.io.IOException;
import java.util.Collections;
import java.util.concurrent.ExecutorService;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.AdvancedScanResultConsumer;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.AsyncTableBuilder;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.BufferedMutatorParams;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionConfiguration;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Hbck;
import org.apache.hadoop.hbase.client.RegionLocator;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableBuilder;
import org.apache.hadoop.hbase.security.User;
import org.apache.hadoop.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * The blocking connection on HBase 3, which is a view of an asynchronous one. A table is HBase's
 * own adapter over a guarded asynchronous table, so it waits and reports failures as a stock one
 * does.
 *
 * <p>The library is compiled against HBase 2, so what only HBase 3 has is reached by reflection.
 */
public final class ConnectionOverAsync implements Connection, HasGuard {
  /** What {@link BufferedMutatorParams} gives for an option that was not set. */
  private static final int UNSET = -1;

  private final NonBlockingConnection guarded;
  private final AsyncClient client;
  private final Connection stock;

  ConnectionOverAsync(NonBlockingConnection guarded, AsyncClient client) {
    this.guarded = guarded;
    this.client = client;
    this.stock = (Connection) ClientInternals.ask(client.connection(), "toConnection");
  }

  /** Opens a guarded connection, whether or not the configuration names a hook. */
  public static Connection open(Configuration conf, User user) throws IOException {
    Guard.check(conf);
    return guard(Futures.await(ConnectionFactory.createAsyncConnection(conf, user)));
  }

  /** Guards a stock connection. */
  public static Connection wrap(Connection stock) throws IOException {
    return guard((AsyncConnection) ClientInternals.ask(stock, "toAsyncConnection"));
  }

  /** Guards a stock table that the caller made. */
  public static Table wrap(Table stock) throws IOException {
    Object connection = ClientInternals.follow(stock, "conn");
    if (stock.getName().isSystemTable() || !(connection instanceof AsyncConnection)) {
      return GuardedTable.owning(stock);
    }
    Configuration conf = stock.getConfiguration();
    AsyncClient client = new AsyncClient((AsyncConnection) connection, conf);
    Guard guard = client.newGuard(ClientUser.of(stock, conf));
    return guarded(client, guard, stock, client.closerOf(guard));
  }

  private static Connection guard(AsyncConnection connection) throws IOException {
    Configuration conf = connection.getConfiguration();
    return connection instanceof NonBlockingConnection
        ? ((NonBlockingConnection) connection).toConnection()
        : new NonBlockingConnection(connection, conf, ClientUser.of(connection, conf))
            .toConnection();
  }

  private static Table guarded(AsyncClient client, Guard guard, Table stock, Closeable owned)
      throws IOException {
    if (stock.getName().isSystemTable()) {
      return stock;
    }
    AsyncTransport transport = client.transport(() -> builderLike(client, stock), client.budget());
    AsyncTable<?> table = new AwaitedAsyncTable(guard, client.engine(), transport);
    Object adapter =
        ClientInternals.create(
            ClientInternals.type("TableOverAsyncTable"),
            client.connection(),
            table,
            ClientInternals.follow(stock, "poolSupplier"));
    return Proxies.closing(Table.class, AwaitedAsyncTable.endingCalls((Table) adapter), owned);
  }

  private static AsyncTableBuilder<AdvancedScanResultConsumer> builderLike(
      AsyncClient client, Table model) {
    AsyncTableBuilder<AdvancedScanResultConsumer> builder =
        client
            .connection()
            .getTableBuilder(model.getName())
            .setRpcTimeout(model.getRpcTimeout(NANOSECONDS), NANOSECONDS)
            .setReadRpcTimeout(model.getReadRpcTimeout(NANOSECONDS), NANOSECONDS)
            .setWriteRpcTimeout(model.getWriteRpcTimeout(NANOSECONDS), NANOSECONDS)
            .setOperationTimeout(model.getOperationTimeout(NANOSECONDS), NANOSECONDS);
    model.getRequestAttributes().forEach(builder::setRequestAttribute);
    return builder;
  }

  /** Implements a method of HBase 3's interface. */
  public AsyncConnection toAsyncConnection() {
    return guarded;
  }

  @Override
  public ConnectionCore core() {
    return guarded.core();
  }

  @Override
  public Configuration getConfiguration() {
    return guarded.getConfiguration();
  }

  @Override
  public TableBuilder getTableBuilder(TableName table, @Nullable ExecutorService pool) {
    TableBuilder builder = stock.getTableBuilder(table, pool);
    return Proxies.builder(
        TableBuilder.class,
        Collections.singletonList(builder),
        () -> guarded(client, core().guard(), builder.build(), () -> {}));
  }

  @Override
  public BufferedMutator getBufferedMutator(TableName table) throws IOException {
    return getBufferedMutator(new BufferedMutatorParams(table));
  }

  /** Not HBase's adapter, which makes every write wait once one region's writes have piled up. */
  @Override
  public BufferedMutator getBufferedMutator(BufferedMutatorParams params) throws IOException {
    BufferedMutator options = stock.getBufferedMutator(params);
    if (params.getTableName().isSystemTable()) {
      return options;
    }
    options.close();
    AsyncTransport transport = client.transport(() -> builderFor(params), client.budget());
    return core().mutators().blocking(transport, withDefaults(params, options), options, null);
  }

  private AsyncTableBuilder<AdvancedScanResultConsumer> builderFor(BufferedMutatorParams params) {
    AsyncTableBuilder<AdvancedScanResultConsumer> builder =
        client.connection().getTableBuilder(params.getTableName());
    if (params.getRpcTimeout() != UNSET) {
      builder.setRpcTimeout(params.getRpcTimeout(), MILLISECONDS);
      builder.setWriteRpcTimeout(params.getRpcTimeout(), MILLISECONDS);
    }
    if (params.getOperationTimeout() != UNSET) {
      builder.setOperationTimeout(params.getOperationTimeout(), MILLISECONDS);
    }
    return builder;
  }

  /** HBase 3 leaves the caller's parameters as they are, and ignores their pool. */
  @SuppressWarnings("deprecation") // Only in HBase 3, which still reads the others.
  private BufferedMutatorParams withDefaults(
      BufferedMutatorParams params, BufferedMutator options) {
    BufferedMutatorParams filled =
        params.clone().pool(null).writeBufferSize(options.getWriteBufferSize());
    if (params.getMaxKeyValueSize() == UNSET) {
      filled.maxKeyValueSize(core().guard().settings().clientCellLimitBytes);
    }
    if (params.getWriteBufferPeriodicFlushTimeoutMs() == UNSET) {
      filled.setWriteBufferPeriodicFlushTimeoutMs(
          getConfiguration()
              .getLong(ConnectionConfiguration.WRITE_BUFFER_PERIODIC_FLUSH_TIMEOUT_MS, 0));
    }
    return filled;
  }

  @Override
  public RegionLocator getRegionLocator(TableName table) throws IOException {
    return stock.getRegionLocator(table);
  }

  @Override
  public void clearRegionLocationCache() {
    stock.clearRegionLocationCache();
  }

  /** An admin hands out its connection, which must be this one. */
  @Override
  public Admin getAdmin() throws IOException {
    return Proxies.answering(Admin.class, stock.getAdmin(), "getConnection", this);
  }

  @Override
  public String getClusterId() {
    return stock.getClusterId();
  }

  @Override
  public Hbck getHbck() throws IOException {
    return stock.getHbck();
  }

  @Override
  public Hbck getHbck(ServerName master) throws IOException {
    return stock.getHbck(master);
  }

  @Override
  public void abort(String why, @Nullable Throwable cause) {
    stock.abort(why, cause);
    IOUtils.closeStream(guarded);
  }

  @Override
  public boolean isAborted() {
    return stock.isAborted();
  }

  @Override
  public boolean isClosed() {
    return guarded.isClosed();
  }

  @Override
  public void close() throws IOException {
    guarded.close();
  }
}
