package dev.cellguard.conformance;

import dev.cellguard.internal.compat.ClientVersion;
import dev.cellguard.testing.ChildJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.fs.FileUtil;

/** Runs each test class in each mode, in a JVM of its own as HBase's tests expect. */
public final class Conformance {
  private static final List<String> TEST_CLASSES =
      List.of(
          "TestAsyncTable",
          "TestCheckAndMutate",
          "TestFromClientSide",
          "TestFromClientSide4",
          "TestScannersFromClientSide");

  private static final List<String> HBASE_3_CLASSES =
      List.of("TestAsyncTable", "TestCheckAndMutate", "TestFromClientSide4");

  private Conformance() {}

  /**
   * Takes modes and simple class names; leaving out either kind means all of that kind. A class may
   * be followed by a dot and a pattern for its methods.
   */
  public static void main(String[] arguments) throws IOException, InterruptedException {
    List<Mode> modes = new ArrayList<>();
    List<String> testClasses = new ArrayList<>();
    for (String argument : arguments) {
      Arrays.stream(Mode.values())
          .filter(mode -> mode.name().equalsIgnoreCase(argument))
          .findAny()
          .ifPresentOrElse(modes::add, () -> testClasses.add(argument));
    }
    if (!ClientVersion.IS_HBASE_2) {
      // Its servers never read the hooks, so the modes do not differ.
      modes.clear();
      modes.add(Mode.EVERYWHERE);
      if (testClasses.isEmpty()) {
        testClasses.addAll(HBASE_3_CLASSES);
      }
    }
    boolean conforms = true;
    for (Mode mode : modes.isEmpty() ? List.of(Mode.values()) : modes) {
      for (String testClass : testClasses.isEmpty() ? TEST_CLASSES : testClasses) {
        conforms &= run(mode, testClass);
      }
    }
    System.exit(conforms ? 0 : 1);
  }

  private static boolean run(Mode mode, String testClass) throws IOException, InterruptedException {
    Path log =
        Files.createDirectories(Path.of("build", "logs"))
            .resolve(testClass.split("\\.", 2)[0] + "-" + mode);
    Path data = Files.createTempDirectory("cellguard-conformance-");
    List<String> options =
        List.of(
            "-Xmx2g",
            "-XX:+UseParallelGC",
            "-XX:TieredStopAtLevel=1",
            "-enableassertions",
            "-Dconformance.blocking.connection="
                + (ClientVersion.IS_HBASE_2
                    ? "dev.cellguard.GuardedConnection"
                    : "org.apache.hadoop.hbase.client.ConnectionOverAsyncConnection"),
            "-Dtest.build.data.basedirectory=" + data,
            "-Dcellguard.test.log=warn");
    try {
      Process child =
          ChildJvm.of(options, ClassRun.class, mode.name(), testClass)
              .redirectOutput(ProcessBuilder.Redirect.INHERIT)
              .redirectError(log.toFile())
              .start();
      if (child.waitFor() != 0) {
        System.out.println("  Stack traces and the servers' log: " + log.toAbsolutePath());
        return false;
      }
      return true;
    } finally {
      FileUtil.fullyDelete(data.toFile());
    }
  }
}
