package dev.cellguard.ecosystem;

import static dev.cellguard.ecosystem.Sample.COLUMN;
import static dev.cellguard.ecosystem.Sample.FAMILY;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cellguard.Cellguard;
import dev.cellguard.testing.LogCapture;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.filter.ColumnPrefixFilter;
import org.apache.hadoop.hbase.mapreduce.CopyTable;
import org.apache.hadoop.hbase.mapreduce.HashTable;
import org.apache.hadoop.hbase.mapreduce.Import;
import org.apache.hadoop.hbase.mapreduce.SyncTable;
import org.apache.hadoop.mapreduce.Job;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** HBase's tools for copying tables, with the hook and no other setting. */
class MapReduceToolsTest {
  private static final Site SITE = Site.shared();
  private static final String ONLY_DATA =
      "-Dimport.filter.class=" + ColumnPrefixFilter.class.getName();
  private static TableName source;
  private static Path hookedDump;
  private static Path stockDump;

  private final TableName target = SITE.newTable();

  MapReduceToolsTest() throws IOException {}

  @BeforeAll
  static void dump() throws Exception {
    source = SITE.newSampleTable();
    hookedDump = Tools.export(SITE.hooked(), source, SITE.newPath("dump"));
    stockDump = Tools.export(SITE.unhooked(), source, SITE.newPath("dump"));
  }

  @Test
  void aDumpTakenWithTheHookRestoresThroughAColumnFilter() throws Exception {
    Tools.succeeds(
        SITE.hooked(), new Import(), ONLY_DATA, "-Dimport.filter.args=data", target, hookedDump);
    Sample.assertTable(SITE, target);
  }

  @Test
  void aDumpTakenWithoutTheHookRestores() throws Exception {
    Tools.succeeds(SITE.hooked(), new Import(), target, stockDump);
    Sample.assertTable(SITE, target);
  }

  @Test
  void aDumpInBatchesRestoresEvenIfTasksShareItsRows() throws Exception {
    Configuration batched = SITE.unhooked();
    batched.setInt("hbase.export.scanner.batch", 1);
    Path dump = Tools.export(batched, source, SITE.newPath("dump"));

    Tools.succeeds(SITE.hooked(), new Import(), target, dump);
    Sample.assertTable(SITE, target);

    TableName shared = SITE.newTable();
    String smallTasks = "-Dmapreduce.input.fileinputformat.split.maxsize=" + (5 << 20);
    Tools.succeeds(SITE.hooked(), new Import(), smallTasks, shared, dump);
    Sample.assertTable(SITE, shared);
  }

  @Test
  void aFilterThatWouldPartAnEnvelopeFromItsChunksFailsTheImport() throws Exception {
    try (LogCapture log = LogCapture.start()) {
      int status =
          Tools.status(
              SITE.hooked(),
              new Import(),
              ONLY_DATA,
              "-Dimport.filter.args=data",
              target,
              stockDump);

      assertThat(status).isNotZero();
      assertThat(log.lines()).anyMatch(line -> line.contains("without its chunks"));
    }
    assertThat(SITE.stock(target).exists(new Get(Sample.RANDOM12.row()))).isFalse();
  }

  @Test
  void copyTable() throws Exception {
    Tools.succeeds(SITE.hooked(), new CopyTable(), "--new.name=" + target, source);
    Sample.assertTable(SITE, target);
  }

  @Test
  void copyTableFromASnapshot() throws Exception {
    Tools.succeeds(
        SITE.hooked(),
        new CopyTable(),
        "--snapshot",
        "--new.name=" + target,
        SITE.snapshot(source));
    Sample.assertTable(SITE, target);
  }

  @Test
  void syncTableMendsWhatHashTableFindsDifferent() throws Exception {
    // One value is there already in another envelope, and one differs only in its last byte.
    for (Sample sample : new Sample[] {Sample.LOGS12, Sample.RANDOM12}) {
      Result row = SITE.guarded(source).get(new Get(sample.row()));
      byte[] value = row.value();
      value[value.length - 1] ^= (byte) (sample == Sample.RANDOM12 ? 1 : 0);
      long timestamp = row.rawCells()[0].getTimestamp();
      SITE.guarded(target).put(new Put(sample.row()).addColumn(FAMILY, COLUMN, timestamp, value));
    }
    Get equal = new Get(Sample.LOGS12.row()).addColumn(FAMILY, COLUMN);
    byte[] envelope = SITE.stock(target).get(equal).value();
    Path hashes = SITE.newPath("hashes");

    Tools.succeeds(SITE.hooked(), new HashTable(SITE.hooked()), source, hashes);
    Tools.succeeds(SITE.hooked(), new SyncTable(SITE.hooked()), hashes, source, target);

    Sample.assertTable(SITE, target);
    assertThat(SITE.stock(target).get(equal).value())
        .as("the equal value's cell")
        .isEqualTo(envelope);
  }

  @Test
  void oneSettingShipsTheJarWithEveryTool() throws Exception {
    String jar = Cellguard.class.getProtectionDomain().getCodeSource().getLocation().toString();
    Configuration conf = SITE.hooked();
    conf.set("tmpjars", jar);

    Job job =
        Import.createSubmittableJob(conf, new String[] {target.toString(), hookedDump.toString()});

    assertThat(job.getConfiguration().getStrings("tmpjars")).contains(jar).hasSizeGreaterThan(1);
  }
}
