package dev.cellguard.conformance;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** A line of {@code known-failures.txt}: text that the failure must show, and why it happens. */
record KnownFailure(String text, String reason) {
  /** Returns the known failures of one class by method name. */
  static Map<String, KnownFailure> of(String testClass) throws IOException {
    Map<String, KnownFailure> known = new HashMap<>();
    for (String line : Files.readAllLines(Path.of("known-failures.txt"))) {
      if (line.startsWith(testClass + ".")) {
        String[] fields = line.substring(testClass.length() + 1).split(" \\| ", -1);
        if (fields.length != 3) {
          throw new IOException("Expected `Class.method | text | reason`, not: " + line);
        }
        known.put(fields[0], new KnownFailure(fields[1], fields[2]));
      }
    }
    return known;
  }
}
