package dev.cellguard.ecosystem;

import dev.cellguard.GuardedAsyncConnection;
import dev.cellguard.GuardedConnection;
import dev.cellguard.testing.EmbeddedHBase;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.jspecify.annotations.Nullable;

/** A cluster with an external root, and the one hbase-site.xml that all of its clients share. */
final class Site implements AutoCloseable {
  private static final AtomicInteger NAMED = new AtomicInteger();
  private static @Nullable Site shared;

  private final Path directory = Files.createTempDirectory("cellguard-site-");
  private final EmbeddedHBase server;
  private final Connection guarded;
  private final Connection stock;

  Site(Map<String, String> serverSettings, Map<String, String> clientSettings) throws IOException {
    Map<String, String> settings = new HashMap<>(serverSettings);
    settings.put("hbase.rootdir", hbaseRoot().toUri().toString());
    // The logs are a backup here.
    settings.put("hbase.master.logcleaner.ttl", "3600000");
    server = EmbeddedHBase.start(settings);

    Configuration file = new Configuration(false);
    clusterSettings().forEach(file::set);
    file.set("hbase.client.connection.impl", GuardedConnection.class.getName());
    file.set("hbase.client.async.connection.impl", GuardedAsyncConnection.class.getName());
    file.set("cellguard.external.root", objectRoot().toUri().toString());
    file.set("hbase.rest.host", "127.0.0.1");
    file.set("hbase.rest.info.port", "-1");
    clientSettings.forEach(file::set);
    Files.createDirectories(objectRoot());
    Files.createDirectories(confDirectory());
    try (OutputStream out = Files.newOutputStream(siteFile())) {
      file.writeXml(out);
    }
    guarded = ConnectionFactory.createConnection(hooked());
    stock = ConnectionFactory.createConnection(unhooked());
  }

  /** This JVM's common site, which lasts until the JVM ends. */
  static synchronized Site shared() {
    if (shared == null) {
      try {
        Site site = new Site(Map.of(), Map.of());
        Runtime.getRuntime().addShutdownHook(new Thread(site::deleteFiles));
        shared = site;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return shared;
  }

  /** A name that no table, snapshot or file of this JVM has yet. */
  static String freshName(String stem) {
    return stem + "_" + NAMED.incrementAndGet();
  }

  /** The configuration of a client that reads the site's file. */
  Configuration hooked() {
    Configuration conf = HBaseConfiguration.create();
    conf.addResource(new org.apache.hadoop.fs.Path(siteFile().toUri()));
    return conf;
  }

  /** The configuration of a client that has never heard of Cellguard. */
  Configuration unhooked() {
    Configuration conf = HBaseConfiguration.create();
    clusterSettings().forEach(conf::set);
    return conf;
  }

  Table guarded(TableName table) throws IOException {
    return guarded.getTable(table);
  }

  Table stock(TableName table) throws IOException {
    return stock.getTable(table);
  }

  Connection stockConnection() {
    return stock;
  }

  Admin admin() throws IOException {
    return stock.getAdmin();
  }

  /** Creates an empty table with the samples' family, which keeps three versions. */
  TableName newTable() throws IOException {
    return newTable(TableName.valueOf(freshName("table")));
  }

  TableName newTable(TableName name) throws IOException {
    admin()
        .createTable(
            TableDescriptorBuilder.newBuilder(name)
                .setColumnFamily(
                    ColumnFamilyDescriptorBuilder.newBuilder(Sample.FAMILY)
                        .setMaxVersions(3)
                        .build())
                .build());
    return name;
  }

  /** Creates a table that holds every sample. */
  TableName newSampleTable() throws IOException {
    TableName name = newTable();
    Sample.writeAll(guarded(name));
    return name;
  }

  /** Takes a snapshot, and returns its name. */
  String snapshot(TableName table) throws IOException {
    String name = freshName("snapshot");
    admin().snapshot(name, table);
    return name;
  }

  /** A path that does not exist yet, and that goes with the site. */
  Path newPath(String stem) {
    return directory.resolve(freshName(stem));
  }

  Path hbaseRoot() {
    return directory.resolve("hbase");
  }

  Path objectRoot() {
    return directory.resolve("objects");
  }

  Path confDirectory() {
    return directory.resolve("conf");
  }

  int zooKeeperPort() {
    return server.zooKeeperPort();
  }

  /** Starts the {@code cellguard} command on this site. */
  Program cellguard(String... arguments) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Program.checkout().resolve("build/dist/bin/cellguard").toString());
    command.add("--config=" + confDirectory());
    command.addAll(List.of(arguments));
    return Program.start(this, command);
  }

  /** Ends the cluster, and loses all that it stored. */
  @Override
  public void close() throws IOException {
    guarded.close();
    stock.close();
    server.close();
    deleteFiles();
  }

  private Path siteFile() {
    return confDirectory().resolve("hbase-site.xml");
  }

  private Map<String, String> clusterSettings() {
    return Map.of(
        "hbase.zookeeper.quorum", "127.0.0.1",
        "hbase.zookeeper.property.clientPort", Integer.toString(zooKeeperPort()),
        "hbase.rootdir", hbaseRoot().toUri().toString(),
        "hbase.fs.tmp.dir", directory.resolve("staging").toString(),
        "hadoop.tmp.dir", directory.resolve("hadoop").toString(),
        "mapreduce.jobtracker.staging.root.dir", directory.resolve("jobs").toString(),
        "mapreduce.client.completion.pollinterval", "50",
        "mapreduce.client.progressmonitor.pollinterval", "50");
  }

  private void deleteFiles() {
    FileUtil.fullyDelete(directory.toFile());
  }
}
