package dev.cellguard.testing;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileUtil;
import org.jspecify.annotations.Nullable;

/**
 * An unmodified standalone HBase with default limits, on loopback. It runs in a child JVM, so it
 * shares no heap with its client, and it ends and deletes its data when this JVM does.
 *
 * <p>The system property {@code cellguard.test.server.heap} sets its heap (default {@code 3g}), and
 * {@code cellguard.test.server.log} the level of {@link #logFile()} (default {@code warn}).
 */
public final class EmbeddedHBase implements AutoCloseable {
  private static @Nullable EmbeddedHBase shared;

  private final Path directory;
  private final Process process;
  private final Thread stopAtExit = new Thread(this::stop, "embedded-hbase-stop");
  private final int zooKeeperPort;

  private EmbeddedHBase(Map<String, String> serverSettings) throws IOException {
    directory = Files.createTempDirectory("cellguard-hbase-");
    List<String> arguments = new ArrayList<>(List.of(directory.toString()));
    serverSettings.forEach((key, value) -> arguments.add(key + "=" + value));
    process =
        ChildJvm.of(jvmOptions(), StandaloneServer.class, arguments.toArray(String[]::new))
            .redirectError(logFile().toFile())
            .start();
    Runtime.getRuntime().addShutdownHook(stopAtExit);
    zooKeeperPort = awaitPort();
  }

  /** Starts a server and waits until it takes requests. */
  public static EmbeddedHBase start() throws IOException {
    return start(Map.of());
  }

  /** Starts a server with extra settings, which {@link #configuration()} does not reveal. */
  public static EmbeddedHBase start(Map<String, String> serverSettings) throws IOException {
    return new EmbeddedHBase(serverSettings);
  }

  /** Returns this JVM's common server, starting it on first use. Do not close it. */
  public static synchronized EmbeddedHBase shared() {
    if (shared == null) {
      try {
        shared = start();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return shared;
  }

  /** Returns a fresh stock client configuration that points at this server. */
  public Configuration configuration() {
    return ServerSettings.forClient(zooKeeperPort);
  }

  /** Returns the port on 127.0.0.1 at which a client in another process finds this server. */
  public int zooKeeperPort() {
    return zooKeeperPort;
  }

  /** Returns the server's log, which lasts until the server is closed. */
  public Path logFile() {
    return directory.resolve("server.log");
  }

  @Override
  public void close() {
    stop();
    Runtime.getRuntime().removeShutdownHook(stopAtExit);
  }

  private List<String> jvmOptions() {
    return List.of(
        "-Xmx" + System.getProperty("cellguard.test.server.heap", "3g"),
        "-XX:+UseParallelGC",
        "-XX:-UsePerfData",
        "-Djava.io.tmpdir=" + directory,
        "-Dzookeeper.forceSync=no",
        "-Dcellguard.test.log=" + System.getProperty("cellguard.test.server.log", "warn"));
  }

  /** HBase gives up by itself on a master that does not come up, so this wait is bounded. */
  private int awaitPort() throws IOException {
    BufferedReader output = process.inputReader(StandardCharsets.UTF_8);
    for (String line = output.readLine(); line != null; line = output.readLine()) {
      if (line.startsWith(StandaloneServer.READY)) {
        return Integer.parseInt(line.substring(StandaloneServer.READY.length()));
      }
    }
    String log = Files.readString(logFile());
    close();
    throw new IOException("The embedded HBase did not start. Its log:\n" + log);
  }

  private void stop() {
    process.destroyForcibly().onExit().join();
    FileUtil.fullyDelete(directory.toFile());
  }
}
