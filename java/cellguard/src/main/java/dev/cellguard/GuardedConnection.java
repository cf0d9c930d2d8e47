package dev.cellguard;

import dev.cellguard.internal.hbase2.BlockingConnection;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.security.User;
import org.jspecify.annotations.Nullable;

/**
 * The class to name in {@code hbase.client.connection.impl}. {@code ConnectionFactory} then returns
 * guarded connections, with no change to the program.
 */
public final class GuardedConnection extends BlockingConnection {
  /** The constructor that HBase 2.4 and 2.5 look for. */
  GuardedConnection(Configuration conf, @Nullable ExecutorService pool, User user)
      throws IOException {
    this(conf, pool, user, null);
  }

  /** The constructor that HBase 2.6 looks for. */
  GuardedConnection(
      Configuration conf,
      @Nullable ExecutorService pool,
      User user,
      @Nullable Map<String, byte[]> attributes)
      throws IOException {
    super(open(conf, pool, user, attributes), conf, user);
  }
}
