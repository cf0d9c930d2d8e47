package dev.cellguard.internal.hbase2;

import dev.cellguard.internal.backend.Nonces;
import dev.cellguard.internal.backend.RegionLookupException;
import dev.cellguard.internal.compat.ClientInternals;
import java.io.IOException;
import java.lang.reflect.Field;
import java.util.List;
import java.util.concurrent.ExecutorService;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HRegionLocation;
import org.apache.hadoop.hbase.RegionLocations;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.BufferedMutatorParams;
import org.apache.hadoop.hbase.client.CellguardForwardingConnection;
import org.apache.hadoop.hbase.client.ClusterConnection;
import org.apache.hadoop.hbase.client.ConnectionConfiguration;
import org.apache.hadoop.hbase.client.HTable;
import org.apache.hadoop.hbase.client.RegionLocator;
import org.apache.hadoop.hbase.client.RpcRetryingCallerFactory;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableBuilder;

/**
 * A stock connection as it would be with other retry settings. It shares the connection's sockets,
 * ZooKeeper session, location cache and metrics, and owns nothing.
 *
 * <p>HBase 2 fixes retries for a whole connection, but an {@code HTable} learns of them only
 * through five fields. {@link #adopt} points those at a view, so that one connection can have
 * tables that try once, tables that poll, and tables with the user's own settings.
 */
class ConnectionView extends CellguardForwardingConnection {
  private static final Field CONNECTION = ClientInternals.field(HTable.class, "connection");
  private static final Field CONFIGURATION = ClientInternals.field(HTable.class, "configuration");
  private static final Field SETTINGS = ClientInternals.field(HTable.class, "connConfiguration");
  private static final Field CALLERS = ClientInternals.field(HTable.class, "rpcCallerFactory");
  private static final Field BATCHES = ClientInternals.field(HTable.class, "multiAp");

  private final ClusterConnection stock;
  private final Configuration conf;
  private final ConnectionConfiguration settings;
  private final Nonces nonces;
  private final Object callers;
  private final Object batches;

  ConnectionView(ClusterConnection stock, Configuration conf) throws IOException {
    super(stock);
    this.stock = stock;
    this.conf = conf;
    this.settings =
        (ConnectionConfiguration) ClientInternals.create(ConnectionConfiguration.class, conf);
    this.nonces = new Nonces(stock::getNonceGenerator);
    this.callers =
        ClientInternals.call(
            RpcRetryingCallerFactory.class,
            "instantiate",
            conf,
            settings,
            ClientInternals.follow(stock, "interceptor"),
            stock.getStatisticsTracker(),
            stock.getConnectionMetrics());
    this.batches =
        ClientInternals.create(
            ClientInternals.type("AsyncProcess"),
            this,
            conf,
            callers,
            stock.getRpcControllerFactory());
  }

  /** Makes a new table of the stock connection follow this view. */
  final Table adopt(Table table) {
    ClientInternals.write(CONNECTION, table, this);
    ClientInternals.write(CONFIGURATION, table, conf);
    ClientInternals.write(SETTINGS, table, settings);
    ClientInternals.write(CALLERS, table, callers);
    ClientInternals.write(BATCHES, table, batches);
    return table;
  }

  @Override
  public final Configuration getConfiguration() {
    return conf;
  }

  @Override
  public final ConnectionConfiguration getConnectionConfiguration() {
    return settings;
  }

  @Override
  public final Nonces getNonceGenerator() {
    return nonces;
  }

  /** Tries once, where the stock connection would pause and try again by its own settings. */
  @Override
  public RegionLocations locateRegion(
      TableName table, byte[] row, boolean useCache, boolean retry, int replicaId)
      throws IOException {
    try {
      return stock.locateRegion(table, row, useCache, false, replicaId);
    } catch (IOException e) {
      throw RegionLookupException.of(e);
    }
  }

  @Override
  public final HRegionLocation locateRegion(TableName table, byte[] row) throws IOException {
    return getRegionLocator(table).getRegionLocation(row);
  }

  @Override
  public final RegionLocator getRegionLocator(TableName table) {
    return new Locator(table);
  }

  @Override
  public final TableBuilder getTableBuilder(TableName table, ExecutorService pool) {
    return stock.getTableBuilder(table, pool);
  }

  @Override
  public final BufferedMutator getBufferedMutator(TableName table) throws IOException {
    return stock.getBufferedMutator(table);
  }

  @Override
  public final BufferedMutator getBufferedMutator(BufferedMutatorParams params) throws IOException {
    return stock.getBufferedMutator(params);
  }

  @Override
  public final void close() {}

  /** What a request finds its region with. */
  private final class Locator implements RegionLocator {
    private final TableName table;

    Locator(TableName table) {
      this.table = table;
    }

    @Override
    public HRegionLocation getRegionLocation(byte[] row, int replicaId, boolean reload)
        throws IOException {
      return locateRegion(table, row, !reload, false, replicaId).getRegionLocation(replicaId);
    }

    @Override
    public List<HRegionLocation> getRegionLocations(byte[] row, boolean reload) throws IOException {
      return stock.getRegionLocator(table).getRegionLocations(row, reload);
    }

    @Override
    public List<HRegionLocation> getAllRegionLocations() throws IOException {
      return stock.getRegionLocator(table).getAllRegionLocations();
    }

    @Override
    public void clearRegionLocationCache() {
      stock.clearRegionCache(table);
    }

    @Override
    public TableName getName() {
      return table;
    }

    @Override
    public void close() {}
  }
}
