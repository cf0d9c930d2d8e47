package dev.cellguard.mapreduce;

import java.io.IOException;
import java.util.List;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.io.ImmutableBytesWritable;
import org.apache.hadoop.hbase.mapreduce.MultiTableSnapshotInputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;

/**
 * A {@link MultiTableSnapshotInputFormat} that gives true values and hides chunks. The scan's
 * filter judges true values too. It is set up like its parent, and holds one row in memory at a
 * time.
 */
public class GuardedMultiSnapshotInputFormat extends MultiTableSnapshotInputFormat {
  @Override
  public List<InputSplit> getSplits(JobContext job) throws IOException, InterruptedException {
    return SnapshotSplit.copiesOf(super.getSplits(job));
  }

  @Override
  public RecordReader<ImmutableBytesWritable, Result> createRecordReader(
      InputSplit split, TaskAttemptContext context) {
    return new SnapshotReader();
  }
}
