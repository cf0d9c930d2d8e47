package dev.cellguard.cli;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** Runs {@code build/dist/bin/cellguard} from a shell script, as a user would. */
final class Launcher {
  /** How a script ended. */
  record Outcome(int status, String out, String err) {}

  private Launcher() {}

  /** Runs the script in the directory, whose {@code conf} holds the default configuration. */
  static Outcome run(Path directory, String script) throws IOException, InterruptedException {
    // A file carries the script's bytes unchanged, whatever this JVM's locale.
    Path file = Files.writeString(directory.resolve("script"), script);
    Path out = directory.resolve("stdout");
    Path err = directory.resolve("stderr");
    ProcessBuilder builder =
        new ProcessBuilder("bash", "-e", "-o", "pipefail", file.toString())
            .directory(directory.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile());
    Path bin = Path.of(System.getProperty("cellguard.test.root"), "build", "dist", "bin");
    builder.environment().put("PATH", bin + ":" + System.getenv("PATH"));
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    builder.environment().put("HBASE_CONF_DIR", directory.resolve("conf").toString());
    builder.environment().put("JAVA_OPTS", "-XX:TieredStopAtLevel=1");
    builder.environment().put("LC_ALL", "C.UTF-8");
    Process process = builder.start();
    process.getOutputStream().close();
    if (!process.waitFor(2, TimeUnit.MINUTES)) {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      throw new AssertionError("Still running after two minutes: " + script);
    }
    return new Outcome(process.exitValue(), text(out), text(err));
  }

  private static String text(Path file) throws IOException {
    return new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
  }
}
