package dev.cellguard.internal.monitor;

import static java.util.Objects.requireNonNull;

import dev.cellguard.metrics.Metric;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/** The figures of one table, from all of this JVM's connections. */
final class TableFigures {
  private final Map<Metric, LongAdder> sums = new EnumMap<>(Metric.class);
  private final Map<Metric, Distribution> distributions = new EnumMap<>(Metric.class);

  /** The name of the JMX bean, if there is one. */
  @Nullable ObjectName bean;

  TableFigures() {
    for (Metric metric : Metric.values()) {
      if (metric.kind() == Metric.Kind.DISTRIBUTION) {
        distributions.put(metric, new Distribution(System.nanoTime()));
      } else {
        sums.put(metric, new LongAdder());
      }
    }
  }

  void record(Metric metric, long value) {
    if (metric.kind() == Metric.Kind.DISTRIBUTION) {
      requireNonNull(distributions.get(metric)).record(value);
    } else {
      requireNonNull(sums.get(metric)).add(value);
    }
  }

  /** Whether a level stands above zero, and would go below it if the figures started afresh. */
  boolean holdsALevel() {
    return sums.entrySet().stream()
        .anyMatch(sum -> sum.getKey().kind() == Metric.Kind.LEVEL && sum.getValue().sum() != 0);
  }

  /** The figures by the names that JMX shows. */
  Map<String, LongSupplier> readings() {
    Map<String, LongSupplier> readings = new LinkedHashMap<>();
    sums.forEach((metric, sum) -> readings.put(nameOf(metric), sum::sum));
    distributions.forEach(
        (metric, samples) -> {
          String name = nameOf(metric);
          readings.put(name + "Count", samples::count);
          readings.put(name + "P50", () -> samples.quantile(0.5, System.nanoTime()));
          readings.put(name + "P99", () -> samples.quantile(0.99, System.nanoTime()));
          readings.put(name + "Max", () -> samples.quantile(1, System.nanoTime()));
        });
    return readings;
  }

  private static String nameOf(Metric metric) {
    StringBuilder name = new StringBuilder();
    for (String word : metric.name().split("_", -1)) {
      name.append(word.charAt(0)).append(word.substring(1).toLowerCase(Locale.ROOT));
    }
    return name.toString();
  }
}
