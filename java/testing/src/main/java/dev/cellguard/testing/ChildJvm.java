package dev.cellguard.testing;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * Prepares another JVM with this one's class path, compilers and agents, and the options HBase
 * needs.
 */
public final class ChildJvm {
  private ChildJvm() {}

  /** Returns a process, not yet started, that runs {@code main} with the given arguments. */
  public static ProcessBuilder of(List<String> jvmOptions, Class<?> main, String... arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(hbaseOptions());
    command.addAll(compilerOptions());
    command.addAll(ownOptions("-javaagent:"));
    command.addAll(jvmOptions);
    command.add(main.getName());
    command.addAll(List.of(arguments));
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    return builder;
  }

  static List<String> compilerOptions() {
    return ownOptions("-XX:TieredStopAtLevel=");
  }

  static List<String> ownOptions(String prefix) {
    return ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
        .filter(option -> option.startsWith(prefix))
        .toList();
  }

  private static List<String> hbaseOptions() {
    try (InputStream in =
        Objects.requireNonNull(ChildJvm.class.getResourceAsStream("jvm.options"))) {
      String text = new String(in.readAllBytes(), StandardCharsets.UTF_8);
      return text.lines().filter(line -> line.startsWith("-")).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
