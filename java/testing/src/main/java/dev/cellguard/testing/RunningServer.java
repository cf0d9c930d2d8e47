package dev.cellguard.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;

/** A {@link StandaloneServer} that takes requests, and the way to end it. */
record RunningServer(int zooKeeperPort, Runnable stopper) {
  /** HBase gives up by itself on a master that does not come up, so the wait is bounded. */
  static RunningServer inChildJvm(Map<String, String> settings, Path directory, Path log)
      throws IOException {
    List<String> options = new ArrayList<>(StandaloneServer.jvmOptions());
    options.add("-Djava.io.tmpdir=" + directory);
    String kerberos = System.getProperty("java.security.krb5.conf");
    if (kerberos != null) {
      options.add("-Djava.security.krb5.conf=" + kerberos);
    }
    List<String> arguments = new ArrayList<>(List.of(directory.toString()));
    arguments.addAll(StandaloneServer.arguments(settings));
    Process process =
        ChildJvm.of(options, StandaloneServer.class, arguments.toArray(String[]::new))
            .redirectError(log.toFile())
            .start();
    Runnable stopper = () -> process.destroyForcibly().onExit().join();
    OptionalInt port = StandaloneServer.portIn(process.inputReader(UTF_8).lines());
    if (port.isEmpty()) {
      stopper.run();
      throw new IOException("The embedded HBase did not start. Its log:\n" + Files.readString(log));
    }
    return new RunningServer(port.getAsInt(), stopper);
  }

  /** A class of its own, so that only those who ask for a container need Testcontainers. */
  static final class InContainer {
    private InContainer() {}

    static RunningServer start(Map<String, String> settings, Path log) {
      HBaseContainer container = new HBaseContainer(settings);
      container.withLogConsumer(frame -> append(log, frame.getUtf8String()));
      container.start();
      return new RunningServer(container.zooKeeperPort(), container::stop);
    }

    private static void append(Path log, String text) {
      try {
        Files.writeString(log, text, CREATE, APPEND);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
