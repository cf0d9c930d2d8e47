package dev.cellguard.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The one jar works with each supported client, and in several class loaders. */
class ClientMatrixTest {
  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource({
    "plain24, 2.4.18, false",
    "plain25, 2.5.12, false",
    "plain26, 2.6.4, false",
    "shaded26, 2.6.4, true"
  })
  void theJarWorksWithTheClient(String client, String version, boolean shaded) throws Exception {
    String output =
        Application.named(client)
            .run(
                directory,
                "dev.cellguard.probe.Probe",
                Programs.zooKeeperAddress(),
                "matrix_" + client);

    assertThat(output).contains("client " + version, "shaded: " + shaded, "all checks passed");
  }

  @Test
  void classLoadersUseTheJarAtOnce() throws Exception {
    Application application = Application.PORTABLE;
    String output =
        Application.onTable(
            table ->
                application.run(
                    directory,
                    "dev.cellguard.portable.ManyLoaders",
                    application.client(),
                    application.classes(),
                    Programs.zooKeeperAddress(),
                    table));

    assertThat(output)
        .contains("loader0 is identical", "loader1 is identical", "loader2 is identical");
  }
}
