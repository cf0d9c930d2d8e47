package dev.cellguard.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.replication.ReplicationPeerConfig;
import org.apache.hadoop.hbase.replication.ReplicationPeerDescription;
import org.apache.hadoop.hbase.zookeeper.ZKConfig;
import org.junit.jupiter.api.Test;

class PeerSettingsTest {
  @Test
  void nothingLeadsBackToTheSourceEvenAfterAReload() throws IOException {
    String site =
        """
        <configuration>
          <property><name>hbase.client.zookeeper.quorum</name><value>source</value></property>
          <property><name>hbase.client.registry.impl</name><value>RpcRegistry</value></property>
        </configuration>\
        """;
    Configuration source = HBaseConfiguration.create();
    source.addResource(new ByteArrayInputStream(site.getBytes(StandardCharsets.UTF_8)));
    ReplicationPeerConfig far =
        ReplicationPeerConfig.newBuilder().setClusterKey("far:2182:/hbase").build();

    Configuration peer = PeerSettings.of(source, new ReplicationPeerDescription("1", true, far));
    peer.reloadConfiguration();

    assertThat(ZKConfig.getClientZKQuorumServersString(peer)).isEqualTo("far:2182");
    assertThat(peer.get("hbase.client.registry.impl")).endsWith("ZKConnectionRegistry");
  }
}
