package dev.cellguard.ecosystem;

import static dev.cellguard.ecosystem.Sample.COLUMN;
import static dev.cellguard.ecosystem.Sample.FAMILY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cellguard.Cellguard;
import dev.cellguard.errors.RefusedException;
import dev.cellguard.testing.LogCapture;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Append;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.filter.ColumnPrefixFilter;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.filter.FilterBase;
import org.apache.hadoop.hbase.filter.ParseFilter;
import org.apache.hadoop.hbase.filter.PrefixFilter;
import org.apache.hadoop.hbase.mapreduce.CopyTable;
import org.apache.hadoop.hbase.mapreduce.HashTable;
import org.apache.hadoop.hbase.mapreduce.Import;
import org.apache.hadoop.hbase.mapreduce.SyncTable;
import org.apache.hadoop.hbase.mapreduce.TableInputFormat;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.util.Tool;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** HBase's tools for copying tables, with the hook and no other setting. */
class MapReduceToolsTest {
  private static final Site SITE = Site.shared();
  private static final String ONLY_DATA =
      "-Dimport.filter.class=" + ColumnPrefixFilter.class.getName();
  private static final String LONG_VALUES = "-Dimport.filter.class=" + LongValues.class.getName();
  private static final String ROW_PREFIX = "-Dimport.filter.class=" + PrefixFilter.class.getName();
  private static final String ONE_MIB = "-Dimport.filter.args=" + (1 << 20);
  private static final byte[] RENAMED = {'g'};

  private static TableName source;
  private static String snapshot;
  private static Path hookedDump;
  private static Path stockDump;

  private final TableName target = SITE.newTable();

  MapReduceToolsTest() throws IOException {}

  /** Passes the cells whose value is longer than its argument. */
  public static final class LongValues extends FilterBase {
    private final int bytes;

    private LongValues(int bytes) {
      this.bytes = bytes;
    }

    /** Import calls this. */
    public static Filter createFilterFromArguments(ArrayList<byte[]> arguments) {
      byte[] number = ParseFilter.removeQuotesFromByteArray(arguments.get(0));
      return new LongValues(ParseFilter.convertByteArrayToInt(number));
    }

    @Override
    public ReturnCode filterCell(Cell cell) {
      return cell.getValueLength() > bytes ? ReturnCode.INCLUDE : ReturnCode.SKIP;
    }
  }

  /** Passes the rows whose key has its argument at the start, and reads no value. */
  public static final class OwnPrefixFilter extends FilterBase {
    /** Import calls this. */
    public static Filter createFilterFromArguments(ArrayList<byte[]> arguments) {
      return PrefixFilter.createFilterFromArguments(arguments);
    }
  }

  @BeforeAll
  static void dump() throws Exception {
    source = SITE.newSampleTable();
    snapshot = SITE.snapshot(source);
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
    assertParted(new Import(), ONLY_DATA, "-Dimport.filter.args=data", target, stockDump);
  }

  @Test
  void aFilterOnValuesJudgesTheTrueOnesOfADumpTakenWithTheHook() throws Exception {
    Tools.succeeds(SITE.hooked(), new Import(), LONG_VALUES, ONE_MIB, target, hookedDump);

    assertHolds(FAMILY, EnumSet.complementOf(EnumSet.of(Sample.SMALL)));
  }

  @ParameterizedTest
  @EnumSource(names = {"LOGS12", "RANDOM12", "RANDOM30"})
  void aFilterOnValuesIsRefusedEachKindOfEnvelope(Sample sample) throws Exception {
    Configuration oneRow = SITE.unhooked();
    oneRow.set(TableInputFormat.SCAN_ROW_START, sample.key());
    oneRow.set(TableInputFormat.SCAN_ROW_STOP, sample.key() + "!");
    Path dump = Tools.export(oneRow, source, SITE.newPath("dump"));

    assertRefused("would be shown envelopes", new Import(), LONG_VALUES, ONE_MIB, target, dump);
    assertRefused(dump.toString(), new Import(), LONG_VALUES, ONE_MIB, target, dump + "/part-*");
  }

  @Test
  void aFilterThatIsListedAsBlindMayJudgeADumpTakenWithoutTheHook() throws Exception {
    String filter = OwnPrefixFilter.class.getName();

    Tools.succeeds(
        SITE.hooked(),
        new Import(),
        "-Dimport.filter.class=" + filter,
        "-Dimport.filter.args=random",
        "-Dcellguard.filters.blind=" + filter,
        target,
        stockDump);

    assertHolds(FAMILY, EnumSet.of(Sample.RANDOM12, Sample.RANDOM30));
  }

