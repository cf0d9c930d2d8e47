package dev.cellguard.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.hbase.HBaseCommonTestingUtility;
import org.apache.hadoop.hbase.HBaseTestingUtility;
import org.apache.hadoop.hbase.MiniHBaseCluster;
import org.apache.hadoop.hbase.StartMiniClusterOption;
import org.apache.hadoop.util.ShutdownHookManager;

/**
 * HBase on HDFS with several region servers, on loopback. It runs inside this JVM, so a test can
 * stop, kill and start its servers through {@link #hbase()}. Prefer {@link EmbeddedHBase}, which
 * starts sooner, wherever one server will do.
 */
public final class MiniCluster implements AutoCloseable {
  private final HBaseTestingUtility utility;
  private final Path directory;

  private MiniCluster(HBaseTestingUtility utility, Path directory) {
    this.utility = utility;
    this.directory = directory;
  }

  /** Starts a cluster and waits until it takes requests. */
  public static MiniCluster start(int regionServers) throws IOException {
    return start(regionServers, Map.of());
  }

  /** Starts a cluster with extra settings, which {@link #configuration()} does not reveal. */
  public static synchronized MiniCluster start(
      int regionServers, Map<String, String> serverSettings) throws IOException {
    Path directory = Files.createTempDirectory("cellguard-cluster-");
    // The utility takes its directory from this property alone, which is why start is synchronized.
    System.setProperty(HBaseCommonTestingUtility.BASE_TEST_DIRECTORY_KEY, directory.toString());
    Configuration conf = ServerSettings.forServer();
    conf.setInt("dfs.replication", 1);
    serverSettings.forEach(conf::set);
    restoreFileSystemHook();
    String temporary = System.getProperty("java.io.tmpdir");
    MiniCluster cluster = new MiniCluster(new HBaseTestingUtility(conf), directory);
    try {
      cluster.utility.startMiniCluster(
          StartMiniClusterOption.builder().numRegionServers(regionServers).numDataNodes(1).build());
    } catch (Exception e) {
      IOException failure = new IOException("The mini cluster did not start", e);
      try {
        cluster.close();
      } catch (IOException alsoFailed) {
        failure.addSuppressed(alsoFailed);
      }
      throw failure;
    } finally {
      // The utility points it into the cluster's directory, which later tests would find gone.
      System.setProperty("java.io.tmpdir", temporary);
    }
    return cluster;
  }

  /** HBase will not start without this hook, which any earlier HDFS removed when it stopped. */
  private static void restoreFileSystemHook() throws IOException {
    try {
      Object cache = FieldUtils.readStaticField(FileSystem.class, "CACHE", true);
      Runnable hook = (Runnable) FieldUtils.readField(cache, "clientFinalizer", true);
      ShutdownHookManager.get().addShutdownHook(hook, FileSystem.SHUTDOWN_HOOK_PRIORITY);
    } catch (IllegalAccessException e) {
      throw new IOException("Cannot reach Hadoop's file system cache", e);
    }
  }

  /** Returns a fresh stock client configuration that points at this cluster. */
  public Configuration configuration() {
    return ServerSettings.forClient(utility.getZkCluster().getClientPort());
  }

  /** Returns the running master and region servers. */
  public MiniHBaseCluster hbase() {
    return utility.getMiniHBaseCluster();
  }

  /** Returns HBase's own helper, which also leads to the file system. */
  public HBaseTestingUtility utility() {
    return utility;
  }

  @Override
  public void close() throws IOException {
    try {
      utility.shutdownMiniCluster();
    } finally {
      FileUtil.fullyDelete(directory.toFile());
    }
  }
}
