package dev.cellguard.it.api;

import static dev.cellguard.it.api.SmallTable.F;
import static dev.cellguard.it.api.SmallTable.Q;
import static dev.cellguard.it.api.SmallTable.ROW;
import static dev.cellguard.it.api.SmallTable.chunked;
import static dev.cellguard.it.api.SmallTable.inline;
import static dev.cellguard.it.api.SmallTable.put;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cellguard.Cellguard;
import dev.cellguard.GuardedAsyncConnection;
import dev.cellguard.GuardedConnection;
import dev.cellguard.testing.EmbeddedHBase;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.Append;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.replication.ReplicationPeerConfig;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** HBase's own ways of copying a table carry envelopes and chunks along. */
class CopiesTest {
  private static final byte[] INLINE = Bytes.toBytes("inline");
  private static final byte[] APPENDED = Bytes.toBytes("appended");

  @Test
  void aSnapshotAndItsCloneReadWhole() throws Exception {
    try (SmallTable table = new SmallTable();
        Admin admin = table.connect().getAdmin()) {
      Connection guarded = table.connect();
      write(guarded.getTable(table.name()));
      String snapshot = table.name() + "_snapshot";
      TableName clone = TableName.valueOf(table.name() + "_clone");
      admin.snapshot(snapshot, table.name());
      try (Connection deleter = Cellguard.connect(table.settings())) {
        deleter.getTable(table.name()).delete(new Delete(ROW).addColumns(F, Q));
      }
      table.flushAndCompact();

      admin.cloneSnapshot(snapshot, clone);
      assertWhole(guarded.getTable(clone));
      admin.disableTable(table.name());
      admin.restoreSnapshot(snapshot, false);
      admin.enableTable(table.name());
      assertWhole(guarded.getTable(table.name()));

      admin.disableTable(clone);
      admin.deleteTable(clone);
      admin.deleteSnapshot(snapshot);
    }
  }

  @ParameterizedTest(name = "hook in the servers of the peer: {0}")
  @ValueSource(booleans = {false, true})
  void aReplicationPeerReadsWhole(boolean hooked) throws Exception {
    Map<String, String> hooks =
        Map.of(
            "hbase.client.connection.impl", GuardedConnection.class.getName(),
            "hbase.client.async.connection.impl", GuardedAsyncConnection.class.getName());
    try (EmbeddedHBase peer = EmbeddedHBase.start(hooked ? hooks : Map.of());
        SmallTable source =
            new SmallTable(family -> family.setScope(HConstants.REPLICATION_SCOPE_GLOBAL));
        Admin admin = source.stockConnection().getAdmin();
        Connection atPeer = Cellguard.connect(peer.configuration());
        Admin peerAdmin = atPeer.getAdmin()) {
      peerAdmin.createTable(admin.getDescriptor(source.name()));
      admin.addReplicationPeer(
          "peer",
          ReplicationPeerConfig.newBuilder()
              .setClusterKey("127.0.0.1:" + peer.zooKeeperPort() + ":/hbase")
              // The shared server's log has edits of other tests too.
              .setReplicateAllUserTables(false)
              .setTableCFsMap(Map.of(source.name(), List.of()))
              .build());
      try {
        write(source.guarded());
        source.closeClients();
        source.stock().put(new Put(ROW).addColumn(F, F, F));
        Table copy = atPeer.getTable(source.name());
        for (int tries = 0; tries < 600 && !copy.exists(new Get(ROW).addColumn(F, F)); tries++) {
          Thread.sleep(100);
        }
        assertWhole(copy);
      } finally {
        admin.removeReplicationPeer("peer");
      }
    }
  }

  private static void write(Table table) throws IOException {
    table.put(put(chunked(1)).addColumn(F, INLINE, inline(2)).addColumn(F, APPENDED, chunked(3)));
    table.append(new Append(ROW).addColumn(F, APPENDED, Q));
  }

  private static void assertWhole(Table table) throws IOException {
    Result row = table.get(new Get(ROW));
    assertThat(row.getValue(F, Q)).isEqualTo(chunked(1));
    assertThat(row.getValue(F, INLINE)).isEqualTo(inline(2));
    assertThat(row.getValue(F, APPENDED)).isEqualTo(Bytes.add(chunked(3), Q));
  }
}
