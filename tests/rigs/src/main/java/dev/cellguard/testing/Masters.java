package dev.cellguard.testing;

import java.io.IOException;
import org.apache.hadoop.hbase.Waiter;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.zookeeper.ZKUtil;
import org.apache.hadoop.hbase.zookeeper.ZKWatcher;

/** Takes a cluster's master away. */
public final class Masters {
  private static final long STOP_TIMEOUT_MS = 120_000;

  private Masters() {}

  /** Returns once no new client can find the master. It answers a little longer while it stops. */
  public static void stop(Admin admin) throws IOException {
    admin.stopMaster();
    try (ZKWatcher nodes = new ZKWatcher(admin.getConfiguration(), "stopping-master", null)) {
      Waiter.waitFor(
          admin.getConfiguration(),
          STOP_TIMEOUT_MS,
          () -> ZKUtil.checkExists(nodes, nodes.getZNodePaths().masterAddressZNode) == -1);
    }
  }
}
