package dev.cellguard.cli;

import com.google.gson.GsonBuilder;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Named facts, printed for people or as JSON. */
final class Report {
  /** The option that every command with a report mixes in. */
  static final class Format {
    @Option(names = "--json", description = "Print the report as one JSON object.")
    boolean json;
  }

  private final Map<String, @Nullable Object> facts = new LinkedHashMap<>();

  /** Adds a fact. A null one is left out for people, and is null in JSON. */
  Report add(String name, @Nullable Object value) {
    facts.put(name, value);
    return this;
  }

  void print(Format format) throws Failure {
    if (format.json) {
      System.out.println(
          new GsonBuilder().disableHtmlEscaping().serializeNulls().create().toJson(facts));
    } else {
      int width = facts.keySet().stream().mapToInt(String::length).max().orElse(0);
      facts.forEach(
          (name, value) -> {
            if (value != null) {
              System.out.println(name + " ".repeat(width + 2 - name.length()) + value);
            }
          });
    }
    if (System.out.checkError()) {
      throw new Failure(ExitCode.FAILED, "cannot write the report to standard output");
    }
  }
}
