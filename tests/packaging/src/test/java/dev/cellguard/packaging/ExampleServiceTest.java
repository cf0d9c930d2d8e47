package dev.cellguard.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Builds a copy of the example outside the checkout, from nothing but the published files. */
class ExampleServiceTest {
  @Test
  void theServicePassesItsOwnTestOnThePublishedFixtures(@TempDir Path directory) throws Exception {
    Path example = Programs.CHECKOUT.resolve("examples/service");
    for (String name : new String[] {"build.gradle", "settings.gradle", "src"}) {
      Programs.run(directory, "cp", "-R", example.resolve(name).toString(), ".");
    }

    String output =
        Programs.run(
            directory,
            "env",
            "JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1",
            System.getProperty("cellguard.test.gradle"),
            "--no-daemon",
            "-Dmaven.repo.local=" + Programs.CHECKOUT.resolve("build/repository"),
            "test");

    assertThat(output).contains("filesOfAnySizeComeBack() PASSED");
  }
}
