package dev.cellguard.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the program in {@code probe} with the one jar and each supported client. */
class ClientMatrixTest {
  @ParameterizedTest
  @CsvSource({
    "plain24, 2.4.18, false",
    "plain25, 2.5.12, false",
    "plain26, 2.6.4, false",
    "shaded26, 2.6.4, true"
  })
  void theJarWorksWithTheClient(
      String client, String version, boolean shaded, @TempDir Path directory) throws Exception {
    String output =
        Programs.run(
            directory,
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-Xmx1g",
            "-XX:TieredStopAtLevel=1",
            "-cp",
            System.getProperty("cellguard.test.probe." + client),
            "dev.cellguard.probe.Probe",
            Programs.zooKeeperAddress(),
            "matrix_" + client);

    assertThat(output).contains("client " + version, "shaded: " + shaded, "all checks passed");
  }
}
