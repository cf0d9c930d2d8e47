package dev.cellguard.internal.monitor;

import dev.cellguard.metrics.Metric;
import org.apache.hadoop.hbase.TableName;

/**
 * Records the metrics of one table. It holds nothing, so a table that is not used costs nothing.
 */
public final class TableMetrics {
  private final TableName table;

  TableMetrics(TableName table) {
    this.table = table;
  }

  /** Records one measurement. */
  public void record(Metric metric, long value) {
    Monitor.record(table, metric, value);
  }
}
