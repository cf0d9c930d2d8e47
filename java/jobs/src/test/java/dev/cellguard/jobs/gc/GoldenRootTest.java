package dev.cellguard.jobs.gc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cellguard.internal.codec.WriteId;
import dev.cellguard.internal.config.Settings;
import dev.cellguard.internal.external.ObjectStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.security.User;
import org.junit.jupiter.api.Test;

/** Reads an external root that Cellguard 0.1.0 wrote. */
class GoldenRootTest {
  private static final Path VECTORS =
      Path.of(System.getProperty("cellguard.test.root"), "tests", "golden", "v1", "gc");

  @Test
  void theQuarantineKeepsEachObjectsTime() throws IOException {
    try (ObjectStore store = open()) {
      byte[] list =
          Files.readAllBytes(
              Path.of(store.root().home(store.owner()).toUri()).resolve("unreachable/2a"));
      assertThat(Quarantine.decode(store.owner(), list).entrySet())
          .map(
              entry ->
                  String.format(
                      "%016x%016x\t%d",
                      entry.getKey().high(), entry.getKey().low(), entry.getValue()))
          .containsExactlyInAnyOrderElementsOf(
              Files.readAllLines(VECTORS.resolve("quarantine.tsv")));
    }
  }

  @Test
  void anObjectAndItsClaimAreWhereTheyWere() throws IOException {
    WriteId id = WriteId.parse(Files.readString(VECTORS.resolve("claimed.txt")).strip());
    try (ObjectStore store = open()) {
      assertThat(Path.of(store.root().object(store.owner(), id).toUri())).hasContent("claimed");
      assertThat(Path.of(store.root().claim(store.owner(), id).toUri())).isEmptyFile();
    }
  }

  private static ObjectStore open() throws IOException {
    Configuration conf = new Configuration();
    conf.set("cellguard.external.root", "file:" + VECTORS.resolve("root"));
    return new ObjectStore(
        new Settings(conf), conf, User.getCurrent(), () -> "5f0c3a52-7d1e-4b69-9c84-2e6a1d0b7f13");
  }
}
