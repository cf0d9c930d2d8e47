package dev.cellguard.bench;

import dev.cellguard.testing.SampleData;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.apache.hadoop.conf.Configuration;

/** Values above the cell limit, against the three ways to store them without Cellguard. */
final class LargeScenario implements Scenario {
  static final int VALUE_BYTES = 12 << 20;
  private static final int ROUNDS = 16;

  @Override
  public String name() {
    return "large";
  }

  @Override
  public String description() {
    return "12 MiB values against chunking by hand, a lifted limit and MOB";
  }

  @Override
  public void run(Bench bench) throws Exception {
    Configuration conf = bench.configuration();
    measure(bench, conf, "logs", SampleData.logs(VALUE_BYTES, 1));
    measure(bench, conf, "JSON", SampleData.json(VALUE_BYTES, 1));
    measure(bench, conf, "random", SampleData.random(VALUE_BYTES, 1));
    if (bench.files().isEmpty()) {
      Path modules = Path.of(System.getProperty("java.home"), "lib", "modules");
      try (InputStream in = Files.newInputStream(modules)) {
        measure(bench, conf, "JDK modules", in.readNBytes(VALUE_BYTES));
      }
    }
    for (Path file : bench.files()) {
      measure(bench, conf, String.valueOf(file.getFileName()), Files.readAllBytes(file));
    }
  }

  static void measure(Bench bench, Configuration conf, String data, byte[] value) throws Exception {
    double megabytes = value.length / 1e6;
    String title = String.format(Locale.ROOT, "%s, %.0f MiB: ", data, value.length / 1048576.0);
    Comparison puts = bench.compare(title + "put", ROUNDS).each(megabytes, "MB");
    Comparison gets = bench.compare(title + "first get", ROUNDS).each(megabytes, "MB");
    try (Method cellguard = Method.cellguard(conf);
        Method recipe = Method.recipe(conf);
        Method oneCell = Method.oneCell(conf);
        Method mob = Method.mob(conf)) {
      for (Method method : List.of(cellguard, recipe, oneCell, mob)) {
        method.warmUp();
        puts.add(method.name(), round -> method.timePut(round, value));
        gets.add(method.name(), round -> method.timeGet(round, value));
      }
      puts.run();
      gets.run();
    }
  }
}
