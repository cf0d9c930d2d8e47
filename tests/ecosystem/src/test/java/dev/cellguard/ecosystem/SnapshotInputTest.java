package dev.cellguard.ecosystem;

import static dev.cellguard.ecosystem.Sample.FAMILY;
import static org.apache.hadoop.hbase.CompareOperator.EQUAL;
import static org.apache.hadoop.hbase.CompareOperator.NOT_EQUAL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Named.named;

import dev.cellguard.errors.RefusedException;
import dev.cellguard.mapreduce.GuardedJobs;
import dev.cellguard.testing.SampleData;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.filter.BinaryComparator;
import org.apache.hadoop.hbase.filter.ColumnPaginationFilter;
import org.apache.hadoop.hbase.filter.ColumnPrefixFilter;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.filter.FilterList;
import org.apache.hadoop.hbase.filter.KeyOnlyFilter;
import org.apache.hadoop.hbase.filter.PageFilter;
import org.apache.hadoop.hbase.filter.SingleColumnValueExcludeFilter;
import org.apache.hadoop.hbase.filter.SkipFilter;
import org.apache.hadoop.hbase.filter.ValueFilter;
import org.apache.hadoop.hbase.io.encoding.DataBlockEncoding;
import org.apache.hadoop.hbase.mapreduce.IdentityTableMapper;
import org.apache.hadoop.hbase.mapreduce.TableMapReduceUtil;
import org.apache.hadoop.hbase.mapreduce.TableSnapshotInputFormat;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.hbase.util.EnvironmentEdgeManager;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;
import org.apache.hadoop.util.ReflectionUtils;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Our reader gives for a guarded table's snapshot what HBase's gives for a plain twin's. */
class SnapshotInputTest {
  private static final Site SITE = Site.shared();
  private static final byte[] B = {'b'};
  private static String guardedSnapshot;
  private static String plainSnapshot;

  @BeforeAll
  static void fillTwins() throws IOException {
    TableName guarded = SITE.newTable();
    try (Connection connection = ConnectionFactory.createConnection(withLowLimits())) {
      fill(connection.getTable(guarded));
    }
    guardedSnapshot = SITE.snapshot(guarded);
    TableName plain = SITE.newTable();
    fill(SITE.stock(plain));
    plainSnapshot = SITE.snapshot(plain);
  }

  static Stream<Named<Scan>> scans() throws IOException {
    BinaryComparator chunked = new BinaryComparator(value(0, 1, 2));
    return Stream.of(
        named("everything", new Scan()),
        named("all versions", new Scan().readAllVersions()),
        named("the past", new Scan().setTimeRange(0, 2)),
        named("a named column", new Scan().addColumn(FAMILY, B)),
        named("batches", new Scan().setBatch(3)),
        named("reversed", new Scan().setReversed(true)),
        named("an offset", new Scan().setRowOffsetPerColumnFamily(3)),
        named("raw", new Scan().setRaw(true).readVersions(2)),
        named("a whole value", filtered(new ValueFilter(EQUAL, chunked))),
        named("rows without it", filtered(new SkipFilter(new ValueFilter(NOT_EQUAL, chunked)))),
        named(
            "a row test", filtered(new SingleColumnValueExcludeFilter(FAMILY, B, EQUAL, chunked))),
        named("lengths", filtered(new KeyOnlyFilter(true))),
        named("columns by place", filtered(new ColumnPaginationFilter(9, 2))),
        named("hints", filtered(new FilterList(new ColumnPrefixFilter(B), new PageFilter(2)))));
  }

  @ParameterizedTest
  @MethodSource("scans")
  void answersLikeAPlainTable(Scan scan) throws Exception {
    Job ours = job(guardedSnapshot, scan);
    GuardedJobs.prepare(ours);

    assertThat(read(ours)).isNotEmpty().isEqualTo(read(job(plainSnapshot, scan)));
  }

