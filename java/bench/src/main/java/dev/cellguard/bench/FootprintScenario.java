package dev.cellguard.bench;

import com.sun.management.ThreadMXBean;
import dev.cellguard.testing.EmbeddedHBase;
import dev.cellguard.testing.SampleData;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.hadoop.fs.FileUtil;

/** What a large put costs besides time. */
final class FootprintScenario implements Scenario {
  private static final int PUTS = 4;

  @Override
  public String name() {
    return "footprint";
  }

  @Override
  public String description() {
    return "bytes in the WAL, on disk and on the client's heap for one put";
  }

  @Override
  public void run(Bench bench) throws Exception {
    int bytes = LargeScenario.VALUE_BYTES;
    // A server that keeps its old logs, so that their size only grows.
    try (EmbeddedHBase hbase =
        EmbeddedHBase.start(Map.of("hbase.master.logcleaner.ttl", "3600000"))) {
      measure(hbase, "logs, 12 MiB", SampleData.logs(bytes, 1));
      measure(hbase, "random, 12 MiB", SampleData.random(bytes, 1));
      measure(hbase, "logs, 48 MiB", SampleData.logs(4 * bytes, 1));
    }
  }

  private static void measure(EmbeddedHBase hbase, String data, byte[] value) throws IOException {
    Path root = hbase.logFile().resolveSibling("hbase");
    try (Method cellguard = Method.Kind.CELLGUARD.open(hbase.configuration());
        Method recipe = Method.Kind.RECIPE.open(hbase.configuration());
        Method oneCell = Method.Kind.ONE_CELL.open(hbase.configuration())) {
      for (Method method : List.of(cellguard, recipe, oneCell)) {
        method.put(0, value);
        method.flush();
        Path table = root.resolve("data/default/" + method.table());
        long walBytes = -logBytes(root);
        long diskBytes = -FileUtil.getDU(table.toFile());
        long heapBytes = 0;
        for (int row = 1; row <= PUTS; row++) {
          heapBytes -= allocatedBytes();
          method.put(row, value);
          heapBytes += allocatedBytes();
          method.flush();
        }
        walBytes += logBytes(root);
        diskBytes += FileUtil.getDU(table.toFile());
        System.out.printf(
            Locale.ROOT,
            "%-16s %-10s WAL %6.2f MB, disk %6.2f MB, allocated %6.2f MB%n",
            data,
            method.name(),
            walBytes / 1e6 / PUTS,
            diskBytes / 1e6 / PUTS,
            heapBytes / 1e6 / PUTS);
      }
    }
  }

  private static long logBytes(Path root) {
    return FileUtil.getDU(root.resolve("WALs").toFile())
        + FileUtil.getDU(root.resolve("oldWALs").toFile());
  }

  /** Of every thread that is alive, since blocks are coded on several. */
  private static long allocatedBytes() {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    return Arrays.stream(threads.getThreadAllocatedBytes(threads.getAllThreadIds())).sum();
  }
}
