package dev.cellguard.internal.table;

import dev.cellguard.internal.backend.AsyncBackend;
import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.backend.WaitingBackend;
import dev.cellguard.internal.compat.ClientInternals;
import dev.cellguard.internal.compat.Configurations;
import dev.cellguard.internal.concurrent.Futures;
import dev.cellguard.internal.config.Settings;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.Future;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.ConnectionConfiguration;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.MetricsConnection;
import org.apache.hadoop.hbase.codec.KeyValueCodecWithTags;
import org.apache.hadoop.hbase.security.User;
import org.jspecify.annotations.Nullable;

/**
 * A second RPC client, opened only if needed. Its codec shows the tags that the default one hides,
 * and it does the background work of a table or mutator whose connection is out of reach.
 *
 * <p>It borrows the registry of the user's connection, so it costs no ZooKeeper session. Only a
 * client that is not HBase's own has none to lend.
 */
final class SideConnection implements Guard.Cluster, Closeable {
  private final Configuration conf;
  private final User user;
  private final Object owner;
  private @Nullable AsyncConnection connection;
  private boolean closed;

  /** {@code stock} is the user's connection, table or mutator. */
  SideConnection(Configuration conf, User user, Object stock) {
    this.conf = conf;
    this.user = user;
    this.owner = ClientInternals.follow(stock, "ap", "connection", "mutator", "table", "conn");
  }

  @Override
  public Backend backend(TableName table) {
    try {
      return new WaitingBackend(new AsyncBackend(table(table)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A table that tries each call once. */
  Backend once(TableName table) throws IOException {
    return new AsyncBackend(open().getTableBuilder(table).setMaxAttempts(1).build(), false);
  }

  AsyncTable<?> table(TableName table) throws IOException {
    return open().getTable(table);
  }

  /** The cluster's id, which a connection holds unless it was made while HBase was down. */
  String clusterId() throws IOException {
    Object held = ClientInternals.follow(owner, "rpcClient", "clusterId");
    if (held instanceof String && !held.equals(HConstants.CLUSTER_ID_DEFAULT)) {
      return (String) held;
    }
    Object registry = ClientInternals.follow(owner, "registry");
    return idIn(registry != owner ? registry : ClientInternals.follow(open(), "registry"));
  }

  @Override
  public synchronized void close() throws IOException {
    closed = true;
    if (connection != null) {
      connection.close();
    }
  }

  private synchronized AsyncConnection open() throws IOException {
    if (closed) {
      throw new IOException("The connection is closed");
    }
    if (connection == null) {
      Configuration tagged = Configurations.copy(conf);
      tagged.set(HConstants.RPC_CODEC_CONF_KEY, KeyValueCodecWithTags.class.getName());
      tagged.setInt(ConnectionConfiguration.MAX_KEYVALUE_SIZE_KEY, 0);
      tagged.setBoolean(MetricsConnection.CLIENT_SIDE_METRICS_ENABLED_KEY, false);
      Class<?> type = ClientInternals.type("AsyncConnectionImpl");
      Object registry = ClientInternals.follow(owner, "registry");
      if (registry == owner) {
        tagged.set(Settings.ASYNC_HOOK, type.getName());
        connection = Futures.await(ConnectionFactory.createAsyncConnection(tagged, user));
      } else {
        Object attributes = ClientInternals.follow(owner, "rpcClient", "connectionAttributes");
        Object named = attributes instanceof Map ? attributes : Collections.emptyMap();
        connection =
            (AsyncConnection)
                ClientInternals.create(type, tagged, borrowed(registry), clusterId(), user, named);
      }
    }
    return connection;
  }

  private static String idIn(Object registry) throws IOException {
    try {
      Method method = ClientInternals.type("ConnectionRegistry").getMethod("getClusterId");
      method.setAccessible(true);
      Object id = Futures.await((Future<?>) method.invoke(registry));
      if (id == null) {
        throw new IOException("The cluster has no id yet; try again once HBase is up");
      }
      return (String) id;
    } catch (ReflectiveOperationException e) {
      throw new IOException("Cannot read the cluster's id", e);
    }
  }

  /** A connection closes its registry, and this one's is not its own. */
  private static Object borrowed(Object registry) {
    Class<?> type = ClientInternals.type("ConnectionRegistry");
    return Proxy.newProxyInstance(
        type.getClassLoader(),
        new Class<?>[] {type},
        (proxy, method, arguments) -> {
          method.setAccessible(true);
          return method.getName().equals("close") ? null : method.invoke(registry, arguments);
        });
  }
}
