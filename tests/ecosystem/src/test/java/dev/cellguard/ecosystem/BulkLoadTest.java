package dev.cellguard.ecosystem;

import static dev.cellguard.ecosystem.Sample.FAMILY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cellguard.errors.RefusedException;
import dev.cellguard.mapreduce.GuardedHFileOutputFormat;
import dev.cellguard.mapreduce.GuardedJobs;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.io.ImmutableBytesWritable;
import org.apache.hadoop.hbase.mapreduce.TableMapReduceUtil;
import org.apache.hadoop.hbase.mapreduce.TableMapper;
import org.apache.hadoop.hbase.tool.BulkLoadHFiles;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;
import org.junit.jupiter.api.Test;

class BulkLoadTest {
  private static final byte[] ROW = {'r'};

  private final Site site = Site.shared();
  private final TableName target = site.newTable();
  private final Path files = new Path(site.newPath("files").toUri());

  BulkLoadTest() throws IOException {}

  /** Puts what it reads. */
  public static final class Copier extends TableMapper<ImmutableBytesWritable, Put> {
    @Override
    protected void map(ImmutableBytesWritable key, Result row, Context context)
        throws IOException, InterruptedException {
      context.write(key, new Put(row.getRow()).addColumn(FAMILY, Sample.COLUMN, row.value()));
    }
  }

  @Test
  void aJobReadsASnapshotAndWritesFilesThatLoad() throws Exception {
    Job job = Job.getInstance(site.hooked());
    TableMapReduceUtil.initTableSnapshotMapperJob(
        site.snapshot(site.newSampleTable()),
        new Scan(),
        Copier.class,
        ImmutableBytesWritable.class,
        Put.class,
        job,
        false,
        new Path(site.newPath("restored").toUri()));
    GuardedJobs.prepare(job);
    assertThat(job.getConfiguration().get("tmpjars"))
        .containsPattern("/cellguard-\\d")
        .contains("/cellguard-mapreduce-");
    writeFiles(job);

    assertThat(job.waitForCompletion(false)).isTrue();
    assertThat(job.getCounters().findCounter("HBaseCounters", "ROWS_SCANNED").getValue())
        .isEqualTo(Sample.values().length);
    BulkLoadHFiles.create(site.hooked()).bulkLoad(target, files);
    Sample.assertTableWithoutObjects(site, target);
  }

  @Test
  void aRowWithSeveralLargeColumnsStaysInOrderAndWholeAcrossFiles() throws Exception {
    List<Sample> samples =
        List.of(Sample.RANDOM12, Sample.SMALL, Sample.RANDOM30, Sample.LOGS12, Sample.RANDOM12);
    TaskAttemptContext task = task(site.hooked());
    GuardedHFileOutputFormat format = new GuardedHFileOutputFormat();
    RecordWriter<ImmutableBytesWritable, Cell> writer = format.getRecordWriter(task);
    for (byte column = 0; column < samples.size(); column++) {
      write(writer, new KeyValue(ROW, FAMILY, new byte[] {column}, samples.get(column).value()));
      if (column == 3) {
        writer.write(null, null);
      }
    }
    load(format, writer, task);

    Result row = site.guarded(target).get(new Get(ROW));
    assertThat(row.size()).isEqualTo(samples.size());
    for (byte column = 0; column < samples.size(); column++) {
      samples.get(column).assertIs(row.getValue(FAMILY, new byte[] {column}));
    }
    assertThat(Arrays.stream(site.stock(target).get(new Get(ROW)).rawCells()))
        .allMatch(cell -> cell.getValueLength() < 10 << 20);
  }

  @Test
  void aTableThatMayGetNoEnvelopesGetsPlainCells() throws Exception {
    Configuration conf = site.hooked();
    conf.set("cellguard.write.tables", "none");
    TaskAttemptContext task = task(conf);
    GuardedHFileOutputFormat format = new GuardedHFileOutputFormat();
    RecordWriter<ImmutableBytesWritable, Cell> writer = format.getRecordWriter(task);

    write(writer, new KeyValue(ROW, FAMILY, ROW, Sample.LOGS12.value()));
    load(format, writer, task);

    Sample.LOGS12.assertIs(site.stock(target).get(new Get(ROW)).value());
  }

  @Test
  void anEnvelopeFromAnUnguardedReaderIsRefused() throws Exception {
    site.guarded(target).put(Sample.RANDOM12.put());
    Cell envelope = site.stock(target).get(new Get(Sample.RANDOM12.row())).rawCells()[0];
    TaskAttemptContext task = task(site.hooked());
    RecordWriter<ImmutableBytesWritable, Cell> writer =
        new GuardedHFileOutputFormat().getRecordWriter(task);

    assertThatThrownBy(() -> write(writer, envelope)).isInstanceOf(RefusedException.class);
    writer.close(task);
  }

  private static void write(RecordWriter<ImmutableBytesWritable, Cell> writer, Cell cell)
      throws IOException, InterruptedException {
    writer.write(new ImmutableBytesWritable(ROW), cell);
  }

  private void load(
      GuardedHFileOutputFormat format, RecordWriter<?, ?> writer, TaskAttemptContext task)
      throws IOException, InterruptedException {
    writer.close(task);
    format.getOutputCommitter(task).commitTask(task);
    format.getOutputCommitter(task).commitJob(task);
    BulkLoadHFiles.create(site.hooked()).bulkLoad(target, files);
  }

  private TaskAttemptContext task(Configuration conf) throws IOException {
    Job job = Job.getInstance(conf);
    job.setMapOutputValueClass(KeyValue.class);
    writeFiles(job);
    return new TaskAttemptContextImpl(job.getConfiguration(), new TaskAttemptID());
  }

  private void writeFiles(Job job) throws IOException {
    GuardedHFileOutputFormat.configureIncrementalLoad(
        job, site.guarded(target), site.stockConnection().getRegionLocator(target));
    FileOutputFormat.setOutputPath(job, files);
  }
}