  @Test
  void severalSnapshotsInOneJob() throws Exception {
    Job job = Job.getInstance(SITE.hooked());
    TableMapReduceUtil.initMultiTableSnapshotMapperJob(
        Map.of(guardedSnapshot, List.of(new Scan()), plainSnapshot, List.of(new Scan())),
        IdentityTableMapper.class,
        null,
        null,
        job,
        false,
        restoreDirectory());
    GuardedJobs.prepare(job);

    List<String> once = read(job(plainSnapshot, new Scan()));
    assertThat(read(job)).isEqualTo(Stream.concat(once.stream(), once.stream()).toList());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void valuesThatExpireDuringATaskAreStillRead(boolean mob) throws Exception {
    Duration life = Duration.ofDays(1);
    List<List<String>> twins = new ArrayList<>();
    long now = System.currentTimeMillis();
    for (Configuration conf : List.of(withLowLimits(), SITE.unhooked())) {
      TableName name = SITE.newTable();
      SITE.admin()
          .modifyColumnFamily(
              name,
              ColumnFamilyDescriptorBuilder.newBuilder(FAMILY)
                  .setDataBlockEncoding(DataBlockEncoding.FAST_DIFF)
                  .setMobEnabled(mob)
                  .setMobThreshold(10)
                  .build());
      try (Connection connection = ConnectionFactory.createConnection(conf)) {
        for (int column = 0; column < 4; column++) {
          byte[] qualifier = {(byte) ('a' + column)};
          Put put = new Put(B, now).addColumn(FAMILY, qualifier, value(0, column, 1));
          connection.getTable(name).put(put.setTTL(life.toMillis()));
          SITE.admin().flush(name);
        }
      }
      Job job = job(SITE.snapshot(name), new Scan());
      GuardedJobs.prepare(job);
      twins.add(read(job, life.multipliedBy(2)));
    }

    assertThat(twins.get(0)).hasSize(1).isEqualTo(twins.get(1));
  }

  /** An input format whose records Cellguard cannot decode. */
  public static final class OwnFormat extends TableSnapshotInputFormat {}

  @Test
  void aSubclassOfHBasesInputFormatIsRefused() throws Exception {
    Job job = job(guardedSnapshot, new Scan());
    GuardedJobs.prepare(job);
    GuardedJobs.prepare(job);
    job.setInputFormatClass(OwnFormat.class);

    assertThatThrownBy(() -> GuardedJobs.prepare(job))
        .isInstanceOf(RefusedException.class)
        .hasMessageContainingAll("OwnFormat", "GuardedSnapshotInputFormat");
  }

  private static Configuration withLowLimits() {
    Configuration conf = SITE.hooked();
    conf.set("cellguard.threshold", "4k");
    conf.set("cellguard.external.threshold", "30k");
    return conf;
  }

  /** Column by column: plain, chunked, inline and external. */
  private static byte[] value(int row, int column, long timestamp) {
    long seed = row * 100L + column * 10L + timestamp;
    return column == 2
        ? SampleData.logs(6_000, seed)
        : SampleData.random(column == 0 ? 100 : column * 15_000, seed);
  }

  private static void fill(Table table) throws IOException {
    for (int row = 0; row < 4; row++) {
      Put put = new Put(Bytes.toBytes(row));
      for (int column = 0; column < 4; column++) {
        for (long timestamp = 1; timestamp <= 2; timestamp++) {
          byte[] qualifier = {(byte) ('a' + column)};
          put.addColumn(FAMILY, qualifier, timestamp, value(row, column, timestamp));
        }
      }
      table.put(put);
    }
    table.delete(new Delete(Bytes.toBytes(1)).addColumn(FAMILY, B, 2));
    table.delete(new Delete(Bytes.toBytes(2), 5));
  }

  private static Path restoreDirectory() {
    return new Path(SITE.newPath("restored").toUri());
  }

  private static Scan filtered(Filter filter) {
    return new Scan().setFilter(filter);
  }

  private static Job job(String snapshot, Scan scan) throws IOException {
    Job job = Job.getInstance(SITE.hooked());
    TableMapReduceUtil.initTableSnapshotMapperJob(
        snapshot, scan, IdentityTableMapper.class, null, null, job, false, restoreDirectory());
    return job;
  }

  private static List<String> read(Job job) throws Exception {
    return read(job, Duration.ZERO);
  }

  /** A line for each record that a mapper would get, were it this slow to ask for the first. */
  private static List<String> read(Job job, Duration delay) throws Exception {
    InputFormat<?, ?> format =
        ReflectionUtils.newInstance(job.getInputFormatClass(), job.getConfiguration());
    TaskAttemptContext task =
        new TaskAttemptContextImpl(job.getConfiguration(), new TaskAttemptID());
    List<String> records = new ArrayList<>();
    for (InputSplit split : format.getSplits(job)) {
      try (RecordReader<?, ?> reader = format.createRecordReader(split, task)) {
        reader.initialize(split, task);
        EnvironmentEdgeManager.injectEdge(() -> System.currentTimeMillis() + delay.toMillis());
        while (reader.nextKeyValue()) {
          records.add(reader.getCurrentKey() + " " + describe((Result) reader.getCurrentValue()));
        }
      } finally {
        EnvironmentEdgeManager.reset();
      }
    }
    return records;
  }

  private static List<String> describe(Result row) {
    return row.listCells().stream()
        .map(
            cell ->
                "%s@%d %s #%x"
                    .formatted(
                        Bytes.toStringBinary(CellUtil.cloneQualifier(cell)),
                        cell.getTimestamp(),
                        cell.getType(),
                        Arrays.hashCode(CellUtil.cloneValue(cell))))
        .toList();
  }
}
