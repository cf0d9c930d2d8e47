package dev.cellguard.programs;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;

import dev.cellguard.mapreduce.GuardedSnapshotInputFormat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.io.ImmutableBytesWritable;
import org.apache.hadoop.hbase.mapreduce.TableInputFormat;
import org.apache.hadoop.hbase.mapreduce.TableMapReduceUtil;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.mapreduce.Job;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.ForeachFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Queries a table through hbase-spark, copies it, and scans its snapshot. */
public final class SparkQueries {
  private static final String FORMAT = "org.apache.hadoop.hbase.spark";
  private static final String COLUMNS = "key STRING :key, data BINARY f:data";

  private SparkQueries() {}

  /** Takes two tables, a snapshot, where to restore it, the samples' directory and the results'. */
  public static void main(String[] arguments) throws Exception {
    Path out = Path.of(arguments[5]);
    try (SparkSession spark =
        SparkSession.builder()
            .master("local[1]")
            .config("spark.ui.enabled", false)
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.log.level", "WARN")
            .getOrCreate()) {
      byte[] wanted = Files.readAllBytes(Path.of(arguments[4], "logs12"));
      for (boolean pushDown : new boolean[] {true, false}) {
        Dataset<Row> rows = read(spark, arguments[0], pushDown);
        Path results = out.resolve("pushdown-" + pushDown);
        save(rows, results.resolve("all"));
        save(rows.where("data IS NOT NULL"), results.resolve("not-null"));
        save(rows.where("key = 'random12'"), results.resolve("key"));
        save(rows.where("key > 'logs12' AND key < 'small'"), results.resolve("range"));
        save(rows.where(col("data").equalTo(lit(wanted))), results.resolve("value"));
      }
      read(spark, arguments[0], true)
          .write()
          .format(FORMAT)
          .option("hbase.table", arguments[1])
          .option("hbase.columns.mapping", COLUMNS)
          .option("hbase.spark.use.hbasecontext", false)
          .save();
      scanSnapshot(spark, arguments[2], arguments[3], out.resolve("snapshot"));
    }
    System.exit(0);
  }

  private static Dataset<Row> read(SparkSession spark, String table, boolean pushDown) {
    return spark
        .read()
        .format(FORMAT)
        .option("hbase.table", table)
        .option("hbase.columns.mapping", COLUMNS)
        .option("hbase.spark.use.hbasecontext", false)
        .option("hbase.spark.pushdown.columnfilter", pushDown)
        .load();
  }

  private static void save(Dataset<Row> rows, Path directory) throws IOException {
    String path = Files.createDirectories(directory).toString();
    rows.foreach(
        (ForeachFunction<Row>)
            row -> Files.write(Path.of(path, row.<String>getAs("key")), row.<byte[]>getAs("data")));
  }

  private static void scanSnapshot(
      SparkSession spark, String snapshot, String restoreDirectory, Path directory)
      throws IOException {
    Configuration conf = HBaseConfiguration.create();
    conf.set(TableInputFormat.SCAN, TableMapReduceUtil.convertScanToString(new Scan()));
    Job job = Job.getInstance(conf);
    GuardedSnapshotInputFormat.setInput(
        job, snapshot, new org.apache.hadoop.fs.Path(restoreDirectory));
    String path = Files.createDirectories(directory).toString();
    JavaSparkContext.fromSparkContext(spark.sparkContext())
        .newAPIHadoopRDD(
            job.getConfiguration(),
            GuardedSnapshotInputFormat.class,
            ImmutableBytesWritable.class,
            Result.class)
        .values()
        .foreach(row -> Files.write(Path.of(path, Bytes.toString(row.getRow())), row.value()));
  }
}