  @Test
  void aFilterOnValuesIsRefusedASnapshot() throws Exception {
    assertRefused(
        "would be shown envelopes",
        new CopyTable(),
        LONG_VALUES,
        ONE_MIB,
        "--snapshot",
        "--new.name=" + target,
        snapshot);
  }

  @Test
  void aBulkLoadRefusesAFilterThatMayKeepPartOfARow() throws Exception {
    String why = "cannot check a bulk load";
    Path files = SITE.newPath("files");
    String bulk = "-Dimport.bulk.output=" + files;

    for (String filter : List.of(ONLY_DATA, LONG_VALUES)) {
      assertRefused(why, new Import(), bulk, filter, ONE_MIB, target, stockDump);
      assertRefused(
          why, new Import(), bulk, "-Dimport.bulk.hasLargeResult=true", filter, target, stockDump);
      assertRefused(
          why,
          new CopyTable(),
          filter,
          ONE_MIB,
          "--snapshot",
          "--bulkload",
          "--new.name=" + target,
          snapshot);
    }
    assertThat(files).doesNotExist();
  }

  @Test
  void aBulkImportKeepsValuesWholeThroughARowFilterAndARenamedFamily() throws Exception {
    Path files = SITE.newPath("files");
    addRenamedFamily();

    Tools.succeeds(
        SITE.hooked(),
        new Import(),
        "-Dimport.bulk.output=" + files,
        ROW_PREFIX,
        "-Dimport.filter.args=random",
        "-D" + Import.CF_RENAME_PROP + "=f:g",
        target,
        stockDump);
    Tools.load(SITE, files, target);

    assertHolds(RENAMED, EnumSet.of(Sample.RANDOM12, Sample.RANDOM30));
  }

  @ParameterizedTest
  @ValueSource(strings = {"--bulkload", "--all.cells"})
  void aSnapshotsCopyKeepsValuesWholeThroughARenamedFamilyAndLimits(String mode) throws Exception {
    addRenamedFamily();

    Tools.succeeds(
        SITE.hooked(),
        new CopyTable(),
        mode,
        "--snapshot",
        "--families=f:g",
        "--versions=1",
        "--starttime=1",
        "--new.name=" + target,
        snapshot);

    assertHolds(RENAMED, EnumSet.allOf(Sample.class));
  }

  @Test
  void aTimeRangeThatPartsAnAppendFromItsChunksFailsTheCopy() throws Exception {
    TableName appended = SITE.newTable();
    byte[] row = Sample.RANDOM12.row();
    SITE.guarded(appended).put(new Put(row).addColumn(FAMILY, COLUMN, 1, Sample.RANDOM12.value()));
    SITE.stock(appended).append(new Append(row).addColumn(FAMILY, COLUMN, COLUMN));

    assertParted(
        new CopyTable(),
        "--snapshot",
        "--starttime=2",
        "--new.name=" + target,
        SITE.snapshot(appended));
  }

  @Test
  void copyTable() throws Exception {
    Tools.succeeds(SITE.hooked(), new CopyTable(), "--new.name=" + target, source);
    Sample.assertTable(SITE, target);
  }

  @Test
  void copyTableFromASnapshot() throws Exception {
    Tools.succeeds(SITE.hooked(), new CopyTable(), "--snapshot", "--new.name=" + target, snapshot);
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

  private void addRenamedFamily() throws IOException {
    SITE.admin().addColumnFamily(target, ColumnFamilyDescriptorBuilder.of(RENAMED));
  }

  private void assertHolds(byte[] family, Set<Sample> samples) throws IOException {
    List<Sample> found = new ArrayList<>();
    try (ResultScanner rows = SITE.guarded(target).getScanner(new Scan())) {
      for (Result row : rows) {
        Sample sample = Sample.ofRow(row.getRow());
        sample.assertIs(row.getValue(family, COLUMN));
        found.add(sample);
      }
    }
    assertThat(found).containsExactlyElementsOf(samples);
  }

  /** The tool must stop before its job starts. */
  private void assertRefused(String why, Tool tool, Object... arguments) throws IOException {
    assertThatThrownBy(() -> Tools.status(SITE.hooked(), tool, arguments))
        .rootCause()
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining(why);
    assertHolds(FAMILY, Set.of());
  }

  private void assertParted(Tool tool, Object... arguments) throws Exception {
    try (LogCapture log = LogCapture.start()) {
      assertThat(Tools.status(SITE.hooked(), tool, arguments)).isNotZero();
      assertThat(log.lines()).anyMatch(line -> line.contains("without its chunks"));
    }
    assertThat(SITE.stock(target).exists(new Get(Sample.RANDOM12.row()))).isFalse();
  }
}
