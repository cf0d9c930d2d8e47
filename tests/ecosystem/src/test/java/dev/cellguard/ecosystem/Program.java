package dev.cellguard.ecosystem;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A process of someone else's program. Closing ends it. */
final class Program implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(5);
  private static final int SHOWN_CHARACTERS = 12_000;

  private final Process process;
  private final Path output;

  private Program(Process process, Path output) {
    this.process = process;
    this.output = output;
  }

  static Path checkout() {
    return Path.of(System.getProperty("cellguard.test.root"));
  }

  static Program start(Site site, List<String> command) throws IOException {
    Path directory = Files.createDirectories(site.newPath("program"));
    Path output = directory.resolve("output");
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile());
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    builder.environment().put("JAVA_OPTS", "-XX:TieredStopAtLevel=1");
    builder.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
    Process process = builder.start();
    process.getOutputStream().close();
    return new Program(process, output);
  }

  /** Starts a main class on a program's own jars, our two, and the site's hbase-site.xml. */
  static Program java(Site site, String name, String main, Object... arguments) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    Files.readAllLines(checkout().resolve("gradle/jvm.options")).stream()
        .filter(line -> line.startsWith("-"))
        .forEach(command::add);
    command.add("--add-opens=java.base/java.lang.invoke=ALL-UNNAMED");
    command.add("-Xmx2g");
    command.add("-XX:TieredStopAtLevel=1");
    command.add("-Djava.io.tmpdir=" + Files.createDirectories(site.newPath("tmp")));
    command.add("-Dlog4j.configuration=" + file("log4j.properties").toUri());
    command.add("-cp");
    command.add(
        site.confDirectory()
            + File.pathSeparator
            + System.getProperty("cellguard.test.program." + name));
    command.add(main);
    Arrays.stream(arguments).map(String::valueOf).forEach(command::add);
    return start(site, command);
  }

  /** A file in the directory of the programs' jobs. */
  static Path file(String name) {
    return checkout().resolve("tests/ecosystem/programs").resolve(name);
  }

  /** Waits until the program takes connections on a port of loopback. */
  void awaitPort(int port) throws IOException, InterruptedException {
    Instant deadline = Instant.now().plus(PATIENCE);
    while (Instant.now().isBefore(deadline) && !process.waitFor(200, TimeUnit.MILLISECONDS)) {
      try {
        new Socket(InetAddress.getLoopbackAddress(), port).close();
        return;
      } catch (ConnectException notYet) {
        continue;
      }
    }
    throw new AssertionError("The program never listened:\n" + excerpt());
  }

  /** Waits for the program to end well, and returns what it printed. */
  String succeeds() throws IOException, InterruptedException {
    assertThat(status()).as("exit status, after:%n%s", excerpt()).isZero();
    return output();
  }

  /** Waits for the program to end badly, and returns what it printed. */
  String fails() throws IOException, InterruptedException {
    assertThat(status()).as("exit status, after:%n%s", excerpt()).isNotZero();
    return output();
  }

  @Override
  public void close() {
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.destroyForcibly().onExit().join();
  }

  private int status() throws IOException, InterruptedException {
    if (!process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
      close();
      throw new AssertionError("The program did not end:\n" + excerpt());
    }
    return process.exitValue();
  }

  private String output() throws IOException {
    return new String(Files.readAllBytes(output), UTF_8);
  }

  private String excerpt() throws IOException {
    String all = output();
    return all.substring(Math.max(0, all.length() - SHOWN_CHARACTERS));
  }
}
