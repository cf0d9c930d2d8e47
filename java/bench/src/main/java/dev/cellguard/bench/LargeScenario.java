package dev.cellguard.bench;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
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
    Path otherJar = bench.otherJar();
    for (Map.Entry<String, byte[]> value : bench.values(1).entrySet()) {
      if (otherJar == null) {
        measure(bench, bench.configuration(), value.getKey(), value.getValue());
      } else {
        compareBuilds(bench, otherJar, value.getKey(), value.getValue());
      }
    }
  }

  static void measure(Bench bench, Configuration conf, String data, byte[] value) throws Exception {
    double megabytes = value.length / 1e6;
    String title = Bench.title(data, value);
    Comparison puts = bench.compare(title + "put", ROUNDS).each(megabytes, "MB");
    Comparison gets = bench.compare(title + "first get", ROUNDS).each(megabytes, "MB");
    try (Method cellguard = Method.Kind.CELLGUARD.open(conf);
        Method recipe = Method.Kind.RECIPE.open(conf);
        Method oneCell = Method.Kind.ONE_CELL.open(conf);
        Method mob = Method.Kind.MOB.open(conf)) {
      for (Method method : List.of(cellguard, recipe, oneCell, mob)) {
        method.warmUp();
        puts.add(method.name(), round -> method.timePut(round, value));
        gets.add(method.name(), round -> method.timeGet(round, value));
      }
      puts.run();
      gets.run();
    }
  }

  /** Both are loaded apart, for the compiler treats code that the baselines share differently. */
  private static void compareBuilds(Bench bench, Path otherJar, String data, byte[] value)
      throws Exception {
    try (LoadedBuild own = new LoadedBuild(LoadedBuild.ownJar(), bench.configuration());
        LoadedBuild other = new LoadedBuild(otherJar, bench.configuration())) {
      for (String call : List.of("Put", "Get")) {
        bench
            .compare(Bench.title(data, value) + call, 4 * ROUNDS)
            .each(value.length / 1e6, "MB")
            .add("this jar", round -> own.time("time" + call, round, value))
            .add("other jar", round -> other.time("time" + call, round, value))
            .run();
      }
    }
  }
}
