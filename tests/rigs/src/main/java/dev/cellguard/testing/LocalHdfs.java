package dev.cellguard.testing;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.hdfs.MiniDFSCluster;

/** A name node and its data nodes, inside this JVM. */
public final class LocalHdfs implements FileStore {
  private final int replicas;
  private final File directory;
  private final MiniDFSCluster cluster;
  private final String address;

  private LocalHdfs(int replicas) throws IOException {
    this.replicas = replicas;
    directory = Files.createTempDirectory("cellguard-hdfs-").toFile();
    Configuration conf = new Configuration();
    clientSettings().forEach(conf::set);
    cluster = new MiniDFSCluster.Builder(conf, directory).numDataNodes(replicas).build();
    address = "hdfs://" + ServerSettings.LOOPBACK + ":" + cluster.getNameNodePort();
  }

  /** Starts the servers and waits until they take files. */
  public static LocalHdfs start() throws IOException {
    return start(1);
  }

  /** The same with this many data nodes, each of which gets a copy of every block. */
  public static LocalHdfs start(int replicas) throws IOException {
    return new LocalHdfs(replicas);
  }

  /** Returns the file system as its superuser sees it. */
  public FileSystem files() throws IOException {
    return cluster.getFileSystem();
  }

  @Override
  public String uri(String name) {
    return address + "/" + name;
  }

  @Override
  public Map<String, String> clientSettings() {
    return Map.of("dfs.replication", Integer.toString(replicas));
  }

  @Override
  public void close() {
    cluster.shutdown();
    FileUtil.fullyDelete(directory);
  }
}
