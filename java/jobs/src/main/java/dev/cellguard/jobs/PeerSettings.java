package dev.cellguard.jobs;

import dev.cellguard.errors.RefusedException;
import java.io.IOException;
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
    // These win over the cluster key, and would lead back to the source.
    conf.unset(HConstants.CLIENT_ZOOKEEPER_QUORUM);
    conf.unset(HConstants.CLIENT_ZOOKEEPER_CLIENT_PORT);
    conf.unset("hbase.client.bootstrap.servers");
    conf.unset("hbase.client.registry.impl");
    peer.getPeerConfig().getConfiguration().forEach(conf::set);
    return conf;
  }
}
