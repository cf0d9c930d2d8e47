package dev.cellguard.bench;

import dev.cellguard.bench.Method.Kind;
import dev.cellguard.mapreduce.GuardedHFileOutputFormat;
import dev.cellguard.mapreduce.GuardedSnapshotInputFormat;
import dev.cellguard.testing.EmbeddedHBase;
import dev.cellguard.testing.ScratchTable;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.RegionLocator;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.io.ImmutableBytesWritable;
import org.apache.hadoop.hbase.mapreduce.HFileOutputFormat2;
import org.apache.hadoop.hbase.mapreduce.TableInputFormat;
import org.apache.hadoop.hbase.mapreduce.TableMapReduceUtil;
import org.apache.hadoop.hbase.mapreduce.TableSnapshotInputFormat;
import org.apache.hadoop.hbase.tool.BulkLoadHFiles;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;

/** What one MapReduce task pays to write store files, and to read those of a snapshot. */
final class StoreFilesScenario implements Scenario {
  private static final int ROUNDS = 5;
  private static final int BYTES_PER_TASK = 10 * LargeScenario.VALUE_BYTES;

  @Override
  public String name() {
    return "storefiles";
  }

  @Override
  public String description() {
    return "bulk loads and snapshot scans of 12 and 120 MiB values, against one plain cell each";
  }

  @Override
  public boolean runsByDefault() {
    return false;
  }

  @Override
  public void run(Bench bench) throws Exception {
    for (int multiple : new int[] {1, 10}) {
      for (Map.Entry<String, byte[]> named : bench.values(multiple).entrySet()) {
        java.nio.file.Path directory = Files.createTempDirectory("cellguard-storefiles-");
        try {
          measure(bench, named.getKey(), named.getValue(), new Path(directory.toUri()));
        } finally {
          FileUtil.fullyDelete(directory.toFile());
        }
      }
    }
  }

  private static void measure(Bench bench, String data, byte[] value, Path directory)
      throws Exception {
    Configuration conf = bench.configuration();
    conf.set("hbase.rootdir", EmbeddedHBase.shared().rootDirectory().toUri().toString());
    conf.set("hbase.fs.tmp.dir", new Path(directory, "staging").toString());
    int rows = Math.max(1, BYTES_PER_TASK / value.length);
    double megabytes = (double) rows * value.length / 1e6;
    String title = Bench.title(data, value);
    Comparison loads = bench.compare(title + "bulk load", ROUNDS).each(megabytes, "MB");
    Comparison scans = bench.compare(title + "snapshot scan", ROUNDS).each(megabytes, "MB");
    try (Method cellguard = Kind.ROOMY.open(conf);
        Method oneCell = Kind.ONE_CELL.open(conf)) {
      Tasks guarded = new Tasks(cellguard, true, directory, rows, value);
      Tasks stock = new Tasks(oneCell, false, directory, rows, value);
      loads.add(cellguard.name(), guarded::timeLoad).add(oneCell.name(), stock::timeLoad).run();
      scans.add(cellguard.name(), guarded::timeScan).add(oneCell.name(), stock::timeScan).run();
    }
  }

  /** Runs a format's reader or writer as a task would. Each round has rows of its own. */
  private static final class Tasks {
    private final Method method;
    private final boolean isGuarded;
    private final Path directory;
    private final int rows;
    private final byte[] value;

    Tasks(Method method, boolean isGuarded, Path directory, int rows, byte[] value) {
      this.method = method;
      this.isGuarded = isGuarded;
      this.directory = directory;
      this.rows = rows;
      this.value = value;
    }

    long timeLoad(int round) throws Exception {
      Job job = Job.getInstance(method.configuration());
      job.setMapOutputValueClass(KeyValue.class);
      try (Table table = method.connection().getTable(method.table());
          RegionLocator regions = table.getRegionLocator()) {
        GuardedHFileOutputFormat.configureIncrementalLoad(job, table, regions);
      }
      Path files = new Path(directory, "files-" + name(round));
      FileOutputFormat.setOutputPath(job, files);
      TaskAttemptContext task = taskOf(job);
      HFileOutputFormat2 format =
          isGuarded ? new GuardedHFileOutputFormat() : new HFileOutputFormat2();

      long start = System.nanoTime();
      RecordWriter<ImmutableBytesWritable, Cell> writer = format.getRecordWriter(task);
      for (int row = round * rows; row < (round + 1) * rows; row++) {
        byte[] key = Bytes.toBytes(row);
        writer.write(
            new ImmutableBytesWritable(key),
            new KeyValue(key, ScratchTable.family(), ValueStore.column(), value));
      }
      writer.close(task);
      format.getOutputCommitter(task).commitTask(task);
      format.getOutputCommitter(task).commitJob(task);
      BulkLoadHFiles.create(method.configuration()).bulkLoad(method.table(), files);
      return System.nanoTime() - start;
    }

    long timeScan(int round) throws Exception {
      try (Admin admin = method.connection().getAdmin()) {
        admin.snapshot(name(round), method.table());
        try {
          return timeReader(round);
        } finally {
          admin.deleteSnapshot(name(round));
        }
      }
    }

    private long timeReader(int round) throws IOException, InterruptedException {
      Job job = Job.getInstance(method.configuration());
      Scan range =
          new Scan()
              .withStartRow(Bytes.toBytes(round * rows))
              .withStopRow(Bytes.toBytes((round + 1) * rows));
      job.getConfiguration()
          .set(TableInputFormat.SCAN, TableMapReduceUtil.convertScanToString(range));
      TableSnapshotInputFormat.setInput(job, name(round), new Path(directory, "restored"));
      TableSnapshotInputFormat format =
          isGuarded ? new GuardedSnapshotInputFormat() : new TableSnapshotInputFormat();
      InputSplit split = format.getSplits(job).get(0);
      TaskAttemptContext task = taskOf(job);

      int matches = 0;
      long start = System.nanoTime();
      try (RecordReader<?, Result> reader = format.createRecordReader(split, task)) {
        reader.initialize(split, task);
        while (reader.nextKeyValue()) {
          matches += CellUtil.matchingValue(reader.getCurrentValue().rawCells()[0], value) ? 1 : 0;
        }
      }
      long nanos = System.nanoTime() - start;
      Bench.verify(matches == rows, method.name() + " read back other bytes");
      return nanos;
    }

    private String name(int round) {
      return method.table().getQualifierAsString() + "-" + round;
    }

    private static TaskAttemptContext taskOf(Job job) {
      return new TaskAttemptContextImpl(job.getConfiguration(), new TaskAttemptID());
    }
  }
}
