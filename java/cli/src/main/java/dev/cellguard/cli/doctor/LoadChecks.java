package dev.cellguard.cli.doctor;

import static dev.cellguard.jobs.Units.bytes;
import static dev.cellguard.jobs.Units.count;
import static dev.cellguard.jobs.Units.percent;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.ServerTask;

/** Judges one region server's memory, flushes, pauses and cache. */
final class LoadChecks {
  private static final double MEMSTORE_SHARE = 0.7;
  private static final String HEAP_SHARE_KEY = "hbase.regionserver.global.memstore.size";
  private static final float DEFAULT_HEAP_SHARE = 0.4f;
  private static final double FLUSHES_A_MINUTE = 10;
  private static final long SLOW_FLUSH_MS = 10_000;
  private static final double CACHE_HIT_SHARE = 0.7;
  private static final long MIN_CACHE_LOOKUPS = 1_000;

  private static final double MINUTE_MS = Duration.ofMinutes(1).toMillis();
  private static final double HOUR_MS = Duration.ofHours(1).toMillis();
  private static final double DAY_MS = Duration.ofDays(1).toMillis();

  private final Server server;

  private LoadChecks(Server server) {
    this.server = server;
  }

  static void run(Server server, Diagnosis diagnosis) {
    LoadChecks checks = new LoadChecks(server);
    diagnosis.check(Check.MEMSTORE, server.name(), checks::memstore);
    diagnosis.check(Check.FREQUENT_FLUSHES, server.name(), checks::frequentFlushes);
    diagnosis.check(Check.SLOW_FLUSHES, server.name(), checks::slowFlushes);
    diagnosis.check(Check.BLOCKED_WRITES, server.name(), checks::blockedWrites);
    diagnosis.check(Check.GC_PAUSES, server.name(), checks::pauses);
    diagnosis.check(Check.BLOCK_CACHE, server.name(), checks::blockCache);
  }

  /** A server does not publish its limits, so this works them out as it does. */
  private void memstore(Consumer<String> problems) throws IOException {
    Configuration settings = server.settings();
    long offHeapLimit =
        settings.getLong("hbase.regionserver.offheap.global.memstore.size", 0) << 20;
    long dataBytes = server.gauge("memStoreSize");
    // What counts is the heap that cells take, which older servers do not publish.
    long heapBytes = server.optionalGauge("memStoreHeapSize");
    if (offHeapLimit > 0) {
      filled("Off-heap memstores", dataBytes, offHeapLimit, problems);
    } else {
      heapBytes = Math.max(heapBytes, dataBytes);
    }
    filled("Memstores", heapBytes, (long) (server.heapBytes() * heapShare(settings)), problems);
  }

  private static double heapShare(Configuration settings) {
    float old =
        settings.getFloat("hbase.regionserver.global.memstore.upperLimit", DEFAULT_HEAP_SHARE);
    float share = settings.getFloat(HEAP_SHARE_KEY, old);
    // With the heap tuner on, the share grows under pressure as far as this.
    share = Math.max(share, settings.getFloat(HEAP_SHARE_KEY + ".max.range", 0));
    return share > 0 && share <= 0.8f ? share : DEFAULT_HEAP_SHARE;
  }

  private static void filled(String what, long used, long limit, Consumer<String> problems) {
    if (used > MEMSTORE_SHARE * limit) {
      problems.accept(
          (what + " hold " + bytes(used) + ", " + percent((double) used / limit) + " of the ")
              + (bytes(limit) + " at which the server blocks all writes."));
    }
  }

