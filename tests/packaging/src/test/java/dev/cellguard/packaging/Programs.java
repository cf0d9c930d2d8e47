package dev.cellguard.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cellguard.testing.EmbeddedHBase;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** Runs other programs to their end. */
final class Programs {
  static final Path CHECKOUT = Path.of(System.getProperty("cellguard.test.root"));

  private Programs() {}

  /** Returns what the program printed, and fails the test unless it succeeds. */
  static String run(Path directory, String... command) throws IOException, InterruptedException {
    Path log = Files.createTempFile("cellguard-", ".log");
    try {
      Process process =
          new ProcessBuilder(command)
              .directory(directory.toFile())
              .redirectErrorStream(true)
              .redirectOutput(log.toFile())
              .start();
      process.getOutputStream().close();
      if (!process.waitFor(10, TimeUnit.MINUTES)) {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly();
      }
      int status = process.waitFor();
      String output = new String(Files.readAllBytes(log), StandardCharsets.UTF_8);
      assertThat(status).as("%s printed:%n%s", command[0], output).isZero();
      return output;
    } finally {
      Files.delete(log);
    }
  }

  /** Returns the launcher of a major version of Java, which {@code ./dev} finds or installs. */
  static String java(String version) throws IOException, InterruptedException {
    return run(CHECKOUT, "./dev", "java", version).lines().reduce("", (earlier, last) -> last);
  }

  /** Returns where another process finds the tests' server. */
  static String zooKeeperAddress() {
    return "127.0.0.1:" + EmbeddedHBase.shared().zooKeeperPort();
  }
}
