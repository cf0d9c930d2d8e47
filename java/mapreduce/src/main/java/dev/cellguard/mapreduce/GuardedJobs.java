package dev.cellguard.mapreduce;

import dev.cellguard.Cellguard;
import dev.cellguard.errors.RefusedException;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.mapreduce.MultiTableSnapshotInputFormat;
import org.apache.hadoop.hbase.mapreduce.TableMapReduceUtil;
import org.apache.hadoop.hbase.mapreduce.TableSnapshotInputFormat;
import org.apache.hadoop.mapreduce.InputFormat;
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
   *
   * @throws RefusedException if the input is the job's own subclass of HBase's snapshot format
   */
  public static void prepare(Job job) throws IOException {
    Class<?> input =
        job.getConfiguration().getClass(MRJobConfig.INPUT_FORMAT_CLASS_ATTR, InputFormat.class);
    if (input == TableSnapshotInputFormat.class) {
      job.setInputFormatClass(GuardedSnapshotInputFormat.class);
    } else if (input == MultiTableSnapshotInputFormat.class) {
      job.setInputFormatClass(GuardedMultiSnapshotInputFormat.class);
    } else if (TableSnapshotInputFormat.class.isAssignableFrom(input)
        && !GuardedSnapshotInputFormat.class.isAssignableFrom(input)
        && !GuardedMultiSnapshotInputFormat.class.isAssignableFrom(input)) {
      throw new RefusedException(
          input.getName()
              + " would hand the job envelopes and chunks in place of large values; have it extend"
              + " GuardedSnapshotInputFormat or GuardedMultiSnapshotInputFormat");
    }
    shipJars(job.getConfiguration());
  }

  static void shipJars(Configuration conf) throws IOException {
    TableMapReduceUtil.addDependencyJarsForClasses(conf, Cellguard.class, GuardedJobs.class);
  }
}
