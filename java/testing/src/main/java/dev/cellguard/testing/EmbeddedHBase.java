package dev.cellguard.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileUtil;
import org.jspecify.annotations.Nullable;

/**
 * An unmodified standalone HBase with default limits, on loopback. It runs in a child JVM, so it
 * shares no heap with its client, and it ends and deletes its data when this JVM does.
 *
 * <p>The system property {@code cellguard.test.server.heap} sets its heap (default {@code 3g}), and
 * {@code cellguard.test.server.log} the level of {@link #logFile()} (default {@code warn}). With
 * {@code cellguard.test.container=true} it runs as an {@link HBaseContainer}.
 */
public final class EmbeddedHBase implements AutoCloseable {
  private static @Nullable EmbeddedHBase shared;

  private final Path directory;
  private final RunningServer server;
  private final Thread stopAtExit = new Thread(this::stop, "embedded-hbase-stop");

  private EmbeddedHBase(Map<String, String> serverSettings) throws IOException {
    directory = Files.createTempDirectory("cellguard-hbase-");
    try {
      server =
          Boolean.getBoolean("cellguard.test.container")
              ? RunningServer.InContainer.start(serverSettings, logFile())
              : RunningServer.inChildJvm(serverSettings, directory, logFile());
    } catch (IOException | RuntimeException e) {
      FileUtil.fullyDelete(directory.toFile());
      throw e;
    }
    Runtime.getRuntime().addShutdownHook(stopAtExit);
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
    return ServerSettings.forClient(zooKeeperPort());
  }

  /** Returns the port on 127.0.0.1 at which a client in another process finds this server. */
  public int zooKeeperPort() {
    return server.zooKeeperPort();
  }

  /**
   * Returns the server's {@code hbase.rootdir}. That of a container cannot be reached from here.
   */
  public Path rootDirectory() {
    return directory.resolve("hbase");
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

  private void stop() {
    server.stopper().run();
    FileUtil.fullyDelete(directory.toFile());
  }
}
