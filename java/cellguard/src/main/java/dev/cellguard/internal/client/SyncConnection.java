package dev.cellguard.internal.client;

import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.backend.SyncBackend;
import dev.cellguard.internal.config.Settings;
import dev.cellguard.internal.table.Guard;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.BufferedMutatorParams;
import org.apache.hadoop.hbase.client.CellguardForwardingConnection;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableBuilder;
import org.apache.hadoop.hbase.client.security.SecurityCapability;
import org.apache.hadoop.hbase.security.User;
import org.jspecify.annotations.Nullable;

/** The blocking connection. */
public class SyncConnection extends CellguardForwardingConnection implements Guarded {
  private final Connection stock;
  private final Guard guard;

  /** Guards a stock connection, which it closes when it is closed itself. */
  public SyncConnection(Connection stock, Configuration conf, User user) throws IOException {
    super(stock);
    this.stock = stock;
    this.guard = new Guard(conf, user, new StockCluster(stock));
  }

  /** Opens a stock connection, once it is clear that a guard could be put on it. */
  protected static Connection open(
      Configuration conf,
      @Nullable ExecutorService pool,
      User user,
      @Nullable Map<String, byte[]> attributes)
      throws IOException {
    Guard.check(conf);
    Configuration stockConf = Settings.withoutHooks(conf);
    // Clients before 2.6 have no connection attributes, and no method that takes them.
    return attributes == null
        ? ConnectionFactory.createConnection(stockConf, pool, user)
        : ConnectionFactory.createConnection(stockConf, pool, user, attributes);
  }

  @Override
  public Configuration getConfiguration() {
    return guard.configuration();
  }

  /** The interface's default would give each table a thread pool of its own. */
  @Override
  public Table getTable(TableName table) throws IOException {
    return GuardedTable.of(guard, stock.getTable(table), false);
  }

  @Override
  public Table getTable(TableName table, @Nullable ExecutorService pool) throws IOException {
    return GuardedTable.of(guard, stock.getTable(table, pool), false);
  }

  @Override
  public TableBuilder getTableBuilder(TableName table, @Nullable ExecutorService pool) {
    TableBuilder builder = stock.getTableBuilder(table, pool);
    return Proxies.builder(
        TableBuilder.class,
        Collections.singletonList(builder),
        () -> GuardedTable.of(guard, builder.build(), false));
  }

  @Override
  public BufferedMutator getBufferedMutator(TableName table) throws IOException {
    return getBufferedMutator(new BufferedMutatorParams(table));
  }

  @Override
  public BufferedMutator getBufferedMutator(BufferedMutatorParams params) throws IOException {
    return WrappedMutator.of(guard, stock.getBufferedMutator(params), false);
  }

  @Override
  public void close() throws IOException {
    try (Connection closing = stock) {
      guard.close();
    }
  }

  private static final class StockCluster implements Guard.Cluster {
    private final Connection stock;

    StockCluster(Connection stock) {
      this.stock = stock;
    }

    @Override
    public Backend backend(TableName table) {
      try {
        return new SyncBackend(stock.getTable(table));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public List<SecurityCapability> securityCapabilities() throws IOException {
      try (Admin admin = stock.getAdmin()) {
        return admin.getSecurityCapabilities();
      }
    }
  }
}
