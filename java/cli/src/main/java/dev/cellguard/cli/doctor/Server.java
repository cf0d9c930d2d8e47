package dev.cellguard.cli.doctor;

import dev.cellguard.internal.maintenance.Threads;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.RegionMetrics;
import org.apache.hadoop.hbase.ServerMetrics;
import org.apache.hadoop.hbase.Size;
import org.jspecify.annotations.Nullable;

/**
 * One reading of a region server. Counts are since an earlier reading, if there is one, and else
 * since the server started. A fact that could not be read throws when it is asked for.
 */
final class Server {
  private final ServerMetrics load;
  private final Future<Configuration> settings;
  private final Future<Map<String, String>> metrics;
  private final @Nullable Server earlier;

  /** Starts reading the web port, so that all servers answer, or time out, at once. */
  Server(ServerMetrics load, Configuration client, ExecutorService pool, @Nullable Server earlier) {
    WebUi web = new WebUi(client, load.getServerName(), load.getInfoServerPort());
    this.load = load;
    this.metrics = pool.submit(web::metrics);
    this.settings = pool.submit(web::settings);
    this.earlier = earlier;
  }

  String name() {
    return load.getServerName().getAddress().toString();
  }

  /** Returns what the server last told the master. */
  ServerMetrics load() {
    return load;
  }

  long heapBytes() throws IOException {
    long bytes = (long) load.getMaxHeapSize().get(Size.Unit.BYTE);
    if (bytes <= 0) {
      throw new IOException("the server has not yet reported the size of its heap");
    }
    return bytes;
  }

  Configuration settings() throws IOException {
    return Threads.await(settings);
  }

  long gauge(String name) throws IOException {
    String value = Threads.await(metrics).get(name);
    if (value == null) {
      throw new IOException("the server does not publish the metric " + name);
    }
    return Long.parseLong(value);
  }

  /** Returns a figure that only some versions publish, or zero. */
  long optionalGauge(String name) throws IOException {
    return Long.parseLong(Threads.await(metrics).getOrDefault(name, "0"));
  }

  /** Some counters are sums over the open regions, and fall when one closes. */
  long count(String name) throws IOException {
    return Math.max(0, gauge(name) - (earlier == null ? 0 : earlier.gauge(name)));
  }

  long writes(RegionMetrics region) {
    RegionMetrics before =
        earlier == null ? null : earlier.load.getRegionMetrics().get(region.getRegionName());
    return Math.max(
        0, region.getWriteRequestCount() - (before == null ? 0 : before.getWriteRequestCount()));
  }

  /** Returns when the counts began, by the server's clock. */
  long sinceMs() {
    return earlier == null
        ? load.getServerName().getStartCode()
        : earlier.load.getReportTimestamp();
  }

  long periodMs() {
    return Math.max(0, load.getReportTimestamp() - sinceMs());
  }
}
