package dev.cellguard.mapreduce;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.io.ImmutableBytesWritable;
import org.apache.hadoop.hbase.mapreduce.TableSnapshotInputFormatImpl;
import org.apache.hadoop.hbase.util.Writables;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapreduce.Counter;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.jspecify.annotations.Nullable;

/** Hands a task the rows of one region of a snapshot, with HBase's row limit and counters. */
final class SnapshotReader extends RecordReader<ImmutableBytesWritable, Result> {
  private static final String COUNTER_GROUP = "HBaseCounters";

  private final ImmutableBytesWritable key = new ImmutableBytesWritable();
  private @Nullable Result row;
  private @Nullable SnapshotRegion region;
  private @Nullable TaskAttemptContext task;
  private long rowsLeft;

  @Override
  public void initialize(InputSplit split, TaskAttemptContext context) throws IOException {
    // The public split shows its scan and its directory only in its serial form.
    TableSnapshotInputFormatImpl.InputSplit details = new TableSnapshotInputFormatImpl.InputSplit();
    Writables.copyWritable((Writable) split, details);
    Configuration conf = context.getConfiguration();
    int limit =
        conf.getInt(TableSnapshotInputFormatImpl.SNAPSHOT_INPUTFORMAT_ROW_LIMIT_PER_INPUTSPLIT, 0);
    rowsLeft = limit > 0 ? limit : Long.MAX_VALUE;
    task = context;
    region = new SnapshotRegion(conf, details);
  }

  @Override
  public boolean nextKeyValue() throws IOException {
    // Lets go of the last row before the next is decoded.
    row = null;
    Result next = rowsLeft-- > 0 ? requireNonNull(region).next() : null;
    requireNonNull(region).takeMetrics().forEach(this::count);
    if (next != null) {
      key.set(next.getRow());
    }
    row = next;
    return next != null;
  }

  @Override
  public ImmutableBytesWritable getCurrentKey() {
    return key;
  }

  @Override
  public @Nullable Result getCurrentValue() {
    return row;
  }

  /** A region's row count is unknown, so HBase's own reader reports no progress either. */
  @Override
  public float getProgress() {
    return 0;
  }

  @Override
  public void close() throws IOException {
    if (region != null) {
      region.close();
    }
  }

  private void count(String metric, long amount) {
    Counter counter = requireNonNull(task).getCounter(COUNTER_GROUP, metric);
    if (counter != null) {
      counter.increment(amount);
    }
  }
}
