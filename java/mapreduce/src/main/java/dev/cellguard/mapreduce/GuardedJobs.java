package dev.cellguard.mapreduce;

import dev.cellguard.Cellguard;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.mapreduce.MultiTableSnapshotInputFormat;
import org.apache.hadoop.hbase.mapreduce.TableMapReduceUtil;
import org.apache.hadoop.hbase.mapreduce.TableSnapshotInputFormat;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.MRJobConfig;

/**
 * Readies a MapReduce job for large values.
 *
 * <pre>{@code
 * TableMapReduceUtil.initTableSnapshotMapperJob(snapshot, scan, MyMapper.class, ..., restoreDir);
 * GuardedJobs.prepare(job);
 * }</pre>
 *
 * <p>For a bulk load, see {@link GuardedHFileOutputFormat}.
 */
public final class GuardedJobs {
  private GuardedJobs() {}

  /**
   * Ships Cellguard's jars with a job, and has it read true values if its input is a snapshot. Call
   * this after the job's input is set.
   */
  public static void prepare(Job job) throws IOException {
    String input = job.getConfiguration().get(MRJobConfig.INPUT_FORMAT_CLASS_ATTR);
    if (TableSnapshotInputFormat.class.getName().equals(input)) {
      job.setInputFormatClass(GuardedSnapshotInputFormat.class);
    } else if (MultiTableSnapshotInputFormat.class.getName().equals(input)) {
      job.setInputFormatClass(GuardedMultiSnapshotInputFormat.class);
    }
    shipJars(job.getConfiguration());
  }

  static void shipJars(Configuration conf) throws IOException {
    TableMapReduceUtil.addDependencyJarsForClasses(conf, Cellguard.class, GuardedJobs.class);
  }
}
