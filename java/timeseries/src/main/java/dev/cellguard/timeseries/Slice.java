package dev.cellguard.timeseries;

import org.apache.hadoop.hbase.TableName;

/** The part of a range of time that lies in one cycle or day, and so is one scan in each lane. */
final class Slice {
  final TableName table;
  final long fromMillis;
  final long toMillis;

  Slice(TableName table, long fromMillis, long toMillis) {
    this.table = table;
    this.fromMillis = fromMillis;
    this.toMillis = toMillis;
  }
}
