package dev.cellguard.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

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
  void theJarWorksWithHBase3() throws Exception {
    String output =
        Application.onTable(
            table ->
                Application.named("hbase3")
                    .run(
                        directory,
                        "dev.cellguard.probe.Probe3",
                        Programs.zooKeeperAddress(),
                        table));
    assertThat(output).contains("client 3.0.0", "all checks passed");
  }

  @Test
  void anOlderClientIsRefusedWithTheVersionsThatWork() throws Exception {
    String output =
        Application.named("unsupported")
            .run(directory, "dev.cellguard.probe.Refusals", Programs.zooKeeperAddress());
    assertThat(output.lines().filter(line -> line.matches("(failed|connected): .*")))
        .hasSize(4)
        .allSatisfy(
            line -> assertThat(line).contains("RefusedException", "2.2.3", "2.4, 2.5, 2.6"));
  }

  /** A run shows only the calls that it makes, and a rare path may name what a client lacks. */
  @ParameterizedTest
  @ValueSource(strings = {"plain24", "plain25", "plain26", "shaded26", "hbase3"})
  void whatAClientLacksIsUsedOnlyBehindACheck(String client) throws Exception {
    Application application = Application.named(client);
    List<Path> jars =
        Stream.of(application.client().split(File.pathSeparator)).map(Path::of).toList();
    List<String> checked =
        Files.readAllLines(Path.of("checked-links.txt")).stream()
            .filter(line -> !line.isBlank() && !line.startsWith("#"))
            .map(line -> line.split(" +", 2))
            .filter(fields -> client.matches(fields[0]))
            .map(fields -> fields[1])
            .toList();

    assertThat(Linkage.check(application.jar(), jars))
        .filteredOn(
            link -> checked.stream().noneMatch(it -> Pattern.compile(it).matcher(link).find()))
        .isEmpty();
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
