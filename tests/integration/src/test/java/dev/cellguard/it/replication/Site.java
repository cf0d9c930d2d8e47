package dev.cellguard.it.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cellguard.Cellguard;
import dev.cellguard.GuardedConnection;
import dev.cellguard.it.api.HiddenColumn;
import dev.cellguard.it.differential.Housekeeper;
import dev.cellguard.testing.CrashableHBase;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.replication.ReplicationPeerConfig;
import org.apache.hadoop.hbase.security.User;
import org.apache.hadoop.hbase.util.Bytes;

/** One of the two clusters, and its clients, whose limits make a few kilobytes a large value. */
final class Site implements AutoCloseable {
  private static final String PEER = "other";
  private static final Duration PATIENCE = Duration.ofMinutes(3);
  private static final Map<String, String> SERVER =
      Map.ofEntries(
          Map.entry("replication.source.sleepforretries", "50"),
          Map.entry("replication.source.maxretriesmultiplier", "10"),
          Map.entry("replication.sleep.before.failover", "10"),
          Map.entry("hbase.replication.drop.on.deleted.table", "true"),
          Map.entry("hbase.client.pause", "20"),
          Map.entry("hbase.hstore.compaction.min", "6"),
          Map.entry("hbase.hstore.blockingStoreFiles", "1000"),
          Map.entry("hbase.master.hfilecleaner.ttl", "1000"));

  final String name;
  final CrashableHBase server;
  final Configuration settings;
  final Connection stock;
  final Connection owner;

  /** That of the user from whom {@link HiddenColumn} hides a column. */
  final Connection visitor;

  final Admin admin;

  Site(String name, Path externalRoot) throws Exception {
    this.name = name;
    server = new CrashableHBase(SERVER);
    settings = server.configuration();
    settings.set("cellguard.threshold", String.valueOf(Values.LARGE_ABOVE_BYTES));
    settings.set("cellguard.chunk.size", "1k");
    settings.set("cellguard.external.threshold", String.valueOf(Values.EXTERNAL_ABOVE_BYTES));
    settings.set("cellguard.external.root", externalRoot.toUri().toString());
    settings.set("fs.file.impl", CrashableHBase.LOCAL_FILE_SYSTEM);
    settings.setInt("hbase.client.pause", 5);
    settings.setInt("hbase.client.retries.number", 200);
    stock = ConnectionFactory.createConnection(settings);
    admin = stock.getAdmin();
    owner = Cellguard.connect(settings);
    Configuration hooked = new Configuration(settings);
    hooked.set("hbase.client.connection.impl", GuardedConnection.class.getName());
    visitor =
        ConnectionFactory.createConnection(
            hooked, User.createUserForTesting(hooked, HiddenColumn.USER, new String[0]));
  }

  void replicateTo(Site other) throws IOException {
    admin.addReplicationPeer(
        PEER, ReplicationPeerConfig.newBuilder().setClusterKey(other.server.clusterKey()).build());
  }

  /** Lets this site's edits go to the other, or has them pile up. */
  void sendEdits(boolean send) throws IOException {
    if (admin.isReplicationPeerEnabled(PEER) == send) {
      return;
    }
    if (send) {
      admin.enableReplicationPeer(PEER);
    } else {
      admin.disableReplicationPeer(PEER);
    }
  }

  /** Starts a new log. After a crash HBase may send the whole of the current one again. */
  void rollLog() throws IOException {
    for (ServerName running : admin.getRegionServers()) {
      admin.rollWALWriter(running);
    }
  }

  void create(TableName table) throws IOException {
    TableDescriptorBuilder schema =
        TableDescriptorBuilder.newBuilder(table)
            .setCoprocessor(Housekeeper.class.getName())
            .setCoprocessor(HiddenColumn.class.getName());
    Stream.of(Family.values()).forEach(family -> schema.setColumnFamily(family.at(this)));
    admin.createTable(schema.build());
  }

  void drop(TableName table) throws IOException {
    admin.disableTable(table);
    admin.deleteTable(table);
  }

  /** Waits until the other site has every edit that this one has logged so far. */
  void drainInto(Site other, TableName name) throws Exception {
    sendEdits(true);
    await("old logs are replayed", () -> !server.replaysOldLogs());
    byte[] row = Bytes.toBytes("~" + UUID.randomUUID());
    try (Table here = stock.getTable(name);
        Table there = other.stock.getTable(name)) {
      here.put(new Put(row).addColumn(Family.ONE.name, row, row));
      await("edits reach " + other.name, () -> there.exists(new Get(row)));
    }
  }

  @Override
  public void close() throws IOException {
    try (server;
        stock;
        admin;
        owner) {
      visitor.close();
    }
  }

  @Override
  public String toString() {
    return name;
  }

  private static void await(String what, Callable<Boolean> condition) throws Exception {
    Instant deadline = Instant.now().plus(PATIENCE);
    while (!condition.call()) {
      assertThat(Instant.now()).as("the time by which " + what).isBefore(deadline);
      Thread.sleep(20);
    }
  }
}
