package dev.cellguard.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cellguard.testing.EmbeddedHBase;
import dev.cellguard.testing.ScratchTable;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;

/** Programs that the build compiled against one HBase client, with the JVM and jar to run on. */
record Application(String name, String java, Path jar, List<String> options) {
  /** The Java 8 programs in {@code portable}. */
  static final Application PORTABLE = named("portable");

  static Application named(String name) {
    return new Application(
        name,
        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        Path.of(System.getProperty("cellguard.test.jar")),
        List.of());
  }

  Application on(String otherJava) {
    return new Application(name, otherJava, jar, options);
  }

  Application withJar(Path otherJar) {
    return new Application(name, java, otherJar, options);
  }

  Application with(String... jvmOptions) {
    return new Application(name, java, jar, List.of(jvmOptions));
  }

  String classes() {
    return System.getProperty("cellguard.test.classes." + name) + File.pathSeparator + jar;
  }

  String client() {
    return System.getProperty("cellguard.test.client." + name);
  }

  List<String> command(String main, String... arguments) {
    List<String> command =
        new ArrayList<>(
            List.of(java, "-Xmx1g", "-Xcheck:jni", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"));
    command.addAll(options);
    command.addAll(List.of("-cp", classes() + File.pathSeparator + client(), main));
    command.addAll(List.of(arguments));
    return command;
  }

  /** Returns what a program printed. The JVM only warns of JNI misuse, so this looks for that. */
  String run(Path directory, String main, String... arguments) throws Exception {
    String output = Programs.run(directory, command(main, arguments).toArray(String[]::new));
    // The first frame is the one at fault, and JDK 8 has some of its own.
    assertThat(output).doesNotContainPattern("JNI.*\\R\\s+at dev\\.cellguard|Calling other JNI");
    return output;
  }

  /** Returns the command that loads the native library and prints the outcome. */
  List<String> loadCommand() {
    return command("dev.cellguard.portable.Load", "dev.cellguard");
  }

  String load(Path directory) throws Exception {
    return Programs.run(directory, loadCommand().toArray(String[]::new)).strip();
  }

  /** Stores and reads large values, and returns the line that names the JVM which did. */
  String roundTrip(Path directory) throws Exception {
    String output =
        onTable(
            table ->
                run(
                    directory,
                    "dev.cellguard.portable.RoundTrip",
                    Programs.zooKeeperAddress(),
                    table,
                    "row",
                    directory.toString()));
    assertThat(output).contains("row is identical");
    return output.lines().filter(line -> line.startsWith("row is")).findFirst().orElseThrow();
  }

  interface TableUse {
    String on(String table) throws Exception;
  }

  static String onTable(TableUse use) throws Exception {
    try (Connection stock =
            ConnectionFactory.createConnection(EmbeddedHBase.shared().configuration());
        ScratchTable table = ScratchTable.create(stock)) {
      return use.on(table.name().toString());
    }
  }
}
