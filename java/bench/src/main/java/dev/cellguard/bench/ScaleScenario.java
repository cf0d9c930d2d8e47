package dev.cellguard.bench;

import dev.cellguard.testing.SampleData;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/** How time follows a value's size and the number of callers. */
final class ScaleScenario implements Scenario {
  private static final int ROUNDS = 6;
  private static final int CALLERS = 16;

  @Override
  public String name() {
    return "scale";
  }

  @Override
  public String description() {
    return "logs of 64 KiB to 120 MiB, from 1 and 16 threads; garbage collection meanwhile";
  }

  @Override
  public void run(Bench bench) throws Exception {
    for (int kib : new int[] {64, 1 << 10, 12 << 10, 120 << 10}) {
      measure(bench, kib, 1);
      if (kib <= 12 << 10) {
        measure(bench, kib, CALLERS);
      }
    }
    collectWhileCoding(bench);
  }

  private static void measure(Bench bench, int kib, int callers) throws Exception {
    byte[] value = SampleData.logs(kib << 10, 1);
    // Enough calls for a trial to outlast the scheduler's noise.
    int rows = Math.max(callers, (8 << 10) / kib);
    int rounds = kib > 1 << 10 ? ROUNDS : 5 * ROUNDS;
    String title = String.format(Locale.ROOT, "%,d KiB x %d threads: ", kib, callers);
    double megabytes = (double) rows * value.length / 1e6;
    Comparison puts = bench.compare(title + "put", rounds).each(megabytes, "MB");
    Comparison gets = bench.compare(title + "get", rounds).each(megabytes, "MB");
    ExecutorService pool = Executors.newFixedThreadPool(callers);
    try (Method cellguard = Method.Kind.CELLGUARD.open(bench.configuration());
        Method oneCell = Method.Kind.ONE_CELL.open(bench.configuration())) {
      for (Method method : List.of(cellguard, oneCell)) {
        puts.add(
            method.name(),
            round -> {
              long nanos = Crowd.time(pool, round * rows, rows, row -> method.put(row, value));
              method.flush();
              return nanos;
            });
        gets.add(
            method.name(),
            round -> Crowd.time(pool, round * rows, rows, row -> method.timeGet(row, value)));
      }
      puts.run();
      gets.run();
    } finally {
      pool.shutdownNow();
    }
  }

  /** A pinned array would hold a collection off until its value was coded, or make it give up. */
  private static void collectWhileCoding(Bench bench) throws Exception {
    byte[] value = SampleData.logs(120 << 20, 1);
    try (Method cellguard = Method.Kind.CELLGUARD.open(bench.configuration())) {
      reportAllocation("idle");
      AtomicBoolean stop = new AtomicBoolean();
      FutureTask<Integer> writer =
          new FutureTask<>(
              () -> {
                int row = 0;
                while (!stop.get()) {
                  cellguard.put(row++, value);
                }
                return row;
              });
      new Thread(writer).start();
      reportAllocation("while 120 MiB values are put");
      stop.set(true);
      writer.get();
    }
  }

  private static void reportAllocation(String when) {
    byte[][] recent = new byte[64][];
    long collections = -collections();
    long longestNanos = 0;
    long endNanos = System.nanoTime() + TimeUnit.SECONDS.toNanos(3);
    long lastNanos = System.nanoTime();
    for (int step = 0; lastNanos < endNanos; step++) {
      recent[step % recent.length] = new byte[16 << 10];
      long nowNanos = System.nanoTime();
      longestNanos = Math.max(longestNanos, nowNanos - lastNanos);
      lastNanos = nowNanos;
    }
    System.out.printf(
        Locale.ROOT,
        "An allocating thread, %s: %d collections, longest stop %.0f ms%n",
        when,
        collections + collections(),
        longestNanos / 1e6);
  }

  private static long collections() {
    return ManagementFactory.getGarbageCollectorMXBeans().stream()
        .mapToLong(GarbageCollectorMXBean::getCollectionCount)
        .sum();
  }
}
