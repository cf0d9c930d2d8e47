package dev.cellguard;

import dev.cellguard.internal.client.NonBlockingConnection;
import java.io.IOException;
import java.net.SocketAddress;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.security.User;
import org.jspecify.annotations.Nullable;

/**
 * The class to name in {@code hbase.client.async.connection.impl}. {@code ConnectionFactory} then
 * returns guarded asynchronous connections, with no change to the program. On HBase 3 it guards
 * blocking connections too.
 */
public final class GuardedAsyncConnection extends NonBlockingConnection {
  /** The constructor that HBase 2.4 and 2.5 look for. The registry's type is not public there. */
  GuardedAsyncConnection(Configuration conf, Object registry, String clusterId, User user)
      throws IOException {
    super(open(conf, registry, clusterId, user), conf, user);
  }

  /** The constructor that HBase 2.6 looks for. */
  GuardedAsyncConnection(
      Configuration conf,
      Object registry,
      String clusterId,
      User user,
      @Nullable Map<String, byte[]> attributes)
      throws IOException {
    super(open(conf, registry, clusterId, user, attributes), conf, user);
  }

  /** The constructor that HBase 3 looks for. */
  GuardedAsyncConnection(
      Configuration conf,
      Object registry,
      String clusterId,
      @Nullable SocketAddress localAddress,
      User user,
      @Nullable Map<String, byte[]> attributes)
      throws IOException {
    super(open(conf, registry, clusterId, localAddress, user, attributes), conf, user);
  }
}
