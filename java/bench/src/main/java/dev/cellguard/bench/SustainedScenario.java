package dev.cellguard.bench;

import dev.cellguard.bench.Method.Kind;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileUtil;

/** Writes that go on long enough to pay for their flushes, splits and compactions. */
final class SustainedScenario implements Scenario {
  private static final int ROUNDS = 3;
  private static final int WRITERS = 4;
  private static final long TOTAL_BYTES = 3L << 29;

  /** A contender, and the server that it writes to. */
  record Writer(Kind kind, Configuration server) {}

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
    Configuration conf = bench.configuration();
    Map<String, String> external =
        Map.of(
            "cellguard.external.root",
            root.toUri().toString(),
            "cellguard.external.threshold",
            "10m");
    Writer cellguard = new Writer(Kind.CELLGUARD, conf);
    Writer oneCell = new Writer(Kind.ONE_CELL, conf);
    try {
      for (Map.Entry<String, byte[]> named : bench.values(1).entrySet()) {
        String title = named.getKey();
        byte[] value = named.getValue();
        if (title.equals(Bench.RANDOM)) {
          measure(bench, title, value, cellguard, oneCell);
          Writer mob = new Writer(Kind.MOB, conf);
          Kind onMob = Kind.CELLGUARD.on("on MOB", it -> it.setMobEnabled(true));
          measure(bench, title, value, new Writer(onMob, conf), mob);
          measure(
              bench,
              title,
              value,
              new Writer(Kind.CELLGUARD.with("external", external), conf),
              mob);
        } else {
          Writer snappy = new Writer(Kind.MOB.withSnappy("MOB+Snappy"), conf);
          measure(bench, title, value, cellguard, snappy, oneCell);
        }
      }
    } finally {
      FileUtil.fullyDelete(root.toFile());
    }
  }

  static void measure(Bench bench, String title, byte[] value, Writer... writers) throws Exception {
    int rows = (int) (TOTAL_BYTES / value.length);
    Comparison comparison =
        bench.compare(title, ROUNDS).each((double) rows * value.length / 1e6, "MB");
    for (Writer writer : writers) {
      comparison.add(
          writer.kind().name(),
          round -> {
            // A table for each trial, so that none pays for another's compactions.
            try (Method method = writer.kind().openBusy(writer.server())) {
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
