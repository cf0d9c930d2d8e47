package dev.cellguard.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hbase.zookeeper.MiniZooKeeperCluster;
import org.apache.hadoop.hbase.zookeeper.ZKUtil;
import org.apache.hadoop.hbase.zookeeper.ZKWatcher;
import org.apache.zookeeper.KeeperException;

/**
 * A standalone HBase that can replicate, and can be killed and started again on its data. ZooKeeper
 * runs in this JVM and so outlives a crash, as it would on machines of its own.
 */
public final class CrashableHBase implements AutoCloseable {
  /** A value for {@code fs.file.impl} that makes small files cheap, on servers and clients. */
  public static final String LOCAL_FILE_SYSTEM = UnbufferedFiles.class.getName();

  private final Path directory = Files.createTempDirectory("cellguard-hbase-");
  private final MiniZooKeeperCluster zooKeeper =
      new MiniZooKeeperCluster(ServerSettings.forServer());
  private final Map<String, String> settings;
  private final int port;
  private final ZKWatcher nodes;
  private Process server;

  /** Starts a server with extra settings, and waits until it takes requests. */
  public CrashableHBase(Map<String, String> serverSettings)
      throws IOException, InterruptedException {
    port = zooKeeper.startup(directory.resolve("zookeeper").toFile());
    nodes = new ZKWatcher(configuration(), "crashable-hbase", null);
    settings = new HashMap<>(serverSettings);
    settings.put(StandaloneServer.OUTSIDE_ZOOKEEPER_PORT, String.valueOf(port));
    settings.put("fs.file.impl", LOCAL_FILE_SYSTEM);
    server = launch();
  }

  /** Returns a fresh stock client configuration that points at this server. */
  public Configuration configuration() {
    return ServerSettings.forClient(port);
  }

  /** Returns the address by which another cluster names this one as its peer. */
  public String clusterKey() {
    return ServerSettings.LOOPBACK + ":" + port + ":/hbase";
  }

  /** Sends the server SIGKILL, starts another, and waits until that takes requests. */
  public void crashAndRestart() throws IOException, KeeperException {
    server.destroyForcibly().onExit().join();
    // HBase's own start script does this too, so that nobody waits for the session to expire.
    ZKUtil.deleteNodeFailSilent(nodes, "/hbase/master");
    ZKUtil.deleteChildrenRecursively(nodes, "/hbase/rs");
    server = launch();
  }

  /** Returns whether the logs of a crashed server are still being sent to a peer. */
  public boolean replaysOldLogs() throws KeeperException {
    String queues = "/hbase/replication/rs";
    List<String> live = ZKUtil.listChildrenNoWatch(nodes, "/hbase/rs");
    for (String owner : ZKUtil.listChildrenNoWatch(nodes, queues)) {
      List<String> own = ZKUtil.listChildrenNoWatch(nodes, queues + "/" + owner);
      // A queue that was taken over has its first owner's name after the peer's id.
      if (own != null && own.stream().anyMatch(it -> it.contains("-") || !live.contains(owner))) {
        return true;
      }
    }
    return false;
  }

  @Override
  public void close() throws IOException {
    server.destroyForcibly().onExit().join();
    nodes.close();
    zooKeeper.shutdown();
    FileUtil.fullyDelete(directory.toFile());
  }

  private Process launch() throws IOException {
    Path log = directory.resolve("server.log");
    List<String> arguments = new ArrayList<>(List.of(directory.toString()));
    arguments.addAll(StandaloneServer.arguments(settings));
    Process process =
        ChildJvm.of(
                StandaloneServer.jvmOptions(),
                StandaloneServer.class,
                arguments.toArray(String[]::new))
            .redirectError(ProcessBuilder.Redirect.appendTo(log.toFile()))
            .start();
    if (StandaloneServer.portIn(process.inputReader(UTF_8).lines()).isEmpty()) {
      process.destroyForcibly();
      throw new IOException("HBase did not start. Its log:\n" + Files.readString(log));
    }
    return process;
  }

  /** With checksums, a local file holds back the end of a log, which a crash would then lose. */
  static final class UnbufferedFiles extends RawLocalFileSystem {
    @Override
    public void setPermission(org.apache.hadoop.fs.Path path, FsPermission permission) {
      // Hadoop would fork chmod for every file.
    }
  }
}
