package dev.cellguard.bench;

import dev.cellguard.testing.EmbeddedHBase;
import dev.cellguard.testing.SampleData;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;

/**
 * What a scenario is given.
 *
 * @param effort the factor on every scenario's usual number of rounds
 * @param files real files to measure in place of the made-up values
 * @param otherJar another build of the library to compare with, or null
 */
record Bench(double effort, List<Path> files, @Nullable Path otherJar) {
  /** The user's files by name, or else generated logs, and in either case random bytes. */
  Map<String, byte[]> values(int bytes) throws IOException {
    Map<String, byte[]> values = new LinkedHashMap<>();
    for (Path file : files) {
      values.put(String.valueOf(file.getFileName()), Files.readAllBytes(file));
    }
    if (files.isEmpty()) {
      values.put("logs", SampleData.logs(bytes, 1));
    }
    values.put("random", SampleData.random(bytes, 1));
    return values;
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
