package dev.cellguard.ecosystem;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.hbase.TableName;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One Spark job runs every query, and leaves each one's rows as files in a directory. */
@Tag("spark")
class SparkTest {
  private static final Site SITE = Site.shared();
  private static final Path OUT = SITE.newPath("out");
  private static TableName written;

  @BeforeAll
  static void runJob() throws Exception {
    TableName source = SITE.newSampleTable();
    written = SITE.newTable();
    Program.java(
            SITE,
            "spark",
            "dev.cellguard.programs.SparkQueries",
            source,
            written,
            SITE.snapshot(source),
            SITE.newPath("restored").toUri(),
            Sample.writeFiles(SITE.newPath("in")),
            OUT)
        .succeeds();
  }

  @Test
  void write() throws IOException {
    Sample.assertTable(SITE, written);
  }

  @ParameterizedTest(name = "push-down: {0}")
  @ValueSource(booleans = {true, false})
  void queries(boolean pushDown) throws IOException {
    Path out = OUT.resolve("pushdown-" + pushDown);
    Sample.assertFiles(out.resolve("all"));
    Sample.assertFiles(out.resolve("not-null"));
    assertRows(out.resolve("key"), Sample.RANDOM12);
    assertRows(out.resolve("range"), Sample.LOGS30, Sample.RANDOM12, Sample.RANDOM30);
    assertRows(out.resolve("value"), Sample.LOGS12);
  }

  @Test
  void snapshotScan() throws IOException {
    Sample.assertFiles(OUT.resolve("snapshot"));
  }

  private static void assertRows(Path directory, Sample... samples) throws IOException {
    assertThat(directory.toFile().list()).as("rows of %s", directory).hasSameSizeAs(samples);
    for (Sample sample : samples) {
      sample.assertIs(Files.readAllBytes(directory.resolve(sample.key())));
    }
  }
}
