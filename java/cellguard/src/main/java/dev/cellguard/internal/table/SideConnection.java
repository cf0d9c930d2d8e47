package dev.cellguard.internal.table;

import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.backend.SyncBackend;
import dev.cellguard.internal.config.Settings;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.EnumSet;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.ClusterMetrics;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.security.SecurityCapability;
import org.apache.hadoop.hbase.codec.KeyValueCodecWithTags;
import org.apache.hadoop.hbase.security.User;
import org.jspecify.annotations.Nullable;

/**
 * A second stock connection, opened only if needed. Its codec shows the tags that the default one
 * hides, and it does the background work of a table or mutator that was wrapped on its own.
 */
final class SideConnection implements Guard.Cluster, Closeable {
  private final Configuration conf;
  private final User user;
  private @Nullable Connection connection;
  private boolean closed;

  SideConnection(Configuration conf, User user) {
    this.conf = conf;
    this.user = user;
  }

  @Override
  public Backend backend(TableName table) {
    try {
      return new SyncBackend(open().getTable(table));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public List<SecurityCapability> securityCapabilities() throws IOException {
    try (Admin admin = open().getAdmin()) {
      return admin.getSecurityCapabilities();
    }
  }

  /** Only the master states the id to clients of every supported version. */
  String clusterId() throws IOException {
    try (Admin admin = open().getAdmin()) {
      return admin.getClusterMetrics(EnumSet.of(ClusterMetrics.Option.CLUSTER_ID)).getClusterId();
    }
  }

  @Override
  public synchronized void close() throws IOException {
    closed = true;
    if (connection != null) {
      connection.close();
    }
  }

  private synchronized Connection open() throws IOException {
    if (closed) {
      throw new IOException("The connection is closed");
    }
    if (connection == null) {
      Configuration stock = Settings.withoutHooks(conf);
      stock.set(HConstants.RPC_CODEC_CONF_KEY, KeyValueCodecWithTags.class.getName());
      connection = ConnectionFactory.createConnection(stock, user);
    }
    return connection;
  }
}
