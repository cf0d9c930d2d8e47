package dev.cellguard.internal.client;

import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.backend.SyncBackend;
import dev.cellguard.internal.config.Settings;
import dev.cellguard.internal.mutator.Mutators;
import dev.cellguard.internal.outage.Budget;
import dev.cellguard.internal.outage.SyncOutages;
import dev.cellguard.internal.support.Guarded;
import dev.cellguard.internal.table.Guard;
import dev.cellguard.internal.table.TableOperations;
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
import org.apache.hadoop.hbase.client.BufferedMutatorImpl;
import org.apache.hadoop.hbase.client.BufferedMutatorParams;
import org.apache.hadoop.hbase.client.CellguardForwardingConnection;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.RegionLocator;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableBuilder;
import org.apache.hadoop.hbase.client.security.SecurityCapability;
import org.apache.hadoop.hbase.security.User;
import org.jspecify.annotations.Nullable;

/** The blocking connection. */
public class SyncConnection extends CellguardForwardingConnection implements Guarded {
  private final Connection stock;
  private final Guard guard;
  private final SyncOutages outages;
  private final Mutators mutators;

  /** Guards a stock connection, which it closes when it is closed itself. */
  public SyncConnection(Connection stock, Configuration conf, User user) throws IOException {
    this(stock, conf, user, null, null);
  }

  /** Opens the stock connections too, with the arguments that HBase passes to the hook. */
  protected SyncConnection(
      Configuration conf,
      @Nullable ExecutorService pool,
      User user,
      @Nullable Map<String, byte[]> attributes)
      throws IOException {
    this(conf, user, pool, opener(pool, user, attributes));
  }

  private SyncConnection(
      Configuration conf, User user, @Nullable ExecutorService pool, SyncOutages.Opener opener)
      throws IOException {
    this(openChecked(conf, opener), conf, user, pool, opener);
  }

  private SyncConnection(
      Connection stock,
      Configuration conf,
      User user,
      @Nullable ExecutorService pool,
      SyncOutages.@Nullable Opener opener)
      throws IOException {
    super(stock);
    this.stock = stock;
    this.guard = new Guard(conf, user, new StockCluster(stock));
    this.outages =
        new SyncOutages(stock, Budget.of(conf, guard.settings().outageWaitMs), opener, pool);
    this.mutators = new Mutators(guard, outages, stock::getClusterId);
  }

  private static SyncOutages.Opener opener(
      @Nullable ExecutorService pool, User user, @Nullable Map<String, byte[]> attributes) {
    // Clients before 2.6 have no connection attributes, and no method that takes them.
    return conf ->
        attributes == null
            ? ConnectionFactory.createConnection(conf, pool, user)
            : ConnectionFactory.createConnection(conf, pool, user, attributes);
  }

  /** Opens a stock connection, once it is clear that a guard could be put on it. */
  private static Connection openChecked(Configuration conf, SyncOutages.Opener opener)
      throws IOException {
    Guard.check(conf);
    return opener.open(Settings.withoutHooks(conf));
  }

  Guard guard() {
    return guard;
  }

  TableOperations operations(TableName table) throws IOException {
    return guard.blocking(outages.backend(outages.routes(stock.getTable(table), null)));
  }

  @Override
  public Configuration getConfiguration() {
    return guard.configuration();
  }

  /** The interface's default would give each table a thread pool of its own. */
  @Override
  public Table getTable(TableName table) throws IOException {
    return guarded(stock.getTable(table), null);
  }

  @Override
  public Table getTable(TableName table, @Nullable ExecutorService pool) throws IOException {
    return guarded(stock.getTable(table, pool), pool);
  }

  @Override
  public TableBuilder getTableBuilder(TableName table, @Nullable ExecutorService pool) {
    TableBuilder builder = stock.getTableBuilder(table, pool);
    return Proxies.builder(
        TableBuilder.class,
        Collections.singletonList(builder),
        () -> guarded(builder.build(), pool));
  }

  private Table guarded(Table table, @Nullable ExecutorService pool) {
    return GuardedTable.of(guard, table, outages.backend(outages.routes(table, pool)), false);
  }

  /** Answers from the cache that requests use and refresh, and retries as the user has set. */
  @Override
  public RegionLocator getRegionLocator(TableName table) throws IOException {
    RegionLocator locator = stock.getRegionLocator(table);
    return outages.hasQuickPath() && !table.isSystemTable()
        ? Proxies.fallingBack(RegionLocator.class, outages.quickLocator(table), locator)
        : locator;
  }

  @Override
  public void clearRegionLocationCache() {
    outages.clearRegionLocationCache();
  }

  @Override
  public BufferedMutator getBufferedMutator(TableName table) throws IOException {
    return getBufferedMutator(new BufferedMutatorParams(table));
  }

  @Override
  public BufferedMutator getBufferedMutator(BufferedMutatorParams params) throws IOException {
    BufferedMutator mutator = stock.getBufferedMutator(params);
    // A class of the user's own choosing has behaviour that ours could not stand in for.
    return mutator.getClass() == BufferedMutatorImpl.class && !mutator.getName().isSystemTable()
        ? mutators.blocking(outages, params, mutator)
        : WrappedMutator.of(guard, mutator, false);
  }

  @Override
  @SuppressWarnings("try") // The resources are named only to have each closed, the last first.
  public void close() throws IOException {
    try (SyncOutages connections = outages;
        Guard background = guard) {
      mutators.close();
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
