package dev.cellguard.it.differential;

import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Counts what a run did, to show that it was not spent on trivial cases. */
final class Tally {
  /** The headings of the report. */
  enum Topic {
    OPERATIONS,
    OUTCOMES,
    PLACEMENTS,
    REFUSALS,
    EVENTS
  }

  private final Map<Topic, Map<String, Integer>> counts = new TreeMap<>();

  synchronized void add(Topic topic, String kind) {
    counts.computeIfAbsent(topic, unused -> new TreeMap<>()).merge(kind, 1, Integer::sum);
  }

  synchronized Set<String> kinds(Topic topic) {
    return counts.getOrDefault(topic, Map.of()).keySet();
  }

  synchronized int total(Topic topic) {
    return counts.getOrDefault(topic, Map.of()).values().stream().mapToInt(n -> n).sum();
  }

  @Override
  public synchronized String toString() {
    StringBuilder report = new StringBuilder();
    counts.forEach(
        (topic, kinds) -> {
          report.append("%8d %s%n".formatted(total(topic), topic));
          kinds.forEach((kind, count) -> report.append("%16d %s%n".formatted(count, kind)));
        });
    return report.toString();
  }
}
