package dev.cellguard.internal.hbase2;

import static java.util.Collections.singletonList;

import dev.cellguard.internal.client.ConnectionCore;
import dev.cellguard.internal.client.GuardedTable;
import dev.cellguard.internal.client.HasGuard;
import dev.cellguard.internal.client.Proxies;
import dev.cellguard.internal.client.WrappedMutator;
import dev.cellguard.internal.compat.ClientInternals;
import dev.cellguard.internal.compat.ClientUser;
import dev.cellguard.internal.compat.ClientVersion;
import dev.cellguard.internal.concurrent.Futures;
import dev.cellguard.internal.config.Settings;
import dev.cellguard.internal.table.Guard;
import dev.cellguard.internal.table.ImportFilterCheck;
import java.io.IOException;
import java.security.PrivilegedExceptionAction;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.BufferedMutatorImpl;
import org.apache.hadoop.hbase.client.BufferedMutatorParams;
import org.apache.hadoop.hbase.client.CellguardForwardingConnection;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableBuilder;
import org.apache.hadoop.hbase.security.User;
import org.apache.hadoop.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** The blocking connection on HBase 2. */
public class BlockingConnection extends CellguardForwardingConnection implements HasGuard {
  private static final String REQUEST_CONTROLLER_KEY = "hbase.client.request.controller.impl";

  /** What {@link BufferedMutatorParams} gives for an option that was not set. */
  private static final int UNSET = -1;

  private final Connection stock;
  private final BlockingClient client;
  private final ConnectionCore core;

  /** Guards a stock connection, which it closes when it is closed itself. */
  public BlockingConnection(Connection stock, Configuration conf, User user) throws IOException {
    super(stock);
    this.stock = stock;
    this.client = new BlockingClient(stock, conf);
    this.core = new ConnectionCore(client, user);
  }

  /**
   * Opens the stock connection from the arguments that HBase passed to the hook. It gets the user's
   * own configuration, hook included, because no copy is sure to have every setting and no hook.
   */
  protected static Connection open(
      Configuration conf,
      @Nullable ExecutorService pool,
      User user,
      @Nullable Map<String, byte[]> attributes)
      throws IOException {
    ImportFilterCheck.check(conf, Guard.check(conf));
    if (!conf.getTrimmed(Settings.SYNC_HOOK, "dev.cellguard.").startsWith("dev.cellguard.")) {
      return ConnectionFactory.createConnection(conf, pool, user);
    }
    Object named = attributes != null ? attributes : Collections.emptyMap();
    PrivilegedExceptionAction<Object> create =
        () ->
            ClientInternals.create(
                ClientInternals.type("ConnectionImplementation"), conf, pool, user, named);
    try {
      return (Connection) user.runAs(create);
    } catch (InterruptedException e) {
      throw Futures.interrupted(e);
    }
  }

  /** Guards a stock table that the caller made. Closing the result closes it. */
  public static Table wrap(Table table) throws IOException {
    Configuration conf = table.getConfiguration();
    Object connection = ClientInternals.follow(table, "connection");
    if (table.getName().isSystemTable() || !BlockingClient.isHBases(connection)) {
      return GuardedTable.owning(table);
    }
    BlockingClient client = new BlockingClient((Connection) connection, conf);
    Guard guard = client.newGuard(ClientUser.of(table, conf));
    return GuardedHTable.of(client, (Connection) connection, guard, table, client.closerOf(guard));
  }

  @Override
  public ConnectionCore core() {
    return core;
  }

  @Override
  public Configuration getConfiguration() {
    return client.configuration();
  }

  /** An admin hands out its connection, which must be this one. */
  @Override
  public Admin getAdmin() throws IOException {
    return client.isHBases()
        ? (Admin) ClientInternals.create(ClientInternals.type("HBaseAdmin"), this)
        : Proxies.answering(Admin.class, stock.getAdmin(), "getConnection", this);
  }

  /** The interface's default would give each table a thread pool of its own. */
  @Override
  public Table getTable(TableName table) throws IOException {
    return guarded(stock.getTable(table));
  }

  @Override
  public Table getTable(TableName table, @Nullable ExecutorService pool) throws IOException {
    return guarded(stock.getTable(table, pool));
  }

  @Override
  public TableBuilder getTableBuilder(TableName table, @Nullable ExecutorService pool) {
    TableBuilder builder = stock.getTableBuilder(table, pool);
    return Proxies.builder(
        TableBuilder.class, singletonList(builder), () -> guarded(builder.build()));
  }

  private Table guarded(Table table) throws IOException {
    return GuardedHTable.of(client, this, core.guard(), table, () -> {});
  }

  @Override
  public BufferedMutator getBufferedMutator(TableName table) throws IOException {
    return getBufferedMutator(new BufferedMutatorParams(table));
  }

  @Override
  public BufferedMutator getBufferedMutator(BufferedMutatorParams params) throws IOException {
    // This puts the connection's defaults into the parameters.
    BufferedMutator mutator = stock.getBufferedMutator(params);
    // A mutator or controller class of the user's own has behaviour that ours cannot stand in for.
    if (mutator.getClass() != BufferedMutatorImpl.class
        || mutator.getName().isSystemTable()
        || getConfiguration().get(REQUEST_CONTROLLER_KEY) != null) {
      return WrappedMutator.of(core.guard(), mutator, false);
    }
    mutator.close();
    TableBuilder builder = client.builder(params.getTableName());
    if (params.getRpcTimeout() != UNSET) {
      builder.setWriteRpcTimeout(params.getRpcTimeout());
    }
    if (params.getOperationTimeout() != UNSET) {
      builder.setOperationTimeout(params.getOperationTimeout());
    }
    if (ClientVersion.HAS_REQUEST_ATTRIBUTES) {
      params.getRequestAttributes().forEach(builder::setRequestAttribute);
    }
    Table model = builder.build();
    return core.mutators()
        .blocking(client.transport(model, CallerRunsPool.DIRECT), params, mutator, model);
  }

  /** The stock connection closes itself on this, and the program need not call {@link #close}. */
  @Override
  public void abort(String why, Throwable cause) {
    stock.abort(why, cause);
    IOUtils.closeStream(core);
  }

  @Override
  public void close() throws IOException {
    core.close();
  }
}
