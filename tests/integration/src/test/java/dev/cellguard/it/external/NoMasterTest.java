package dev.cellguard.it.external;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cellguard.Cellguard;
import dev.cellguard.StoredForm.Placement;
import dev.cellguard.testing.MiniCluster;
import dev.cellguard.testing.ScratchTable;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class NoMasterTest {
  @Test
  @Timeout(180)
  void newConnectionsWriteAndReadObjectsWhileTheMasterIsDown(@TempDir Path root) throws Exception {
    try (MiniCluster cluster = MiniCluster.start(1)) {
      TableName name = ScratchTable.create(cluster.utility().getConnection()).name();
      String id = cluster.hbase().getMaster().getClusterId();
      cluster.hbase().stopMaster(0, false).join();
      Configuration conf = cluster.configuration();
      conf.set("cellguard.threshold", "32k");
      conf.set("cellguard.external.threshold", "200k");
      conf.set("cellguard.external.root", "file:" + root);
      byte[] value = ExternalFixture.external(1);

      try (Connection stock = ConnectionFactory.createConnection(conf);
          Connection blocking = Cellguard.connect(conf);
          AsyncConnection async =
              Cellguard.wrap(ConnectionFactory.createAsyncConnection(conf).get())) {
        ExternalFixture.write(blocking, name, ExternalFixture.put("a", value));
        async.getTable(name).put(ExternalFixture.put("b", value)).get();

        for (String row : new String[] {"a", "b"}) {
          assertThat(ExternalFixture.read(blocking, name, ExternalFixture.get(row)))
              .isEqualTo(value);
          assertThat(
                  Cellguard.inspect(
                          stock.getTable(name).get(ExternalFixture.get(row)).rawCells()[0])
                      .placement())
              .isEqualTo(Placement.EXTERNAL);
        }
        assertThat(root.toFile().list()).containsExactly(id.replace("-", ""));
      } finally {
        // Without a master to tell them, the servers would not stop.
        cluster.hbase().killAll();
      }
    }
  }
}
