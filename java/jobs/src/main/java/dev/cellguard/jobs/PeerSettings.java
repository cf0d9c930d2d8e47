package dev.cellguard.jobs;

import dev.cellguard.errors.RefusedException;
import java.io.IOException;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.replication.ReplicationPeerDescription;

/** The settings with which a client of one cluster reaches its replication peer. */
public final class PeerSettings {
  private PeerSettings() {}

  /** Returns the peer's settings, and refuses a peer that is no HBase cluster. */
  public static Configuration of(Configuration source, ReplicationPeerDescription peer)
      throws IOException {
    String key = peer.getPeerConfig().getClusterKey();
    if (key == null || key.isBlank()) {
      throw new RefusedException(
          "replication peer " + peer.getPeerId() + " names no HBase cluster that could be read");
    }
    Configuration conf = HBaseConfiguration.createClusterConf(source, key);
    Map<String, String> own = peer.getPeerConfig().getConfiguration();
    own.forEach(conf::set);
    // The source's values of these would lead back to it. An unset key can come back by itself.
    Map.of(
            HConstants.CLIENT_ZOOKEEPER_QUORUM,
            conf.get(HConstants.ZOOKEEPER_QUORUM),
            HConstants.CLIENT_ZOOKEEPER_CLIENT_PORT,
            conf.get(HConstants.ZOOKEEPER_CLIENT_PORT),
            "hbase.client.bootstrap.servers",
            "")
        .forEach((name, value) -> conf.set(name, own.getOrDefault(name, value)));
    return conf;
  }
}
