package dev.cellguard.mapreduce;

import dev.cellguard.ValueCodec;
import dev.cellguard.internal.maintenance.PhoenixTables;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.RegionLocator;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.io.ImmutableBytesWritable;
import org.apache.hadoop.hbase.mapreduce.HFileOutputFormat2;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;

/**
 * An {@link HFileOutputFormat2} that stores large values as envelopes and chunks.
 *
 * <pre>{@code
 * GuardedHFileOutputFormat.configureIncrementalLoad(job, table, locator);
 * }</pre>
 *
 * <p>The files hold all of each value, since they may wait any time before they are loaded. So
 * nothing goes to an external root, and {@code cellguard.inrow.max} is the limit.
 */
public class GuardedHFileOutputFormat extends HFileOutputFormat2 {
  private static final String TABLE_KEY = "dev.cellguard.mapreduce.output.table";

  /** Sets a job up as HBase's method of this name does, and ships Cellguard's jars with it. */
  public static void configureIncrementalLoad(Job job, Table table, RegionLocator locator)
      throws IOException {
    HFileOutputFormat2.configureIncrementalLoad(job, table, locator);
    guard(job, table.getDescriptor());
  }

  /** The same, for a table's descriptor. */
  public static void configureIncrementalLoad(Job job, TableDescriptor table, RegionLocator locator)
      throws IOException {
    HFileOutputFormat2.configureIncrementalLoad(job, table, locator);
    guard(job, table);
  }

  @Override
  public RecordWriter<ImmutableBytesWritable, Cell> getRecordWriter(TaskAttemptContext context)
      throws IOException, InterruptedException {
    Configuration conf = context.getConfiguration();
    String table = conf.get(TABLE_KEY);
    if (table == null) {
      throw new IOException(
          "The job names no table to encode values for; set it up with"
              + " GuardedHFileOutputFormat.configureIncrementalLoad");
    }
    RecordWriter<ImmutableBytesWritable, Cell> files = super.getRecordWriter(context);
    return new EncodingWriter(files, ValueCodec.create(conf, TableName.valueOf(table)));
  }

  private static void guard(Job job, TableDescriptor table) throws IOException {
    GuardedJobs.shipJars(job.getConfiguration());
    // Phoenix cannot read an envelope, so its tables get HBase's own output.
    if (!PhoenixTables.includes(table)) {
      job.getConfiguration().set(TABLE_KEY, table.getTableName().getNameAsString());
      job.setOutputFormatClass(GuardedHFileOutputFormat.class);
    }
  }
}
