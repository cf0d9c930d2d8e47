package dev.cellguard.metrics;

import org.apache.hadoop.hbase.TableName;

/** Passes measurements on to a metrics system. Register it with {@code Cellguard.addListener}. */
@FunctionalInterface
public interface MetricsListener {
  /**
   * Takes one measurement. It is called on many threads, event loops among them, so it must be
   * quick and must not call HBase. What it throws is logged and does not fail the request.
   */
  void record(TableName table, Metric metric, long value);
}
