package dev.cellguard.programs;

import dev.cellguard.mapreduce.GuardedHFileOutputFormat;
import dev.cellguard.mapreduce.GuardedJobs;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.io.ImmutableBytesWritable;
import org.apache.hadoop.hbase.mapreduce.Import;
import org.apache.hadoop.hbase.mapreduce.TableMapReduceUtil;
import org.apache.hadoop.hbase.util.MapReduceExtendedCell;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;

/** Copies a snapshot's cells into files for a bulk load. */
public final class SnapshotToFiles {
  private SnapshotToFiles() {}

  /** Takes the snapshot, where to restore it, the target table and the files' directory. */
  public static void main(String[] arguments) throws Exception {
    Job job = Job.getInstance(HBaseConfiguration.create());
    TableMapReduceUtil.initTableSnapshotMapperJob(
        arguments[0],
        new Scan(),
        Import.CellImporter.class,
        ImmutableBytesWritable.class,
        MapReduceExtendedCell.class,
        job,
        false,
        new Path(arguments[1]));
    GuardedJobs.prepare(job);
    TableName target = TableName.valueOf(arguments[2]);
    try (Connection connection = ConnectionFactory.createConnection(job.getConfiguration())) {
      GuardedHFileOutputFormat.configureIncrementalLoad(
          job, connection.getTable(target), connection.getRegionLocator(target));
    }
    FileOutputFormat.setOutputPath(job, new Path(arguments[3]));
    System.exit(job.waitForCompletion(false) ? 0 : 1);
  }
}
