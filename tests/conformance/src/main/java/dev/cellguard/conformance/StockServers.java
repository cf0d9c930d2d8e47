package dev.cellguard.conformance;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.MiniHBaseCluster.MiniHBaseClusterRegionServer;
import org.apache.hadoop.hbase.client.ClusterConnection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.master.HMaster;

/**
 * Servers that do not see the hook. HBase's tests give one configuration to clients and servers
 * alike, so the servers' constructors are the only place to tell them apart.
 */
public final class StockServers {
  private static final String CLIENT_PACKAGE = "org.apache.hadoop.hbase.client.";

  private StockServers() {}

  /** Makes every mini cluster in this JVM use these servers. */
  static void install() {
    Configuration.addDefaultResource("stock-servers.xml");
  }

  /** Names the stock classes, since an unset key would come back with the next reload. */
  private static Configuration withoutHook(Configuration conf) {
    conf.set(
        ClusterConnection.HBASE_CLIENT_CONNECTION_IMPL,
        CLIENT_PACKAGE + "ConnectionImplementation");
    conf.set(
        ConnectionFactory.HBASE_CLIENT_ASYNC_CONNECTION_IMPL,
        CLIENT_PACKAGE + "AsyncConnectionImpl");
    return conf;
  }

  /** A master with stock connections. */
  public static final class Master extends HMaster {
    /** Called by HBase, with a copy of the test's configuration. */
    public Master(Configuration conf) throws IOException {
      super(withoutHook(conf));
    }
  }

  /** A region server with stock connections. */
  public static final class RegionServer extends MiniHBaseClusterRegionServer {
    /** Called by HBase, with a copy of the test's configuration. */
    public RegionServer(Configuration conf) throws IOException, InterruptedException {
      super(withoutHook(conf));
    }
  }
}