  /** Every region is flushed once an hour however quiet it is, and that is no sign of trouble. */
  private void frequentFlushes(Consumer<String> problems) throws IOException {
    long flushes = server.count("FlushTime_num_ops");
    double periodMs = Math.max((double) server.periodMs(), MINUTE_MS);
    double routine = server.load().getRegionMetrics().size() * periodMs / HOUR_MS;
    if (flushes - routine > FLUSHES_A_MINUTE * periodMs / MINUTE_MS) {
      problems.accept(
          ("The server flushed " + count(flushes, "time") + " in " + period() + ", ")
              + (bytes(server.count("flushedMemstoreBytes") / flushes) + " on average.")
              + " Each flush leaves a file that compactions must rewrite.");
    }
  }

  /**
   * Tasks cover the last minute and show a flush that is stuck. The histogram covers the time since
   * anyone last read it, and shows only those that ended.
   */
  private void slowFlushes(Consumer<String> problems) throws IOException {
    long longestMs = 0;
    for (ServerTask task :
        Objects.requireNonNullElse(server.load().getTasks(), List.<ServerTask>of())) {
      long endMs =
          task.getCompletionTime() > 0
              ? task.getCompletionTime()
              : server.load().getReportTimestamp();
      if (task.getDescription().startsWith("Flushing ") && endMs >= server.sinceMs()) {
        longestMs = Math.max(longestMs, endMs - task.getStartTime());
      }
    }
    if (longestMs <= SLOW_FLUSH_MS) {
      longestMs = server.gauge("FlushTime_max");
    }
    if (longestMs > SLOW_FLUSH_MS) {
      problems.accept(
          "A flush has taken " + time(longestMs) + ". Writes block if a memstore fills meanwhile.");
    }
  }

  private void blockedWrites(Consumer<String> problems) throws IOException {
    long refused = server.count("blockedRequestCount");
    if (isDaily(refused)) {
      problems.accept(
          ("Regions refused " + count(refused, "request") + " in " + period())
              + " with RegionTooBusyException, because flushes did not keep up.");
    }
    long blockedMs = server.count("updatesBlockedTime");
    if (isDaily(blockedMs / 1000)) {
      problems.accept(
          ("Writes waited " + time(blockedMs) + " in all during " + period())
              + ", because the server's memstores were full.");
    }
  }

  private void pauses(Consumer<String> problems) throws IOException {
    long severe = server.count("pauseWarnThresholdExceeded");
    long pauses = severe + server.count("pauseInfoThresholdExceeded");
    if (isDaily(pauses)) {
      long thresholdMs = server.settings().getLong("jvm.pause.info-threshold.ms", 1000);
      problems.accept(
          ("The JVM stood still for over " + time(thresholdMs) + ", " + count(pauses, "time"))
              + (" in " + period() + ". A long pause costs a server its ZooKeeper session."));
    }
  }

  /** Only reads that want the cache count, and a cache that has evicted nothing is merely cold. */
  private void blockCache(Consumer<String> problems) throws IOException {
    long hits = server.count("blockCacheHitCachingCount");
    long lookups = hits + server.count("blockCacheMissCachingCount");
    if (lookups >= MIN_CACHE_LOOKUPS
        && hits < CACHE_HIT_SHARE * lookups
        && server.count("blockCacheEvictionCount") > 0) {
      problems.accept(
          ("The block cache is full, and served " + percent((double) hits / lookups) + " of ")
              + (count(lookups, "lookup") + " in " + period() + "."));
    }
  }

  /** One mishap must not keep a server on the list for as long as it runs. */
  private boolean isDaily(long events) {
    return events >= Math.max(1, server.periodMs() / DAY_MS);
  }

  private String period() {
    return time(server.periodMs());
  }

  private static String time(long ms) {
    if (ms >= 2 * DAY_MS) {
      return Math.round(ms / DAY_MS) + " days";
    } else if (ms >= 2 * HOUR_MS) {
      return Math.round(ms / HOUR_MS) + " hours";
    } else if (ms >= 2 * MINUTE_MS) {
      return Math.round(ms / MINUTE_MS) + " minutes";
    }
    return ms >= 1000 ? Math.round(ms / 1000.0) + " s" : ms + " ms";
  }
}
