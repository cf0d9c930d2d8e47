package org.apache.hadoop.hbase.client;

import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HRegionLocation;
import org.apache.hadoop.hbase.MasterNotRunningException;
import org.apache.hadoop.hbase.RegionLocations;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.ZooKeeperConnectionException;
import org.apache.hadoop.hbase.client.backoff.ClientBackoffPolicy;
import org.apache.hadoop.hbase.ipc.RpcControllerFactory;
import org.apache.hadoop.hbase.security.User;
import org.apache.hadoop.hbase.shaded.protobuf.generated.AdminProtos.AdminService;
import org.apache.hadoop.hbase.shaded.protobuf.generated.ClientProtos.ClientService;
import org.jspecify.annotations.NullMarked;

/**
 * Part of Cellguard, and not for use by programs. It forwards the calls that never touch a value.
 *
 * <p>HBase's own code, such as {@code HBaseAdmin.available}, casts connections to {@code
 * ClusterConnection}. That interface names package-private types, so only a class in this package
 * can implement it.
 */
@NullMarked
public abstract class CellguardForwardingConnection implements ClusterConnection {
  private final Connection stock;

  /** Forwards to a stock connection. */
  protected CellguardForwardingConnection(Connection stock) {
    this.stock = stock;
  }

  @Override
  public RegionLocator getRegionLocator(TableName table) throws IOException {
    return stock.getRegionLocator(table);
  }

  @Override
  public void clearRegionLocationCache() {
    stock.clearRegionLocationCache();
  }

  @Override
  public Admin getAdmin() throws IOException {
    return stock.getAdmin();
  }

  @Override
  public boolean isClosed() {
    return stock.isClosed();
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
  public Hbck getHbck(ServerName server) throws IOException {
    return stock.getHbck(server);
  }

  @Override
  public void abort(String why, Throwable cause) {
    stock.abort(why, cause);
  }

  @Override
  public boolean isAborted() {
    return stock.isAborted();
  }

  @Override
  public boolean isMasterRunning() throws MasterNotRunningException, ZooKeeperConnectionException {
    return cluster().isMasterRunning();
  }

  @Override
  public boolean isTableAvailable(TableName table, byte[][] splitKeys) throws IOException {
    return cluster().isTableAvailable(table, splitKeys);
  }

  @Override
  public boolean isTableEnabled(TableName table) throws IOException {
    return cluster().isTableEnabled(table);
  }

  @Override
  public boolean isTableDisabled(TableName table) throws IOException {
    return cluster().isTableDisabled(table);
  }

  @Override
  public TableState getTableState(TableName table) throws IOException {
    return cluster().getTableState(table);
  }

  @Override
  public HRegionLocation locateRegion(TableName table, byte[] row) throws IOException {
    return cluster().locateRegion(table, row);
  }

  @Override
  public void cacheLocation(TableName table, RegionLocations locations) {
    cluster().cacheLocation(table, locations);
  }

  @Override
  public void clearRegionCache(TableName table) {
    cluster().clearRegionCache(table);
  }

  @Override
  public HRegionLocation relocateRegion(TableName table, byte[] row) throws IOException {
    return cluster().relocateRegion(table, row);
  }

  @Override
  public RegionLocations relocateRegion(TableName table, byte[] row, int replicaId)
      throws IOException {
    return cluster().relocateRegion(table, row, replicaId);
  }

  @Override
  public void updateCachedLocations(
      TableName table, byte[] regionName, byte[] row, Object failure, ServerName server) {
    cluster().updateCachedLocations(table, regionName, row, failure, server);
  }

  @Override
  public HRegionLocation locateRegion(byte[] regionName) throws IOException {
    return cluster().locateRegion(regionName);
  }

  @Override
  public List<HRegionLocation> locateRegions(TableName table) throws IOException {
    return cluster().locateRegions(table);
  }

  @Override
  public List<HRegionLocation> locateRegions(TableName table, boolean useCache, boolean offlined)
      throws IOException {
    return cluster().locateRegions(table, useCache, offlined);
  }

  @Override
  public RegionLocations locateRegion(TableName table, byte[] row, boolean useCache, boolean retry)
      throws IOException {
    return cluster().locateRegion(table, row, useCache, retry);
  }

  @Override
  public RegionLocations locateRegion(
      TableName table, byte[] row, boolean useCache, boolean retry, int replicaId)
      throws IOException {
    return cluster().locateRegion(table, row, useCache, retry, replicaId);
  }

  @Override
  public MasterKeepAliveConnection getMaster() throws IOException {
    return cluster().getMaster();
  }

  @Override
  public AdminService.BlockingInterface getAdminForMaster() throws IOException {
    return cluster().getAdminForMaster();
  }

  @Override
  public AdminService.BlockingInterface getAdmin(ServerName server) throws IOException {
    return cluster().getAdmin(server);
  }

  @Override
  public ClientService.BlockingInterface getClient(ServerName server) throws IOException {
    return cluster().getClient(server);
  }

  @Override
  public HRegionLocation getRegionLocation(TableName table, byte[] row, boolean reload)
      throws IOException {
    return cluster().getRegionLocation(table, row, reload);
  }

  @Override
  public void clearCaches(ServerName server) {
    cluster().clearCaches(server);
  }

  @Override
  public NonceGenerator getNonceGenerator() {
    return cluster().getNonceGenerator();
  }

  @Override
  public AsyncProcess getAsyncProcess() {
    return cluster().getAsyncProcess();
  }

  @Override
  public RpcRetryingCallerFactory getNewRpcRetryingCallerFactory(Configuration conf) {
    return cluster().getNewRpcRetryingCallerFactory(conf);
  }

  @Override
  public RpcRetryingCallerFactory getRpcRetryingCallerFactory() {
    return cluster().getRpcRetryingCallerFactory();
  }

  @Override
  public RpcControllerFactory getRpcControllerFactory() {
    return cluster().getRpcControllerFactory();
  }

  @Override
  public ConnectionConfiguration getConnectionConfiguration() {
    return cluster().getConnectionConfiguration();
  }

  @Override
  public ServerStatisticTracker getStatisticsTracker() {
    return cluster().getStatisticsTracker();
  }

  @Override
  public ClientBackoffPolicy getBackoffPolicy() {
    return cluster().getBackoffPolicy();
  }

  @Override
  public MetricsConnection getConnectionMetrics() {
    return cluster().getConnectionMetrics();
  }

  @Override
  public boolean hasCellBlockSupport() {
    return cluster().hasCellBlockSupport();
  }

  @Override
  public List<ServerName> getLiveRegionServers(Supplier<ServerName> master, int count)
      throws IOException {
    return cluster().getLiveRegionServers(master, count);
  }

  @Override
  public List<ServerName> getAllBootstrapNodes(ServerName server) throws IOException {
    return cluster().getAllBootstrapNodes(server);
  }

  @Override
  public User getUser() {
    return cluster().getUser();
  }

  @Override
  public ConnectionRegistry getConnectionRegistry() {
    return cluster().getConnectionRegistry();
  }

  private ClusterConnection cluster() {
    return (ClusterConnection) stock;
  }
}
