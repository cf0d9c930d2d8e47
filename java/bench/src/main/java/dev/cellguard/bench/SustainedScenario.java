package dev.cellguard.bench;

import dev.cellguard.bench.Method.Kind;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.hbase.io.compress.Compression;

/** Writes that go on long enough to pay for their flushes, splits and compactions. */
final class SustainedScenario implements Scenario {
  private static final int ROUNDS = 3;
  private static final int WRITERS = 4;
  private static final long TOTAL_BYTES = 3L << 29;

  @Override
  public String name() {
    return "sustained";
  }

  @Override
  public String description() {
    return "1.5 GiB of 12 MiB values from 4 threads, into a table with HBase's default upkeep";
  }

  @Override
  public boolean runsByDefault() {
    return false;
  }

  @Override
  public void run(Bench bench) throws Exception {
    Path root = Files.createTempDirectory("cellguard-sustained-");
    try {
      for (Map.Entry<String, byte[]> value : bench.values(LargeScenario.VALUE_BYTES).entrySet()) {
        String title = value.getKey();
        if (title.equals("random")) {
          Kind external =
              Kind.CELLGUARD.with(
                  "external",
                  Map.of(
                      "cellguard.external.root",
                      root.toUri().toString(),
                      "cellguard.external.threshold",
                      "10m"));
          Kind onMob = Kind.CELLGUARD.on("on MOB", it -> it.setMobEnabled(true));
          measure(bench, title, value.getValue(), Kind.CELLGUARD, Kind.ONE_CELL);
          measure(bench, title, value.getValue(), onMob, Kind.MOB, external);
        } else {
          Kind snappy =
              Kind.MOB.on("MOB+Snappy", it -> it.setCompressionType(Compression.Algorithm.SNAPPY));
          measure(bench, title, value.getValue(), Kind.CELLGUARD, snappy, Kind.ONE_CELL);
        }
      }
    } finally {
      FileUtil.fullyDelete(root.toFile());
    }
  }

  private static void measure(Bench bench, String title, byte[] value, Kind... kinds)
      throws Exception {
    int rows = (int) (TOTAL_BYTES / value.length);
    Comparison comparison =
        bench.compare(title, ROUNDS).each((double) rows * value.length / 1e6, "MB");
    for (Kind kind : kinds) {
      comparison.add(
          kind.name(),
          round -> {
            // A table for each trial, so that none pays for another's compactions.
            try (Method method = kind.openBusy(bench.configuration())) {
              return write(method, round < comparison.warmUpRounds() ? rows / 8 : rows, value);
            }
          });
    }
    comparison.run();
  }

  private static long write(Method method, int rows, byte[] value) throws Exception {
    ExecutorService pool = Executors.newFixedThreadPool(WRITERS);
    try {
      long nanos = Crowd.time(pool, 0, rows, row -> method.put(Integer.reverse(row), value));
      method.timeGet(Integer.reverse(rows - 1), value);
      return nanos;
    } finally {
      pool.shutdownNow();
    }
  }
}
