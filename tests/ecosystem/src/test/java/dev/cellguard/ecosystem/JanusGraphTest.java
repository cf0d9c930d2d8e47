package dev.cellguard.ecosystem;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("clients")
class JanusGraphTest {
  @Test
  void largePropertiesComeBackWithNoWordOfFailure() throws Exception {
    Site site = Site.shared();
    Path in = Sample.writeFiles(site.newPath("in"));
    Path out = Files.createDirectories(site.newPath("out"));

    String log =
        Program.java(site, "janus", "dev.cellguard.programs.Graph", site.zooKeeperPort(), in, out)
            .succeeds();

    Sample.assertFiles(out);
    assertThat(log).doesNotContain("exceeds limit", "cell limit");
  }
}
