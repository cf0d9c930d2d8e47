package dev.cellguard.testing;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.conf.Configuration;
import org.testcontainers.containers.ContainerLaunchException;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.wait.strategy.AbstractWaitStrategy;
import org.testcontainers.images.builder.ImageFromDockerfile;

/**
 * The server of {@link EmbeddedHBase} in a container. Add {@code org.testcontainers:testcontainers}
 * to use it.
 *
 * <pre>{@code
 * try (HBaseContainer hbase = new HBaseContainer()) {
 *   hbase.start();
 *   Connection connection = Cellguard.connect(hbase.configuration());
 * }
 * }</pre>
 *
 * <p>The image is built once in each JVM, from its class path, so a test's own filters and
 * coprocessors are there. The system property {@code cellguard.test.container.base} names the base
 * image. The container shares the host's network and listens on loopback, because HBase tells
 * clients its own ports, which therefore cannot be mapped.
 */
public final class HBaseContainer extends GenericContainer<HBaseContainer> {
  private static final ImageFromDockerfile IMAGE = describeImage();

  /** Prepares a server with default limits. */
  public HBaseContainer() {
    this(Map.of());
  }

  /** Prepares a server with extra settings, which {@link #configuration()} does not reveal. */
  public HBaseContainer(Map<String, String> serverSettings) {
    super(IMAGE);
    withNetworkMode("host");
    withCreateContainerCmdModifier(command -> command.withStdinOpen(true));
    List<String> options = new ArrayList<>(StandaloneServer.jvmOptions());
    options.addAll(ChildJvm.compilerOptions());
    withEnv("JDK_JAVA_OPTIONS", String.join(" ", options));
    // Whoever runs HBase is its superuser, and the tests expect to be.
    withEnv("HADOOP_USER_NAME", System.getProperty("user.name"));
    withCommand(StandaloneServer.arguments(serverSettings).toArray(String[]::new));
    waitingFor(new UntilReady());
    withStartupTimeout(Duration.ofMinutes(4));
  }

  /** Returns a fresh stock client configuration that points at the started server. */
  public Configuration configuration() {
    return ServerSettings.forClient(zooKeeperPort());
  }

  /** Returns the port on 127.0.0.1 at which a client finds the started server. */
  public int zooKeeperPort() {
    return StandaloneServer.portIn(getLogs().lines())
        .orElseThrow(() -> new IllegalStateException("The container has not started"));
  }

  private static ImageFromDockerfile describeImage() {
    ImageFromDockerfile image = new ImageFromDockerfile();
    for (String name : List.of("Dockerfile", "jvm.options")) {
      image.withFileFromClasspath(name, "dev/cellguard/testing/" + name);
    }
    List<String> copies = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      Path source = Path.of(entry);
      if (!entry.isEmpty() && Files.exists(source)) {
        String copy = "lib/" + copies.size() + (Files.isDirectory(source) ? "" : ".jar");
        image.withFileFromPath(copy, source);
        copies.add(copy);
      }
    }
    image.withFileFromString("classpath.options", "-cp " + String.join(":", copies));
    String base = System.getProperty("cellguard.test.container.base");
    return base == null ? image : image.withBuildArg("BASE", base);
  }

  /** The stock wait for a log line would sit out its whole timeout on a server that has died. */
  private static final class UntilReady extends AbstractWaitStrategy {
    @Override
    protected void waitUntilReady() {
      Instant deadline = Instant.now().plus(startupTimeout);
      while (StandaloneServer.portIn(waitStrategyTarget.getLogs().lines()).isEmpty()) {
        if (!waitStrategyTarget.isRunning() || Instant.now().isAfter(deadline)) {
          throw new ContainerLaunchException(
              "HBase did not start. Its log:\n" + waitStrategyTarget.getLogs());
        }
        LockSupport.parkNanos(Duration.ofMillis(200).toNanos());
      }
    }
  }
}
