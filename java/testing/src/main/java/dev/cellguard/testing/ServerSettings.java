package dev.cellguard.testing;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.HConstants;

/** Settings that keep a test server on loopback and quick to administer. Limits stay stock. */
final class ServerSettings {
  static final String LOOPBACK = "127.0.0.1";

  private ServerSettings() {}

  static Configuration forServer() {
    Configuration conf = HBaseConfiguration.create();
    conf.set(HConstants.ZOOKEEPER_QUORUM, LOOPBACK);
    conf.set("hbase.master.hostname", "localhost");
    conf.set("hbase.unsafe.regionserver.hostname", "localhost");
    conf.set("hbase.master.ipc.address", LOOPBACK);
    conf.set("hbase.regionserver.ipc.address", LOOPBACK);
    conf.set("hbase.master.info.bindAddress", LOOPBACK);
    conf.set("hbase.regionserver.info.bindAddress", LOOPBACK);
    conf.setInt(HConstants.MASTER_PORT, 0);
    conf.setInt(HConstants.REGIONSERVER_PORT, 0);
    conf.setInt(HConstants.MASTER_INFO_PORT, -1);
    conf.setInt(HConstants.REGIONSERVER_INFO_PORT, -1);
    conf.set("hbase.wal.provider", "filesystem");

    conf.setInt("hbase.master.wait.on.regionservers.interval", 50);
    conf.setInt("hbase.master.wait.on.regionservers.timeout", 100);
    conf.setInt("hbase.regionserver.msginterval", 500);
    conf.setInt("hbase.assignment.dispatch.wait.msec", 1);
    // A server can answer a flush or snapshot procedure before the master listens, which then waits
    // for ever. Flushes can go the older way, through ZooKeeper; snapshots need the delay.
    conf.setBoolean("hbase.flush.procedure.enabled", false);
    conf.setInt("hbase.procedure.remote.dispatcher.delay.msec", 30);

    // Large values would otherwise leave gigabytes of old logs and files behind within minutes.
    conf.setInt("hbase.master.logcleaner.ttl", 1000);
    conf.setInt("hbase.master.hfilecleaner.ttl", 10_000);
    conf.setInt("hbase.master.cleaner.interval", 10_000);
    // Until its compacted files are cleared away, a region that has split cannot split again.
    conf.setInt("hbase.hfile.compaction.discharger.interval", 2_000);
    return conf;
  }

  static Configuration forClient(int zooKeeperPort) {
    Configuration conf = HBaseConfiguration.create();
    conf.set(HConstants.ZOOKEEPER_QUORUM, LOOPBACK);
    conf.setInt(HConstants.ZOOKEEPER_CLIENT_PORT, zooKeeperPort);
    // HBase 3 would otherwise ask a server at its default port.
    conf.set("hbase.client.registry.impl", "org.apache.hadoop.hbase.client.ZKConnectionRegistry");
    return conf;
  }
}
