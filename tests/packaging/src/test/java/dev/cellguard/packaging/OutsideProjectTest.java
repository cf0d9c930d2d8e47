package dev.cellguard.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cellguard.testing.EmbeddedHBase;
import dev.cellguard.testing.ScratchTable;
import java.nio.file.Path;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows the README from a fresh clone, so it tests the last commit and not unsaved work. */
class OutsideProjectTest {
  @Test
  void anApplicationGetsTheLibraryFromAPublishedClone(@TempDir Path directory) throws Exception {
    Path root = Path.of(System.getProperty("cellguard.test.root"));
    String repository = "-Dmaven.repo.local=" + directory.resolve("repository");
    Programs.run(directory, "git", "clone", "--quiet", root.toUri().toString(), "clone");
    Programs.run(
        directory.resolve("clone"), "./dev", "--no-daemon", repository, "publishToMavenLocal");
    Programs.run(directory, "cp", "-R", "clone/tests/packaging/consumer", "application");
    // Nothing but the published files may be left for the application to use.
    Programs.run(directory, "rm", "-rf", "clone");

    try (Connection stock =
            ConnectionFactory.createConnection(EmbeddedHBase.shared().configuration());
        ScratchTable table = ScratchTable.create(stock)) {
      String output =
          Programs.run(
              directory.resolve("application"),
              System.getProperty("cellguard.test.gradle"),
              "--no-daemon",
              repository,
              "run",
              "--args=" + Programs.zooKeeperAddress() + " " + table.name());

      assertThat(output).contains("12582912 bytes, identical: true");
    }
  }
}
