package dev.cellguard.spark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Does what {@code bin/spark-submit} does, with a cluster of executor JVMs on loopback. */
final class SparkSubmit {
  static final String JAR = System.getProperty("cellguard.test.spark.jar");
  static final String TEST_JAR = System.getProperty("cellguard.test.spark.tests");

  private static final Path JARS = Path.of(System.getProperty("cellguard.test.spark.home"), "jars");
  private static final String QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

  record Outcome(int status, String out, String err) {}

  private SparkSubmit() {}

  static Outcome run(Path home, int executors, List<String> arguments)
      throws IOException, InterruptedException {
    Files.createSymbolicLink(home.resolve("jars"), JARS);
    List<String> command = new ArrayList<>(List.of("bash", "-o", "pipefail", "-c"));
    // Spark's launcher prints the driver's command line, after a line of its own.
    command.add(
        """
        mapfile -d '' line < <("$JAVA_HOME/bin/java" -cp 'jars/*' org.apache.spark.launcher.Main \
          org.apache.spark.deploy.SparkSubmit "$@" | tail -n +2)
        exec "${line[@]}"
        """);
    command.addAll(List.of("spark-submit", "--master", "local-cluster[" + executors + ",1,1024]"));
    for (String setting :
        List.of(
            "spark.ui.enabled=false",
            "spark.master.rest.enabled=false",
            "spark.local.dir=" + home,
            "spark.scheduler.minRegisteredResourcesRatio=1",
            "spark.scheduler.maxRegisteredResourcesWaitingTime=5min",
            "spark.cores.max=" + executors,
            "spark.driver.extraJavaOptions=" + QUICK_JVM,
            "spark.executor.extraJavaOptions=" + QUICK_JVM)) {
      command.addAll(List.of("--conf", setting));
    }
    command.addAll(arguments);
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(home.toFile())
            .redirectOutput(home.resolve("out").toFile())
            .redirectError(home.resolve("err").toFile());
    builder.environment().keySet().removeIf(name -> name.matches("(SPARK|HADOOP|HBASE|YARN)_.*"));
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    builder.environment().put("SPARK_HOME", home.toString());
    builder.environment().put("SPARK_SCALA_VERSION", scalaVersion());
    builder.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
    builder.environment().put("SPARK_LOCAL_HOSTNAME", "localhost");
    Process process = builder.start();
    if (!process.waitFor(6, TimeUnit.MINUTES)) {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly().waitFor();
    }
    return new Outcome(
        process.exitValue(),
        Files.readString(home.resolve("out")),
        Files.readString(home.resolve("err")));
  }

  private static String scalaVersion() throws IOException {
    try (Stream<Path> jars = Files.list(JARS)) {
      return jars.anyMatch(jar -> jar.toString().contains("spark-core_2.12")) ? "2.12" : "2.13";
    }
  }
}
