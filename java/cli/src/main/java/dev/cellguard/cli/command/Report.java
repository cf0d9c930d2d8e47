package dev.cellguard.cli.command;

import com.google.gson.GsonBuilder;
import dev.cellguard.jobs.Sink;
import dev.cellguard.jobs.Units;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Named facts and lists, printed for people or as JSON. */
public final class Report {
  /** The option that every command with a report mixes in. */
  public static final class Format {
    @Option(names = "--json", description = "Print the report as one JSON object.")
    private boolean json;

    public boolean isJson() {
      return json;
    }
  }

  private final Map<String, @Nullable Object> facts = new LinkedHashMap<>();

  /** For people, the lines of each fact. */
  private final Map<String, List<String>> lines = new LinkedHashMap<>();

  private final List<String> tables = new ArrayList<>();

  /** Adds a fact. A null one is left out for people, and is null in JSON. */
  public Report add(String name, @Nullable Object value) {
    facts.put(name, value);
    lines.put(name, value == null ? List.of() : List.of(value.toString()));
    return this;
  }

  /** Adds a number of bytes, which people get in a unit too. */
  public Report addBytes(String name, @Nullable Long bytes) {
    add(name, bytes);
    if (bytes != null && bytes >= 1 << 10) {
      lines.put(name, List.of(bytes + " (" + Units.bytes(bytes) + ")"));
    }
    return this;
  }

  /** Adds a list. People get a line for each item, and JSON gets a record's components. */
  public <T> Report addList(String name, List<T> items, Function<T, String> line) {
    facts.put(name, items);
    lines.put(name, items.stream().map(line).toList());
    return this;
  }

  /** Adds a list. People get it above the facts, as a table with these headings. */
  public <T> Report addTable(
      String name,
      List<T> items,
      List<String> headings,
      Function<T, List<String>> cells,
      IntPredicate alignsRight) {
    facts.put(name, items);
    if (!items.isEmpty()) {
      tables.addAll(
          Layout.table(
              Stream.concat(Stream.of(headings), items.stream().map(cells)).toList(), alignsRight));
      tables.add("");
    }
    return this;
  }

  /** Adds a list that a job fills. People get each line at once, above the facts. */
  public <T> Sink<T> addFindings(String name, Format format, Function<T, String> line) {
    List<T> items = new ArrayList<>();
    facts.put(name, items);
    return format.json ? items::add : item -> printLine(line.apply(item));
  }

  /** Prints the facts. */
  public void print(Format format) throws Failure {
    if (format.json) {
      printLine(new GsonBuilder().disableHtmlEscaping().serializeNulls().create().toJson(facts));
      return;
    }
    for (String line : tables) {
      printLine(line);
    }
    int width = lines.keySet().stream().mapToInt(String::length).max().orElse(0);
    for (Map.Entry<String, List<String>> fact : lines.entrySet()) {
      String label = fact.getKey();
      for (String line : fact.getValue()) {
        printLine(label + " ".repeat(width + 2 - label.length()) + line);
        label = "";
      }
    }
  }

  /** Prints the facts as JSON, or for people a text that has a layout of its own. */
  public void print(Format format, List<String> text) throws Failure {
    if (format.json) {
      print(format);
    } else {
      printLine(String.join(System.lineSeparator(), text));
    }
  }

  private static void printLine(String line) throws Failure {
    Progress.makeWay();
    System.out.println(line);
    if (System.out.checkError()) {
      throw new Failure(ExitCode.FAILED, "cannot write the report to standard output");
    }
  }
}
