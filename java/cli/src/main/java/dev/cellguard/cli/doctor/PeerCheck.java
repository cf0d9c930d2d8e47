package dev.cellguard.cli.doctor;

import static dev.cellguard.jobs.Units.count;

import dev.cellguard.jobs.PeerSettings;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.KeepDeletedCells;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.replication.ReplicationPeerConfig;
import org.apache.hadoop.hbase.replication.ReplicationPeerDescription;

/** Finds replication peers that keep versions which the source has dropped. */
final class PeerCheck {
  private PeerCheck() {}

  static void run(
      Admin admin, List<TableDescriptor> tables, Doctor.Connector connector, Diagnosis diagnosis)
      throws IOException {
    if (tables.stream().noneMatch(TableDescriptor::hasGlobalReplicationScope)) {
      return;
    }
    for (ReplicationPeerDescription peer : admin.listReplicationPeers()) {
      ReplicationPeerConfig config = peer.getPeerConfig();
      List<TableDescriptor> sent =
          tables.stream().filter(table -> !replicated(table, config).isEmpty()).toList();
      if (sent.isEmpty()) {
        continue;
      }
      diagnosis.check(
          Check.PEER_VERSIONS,
          "peer " + peer.getPeerId(),
          problems -> {
            try (Connection remote =
                    connector.connect(PeerSettings.of(admin.getConfiguration(), peer));
                Admin remoteAdmin = remote.getAdmin()) {
              for (TableDescriptor table : sent) {
                TableName name = table.getTableName();
                if (remoteAdmin.tableExists(name)) {
                  compare(replicated(table, config), remoteAdmin.getDescriptor(name), problems);
                } else {
                  diagnosis.missed(
                      "peer " + peer.getPeerId(),
                      "the peer has no table " + name + ", which stalls replication",
                      Check.PEER_VERSIONS);
                }
              }
            }
          });
    }
  }

  private static List<ColumnFamilyDescriptor> replicated(
      TableDescriptor table, ReplicationPeerConfig peer) {
    return Arrays.stream(table.getColumnFamilies())
        .filter(family -> family.getScope() != HConstants.REPLICATION_SCOPE_LOCAL)
        .filter(family -> peer.needToReplicate(table.getTableName(), family.getName()))
        .toList();
  }

  private static void compare(
      List<ColumnFamilyDescriptor> families, TableDescriptor remote, Consumer<String> problems) {
    for (ColumnFamilyDescriptor here : families) {
      ColumnFamilyDescriptor there = remote.getColumnFamily(here.getName());
      if (there == null) {
        continue;
      }
      String family = "Family " + here.getNameAsString() + " of " + remote.getTableName();
      if (there.getMaxVersions() > here.getMaxVersions()) {
        problems.accept(
            (family + " keeps " + count(there.getMaxVersions(), "version") + " on the peer and ")
                + (count(here.getMaxVersions()) + " here."));
      }
      if (there.getKeepDeletedCells() != KeepDeletedCells.FALSE
          && here.getKeepDeletedCells() == KeepDeletedCells.FALSE) {
        problems.accept(family + " keeps deleted cells on the peer, and not here.");
      }
    }
  }
}
