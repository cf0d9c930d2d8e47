package dev.cellguard.testing;

import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.LocalHBaseCluster;
import org.apache.hadoop.hbase.zookeeper.MiniZooKeeperCluster;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.security.UserGroupInformation;

/** The process behind {@link EmbeddedHBase}: ZooKeeper, a master and region servers. */
final class StandaloneServer {
  /** Starts the line of standard output that announces ZooKeeper's port. */
  static final String READY = "ready on port ";

  /** The setting that names a ZooKeeper on loopback, for a server that is not to run its own. */
  static final String OUTSIDE_ZOOKEEPER_PORT = "test.outside.zookeeper.port";

  private StandaloneServer() {}

  /** The options of a server's JVM, wherever it runs. */
  static List<String> jvmOptions() {
    String heap = System.getProperty("cellguard.test.server.heap", "3g");
    List<String> options =
        new ArrayList<>(
            List.of(
                "-Xmx" + heap,
                "-XX:+UseParallelGC",
                "-XX:-UsePerfData",
                "-Dzookeeper.forceSync=no",
                "-Dlog4j2.configurationFile=classpath:dev/cellguard/testing/server-log4j2.xml",
                "-Dcellguard.test.server.log="
                    + System.getProperty("cellguard.test.server.log", "warn")));
    // A benchmark that keeps page faults out of its own timings wants them out of the server's too.
    for (String touch : ChildJvm.ownOptions("-XX:+AlwaysPreTouch")) {
      options.addAll(List.of("-Xms" + heap, touch));
    }
    return options;
  }

  /** Spells settings as {@link #main} takes them. */
  static List<String> arguments(Map<String, String> settings) {
    return settings.entrySet().stream().map(it -> it.getKey() + "=" + it.getValue()).toList();
  }

  /** Reads a server's output until it announces its port. */
  static OptionalInt portIn(Stream<String> output) {
    return output
        .filter(line -> line.startsWith(READY))
        .mapToInt(line -> Integer.parseInt(line.substring(READY.length())))
        .findFirst();
  }

  /** Takes the data directory, then settings as {@code key=value}. */
  public static void main(String[] arguments) {
    File directory = new File(arguments[0]);
    new Thread(() -> dieWithParent(directory), "parent-watch").start();
    try {
      Configuration conf = standalone(directory);
      for (int i = 1; i < arguments.length; i++) {
        String[] setting = arguments[i].split("=", 2);
        conf.set(setting[0], setting[1]);
      }
      UserGroupInformation.setConfiguration(conf);
      System.out.println(READY + start(conf, directory));
    } catch (Throwable e) {
      e.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
  }

  private static Configuration standalone(File directory) {
    Configuration conf = ServerSettings.forServer();
    conf.set("hbase.tmp.dir", directory.getPath());
    conf.set("hadoop.tmp.dir", new File(directory, "hadoop").getPath());
    conf.set("fs.file.impl", QuickLocalFileSystem.class.getName());
    conf.setBoolean("hbase.unsafe.stream.capability.enforce", false);
    // The default of 30 seconds is too short for a busy machine.
    conf.setInt("hbase.master.start.timeout.localHBaseCluster", 180_000);
    conf.setInt("hbase.master.wait.on.regionservers.mintostart", 1);
    conf.setInt("hbase.master.wait.on.regionservers.maxtostart", 1);
    return conf;
  }

  private static int start(Configuration conf, File directory)
      throws IOException, InterruptedException {
    int port = conf.getInt(OUTSIDE_ZOOKEEPER_PORT, 0);
    if (port == 0) {
      port = new MiniZooKeeperCluster(conf).startup(new File(directory, "zookeeper"));
    }
    conf.setInt(HConstants.ZOOKEEPER_CLIENT_PORT, port);
    int regionServers = conf.getInt("hbase.regionservers", 1);
    // Without this, a second server's metrics clash with the first's.
    DefaultMetricsSystem.setMiniClusterMode(regionServers > 1);
    new LocalHBaseCluster(conf, 1, regionServers).startup();
    return port;
  }

  /** Standard input ends when the parent closes it or dies, however abruptly. */
  private static void dieWithParent(File directory) {
    try {
      System.in.transferTo(OutputStream.nullOutputStream());
    } catch (IOException e) {
      System.err.println("Lost the parent process: " + e);
    }
    FileUtil.fullyDelete(directory);
    Runtime.getRuntime().halt(0);
  }
}
