package dev.cellguard.bench;

import dev.cellguard.testing.EmbeddedHBase;
import dev.cellguard.testing.SampleData;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * What a scenario is given.
 *
 * @param effort the factor on every scenario's usual number of rounds
 * @param files real files to measure in place of the made-up values
 * @param otherJar another build of the library to compare with, or null
 */
record Bench(double effort, List<Path> files, @Nullable Path otherJar) {
  /** The name of the value that does not compress. */
  static final String RANDOM = "random";

  /**
   * The user's files by name, or else generated logs, and in either case random bytes, at a
   * multiple of the usual size. A file is repeated for that, which no block's compression can see.
   */
  Map<String, byte[]> values(int multiple) throws IOException {
    Map<String, byte[]> values = new LinkedHashMap<>();
    for (Path file : files) {
      values.put(
          String.valueOf(file.getFileName()),
          Bytes.add(
              Collections.nCopies(multiple, Files.readAllBytes(file)).toArray(byte[][]::new)));
    }
    if (files.isEmpty()) {
      values.put("logs", SampleData.logs(multiple * LargeScenario.VALUE_BYTES, 1));
    }
    values.put(RANDOM, SampleData.random(multiple * LargeScenario.VALUE_BYTES, 1));
    return values;
  }

  /** The start of a comparison's title. */
  static String title(String data, byte[] value) {
    return String.format(Locale.ROOT, "%s, %.0f MiB: ", data, value.length / 1048576.0);
  }

  /** Returns a fresh stock configuration for the run's server, which starts on first use. */
  Configuration configuration() {
    return EmbeddedHBase.shared().configuration();
  }

  /** Starts a comparison that usually takes the given number of rounds. */
  Comparison compare(String title, int usualRounds) {
    return new Comparison(title, (int) Math.max(1, Math.round(usualRounds * effort)));
  }

  /** Ends the run when a contender has answered wrongly, since its time would mean nothing. */
  static void verify(boolean right, String what) {
    if (!right) {
      throw new IllegalStateException("Wrong answer: " + what);
    }
  }
}
