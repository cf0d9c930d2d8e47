package dev.cellguard.hbase3;

import java.io.IOException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ForkJoinPool;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.apache.hadoop.hdfs.protocol.LocatedBlock;
import org.apache.hadoop.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** The methods that {@link HBase3Agent} makes HBase call. A receiver is the first argument. */
public final class StandIns {
  private static final ExecutorService TASKS = new ForkJoinPool(8);

  private static @Nullable Object servedCluster;
  private static @Nullable Connection hooked;

  private StandIns() {}

  /** The beta's server calls this on {@code ProcedureExecutor}, which lacks it in the alpha. */
  public static ExecutorService getAsyncTaskExecutor(Object procedures) {
    return TASKS;
  }

  /** The same for {@code LocatedBlockHelper}. */
  public static DatanodeInfo[] getLocatedBlockLocations(LocatedBlock block) {
    return block.getLocations();
  }

  /** The test utility hands tests a server's kind of connection, which would ignore the hook. */
  public static synchronized Connection toConnection(Object cluster)
      throws IOException, ReflectiveOperationException {
    Configuration conf = ((AsyncConnection) cluster).getConfiguration();
    if (conf.get(ConnectionFactory.HBASE_CLIENT_ASYNC_CONNECTION_IMPL) == null) {
      return (Connection) AsyncConnection.class.getMethod("toConnection").invoke(cluster);
    }
    if (hooked == null || !cluster.equals(servedCluster)) {
      IOUtils.closeStream(hooked);
      hooked = ConnectionFactory.createConnection(conf);
      servedCluster = cluster;
    }
    return hooked;
  }
}
