package dev.cellguard.ecosystem;

import static dev.cellguard.ecosystem.Sample.COLUMN;
import static dev.cellguard.ecosystem.Sample.FAMILY;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Append;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.mapreduce.Import;
import org.apache.hadoop.hbase.mapreduce.WALPlayer;
import org.apache.hadoop.hbase.snapshot.ExportSnapshot;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The steps of docs/backup.md: a cluster is backed up, lost with its root, and restored. */
class RestoreDrillTest {
  private static final byte[] DOOMED = Bytes.toBytes("doomed");

  @TempDir private static Path vault;
  private static Site second;
  private static TableName lost;
  private static String earlySnapshot;
  private static String lateSnapshot;

  @BeforeAll
  static void backUpAndLoseTheCluster() throws Exception {
    try (Site first = new Site(Map.of(), Map.of())) {
      lost = first.newTable();
      Table table = first.guarded(lost);
      table.put(Sample.LOGS12.put());
      table.put(new Put(Sample.LOGS30.row()).addColumn(FAMILY, COLUMN, Sample.RANDOM12.value()));
      table.put(new Put(DOOMED).addColumn(FAMILY, COLUMN, Sample.RANDOM12.value()));
      earlySnapshot = exportSnapshot(first);

      // Only the logs have these: a delete, an overwrite, an append and each placement.
      table.delete(new Delete(DOOMED).addColumns(FAMILY, COLUMN));
      table.put(Sample.LOGS30.put());
      putByAppending(table, Sample.RANDOM12);
      table.put(Sample.RANDOM30.put());
      table.put(Sample.SMALL.put());

      lateSnapshot = exportSnapshot(first);
      Tools.export(first.hooked(), lost, vault.resolve("hooked-dump"));
      Tools.export(first.unhooked(), lost, vault.resolve("stock-dump"));
      Tools.copyLogs(first, vault.resolve("logs"));
      FileUtils.copyDirectory(first.objectRoot().toFile(), vault.resolve("objects").toFile());
    }
    String objects = vault.resolve("objects").toUri().toString();
    second = new Site(Map.of(), Map.of("cellguard.external.fallback.roots", objects));
  }

  @AfterAll
  static void stop() throws IOException {
    if (second != null) {
      second.close();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"hooked-dump", "stock-dump"})
  void fromAnExport(String dump) throws Exception {
    TableName table = second.newTable();
    Tools.succeeds(second.hooked(), new Import(), table, vault.resolve(dump));
    assertRestored(table);
  }

  @Test
  void fromASnapshot() throws Exception {
    assertRestored(restoreSnapshot(lateSnapshot));
  }

  @Test
  void fromASnapshotAndTheLogs() throws Exception {
    TableName table = restoreSnapshot(earlySnapshot);
    Tools.succeeds(second.hooked(), new WALPlayer(), vault.resolve("logs"), lost, table);
    assertRestored(table);
  }

  @Test
  void fromTheLogsAsABulkLoad() throws Exception {
    // In this mode the tool looks its one table up by the name in the logs.
    second.newTable(lost);
    Path files = second.newPath("files");

    Tools.succeeds(
        second.hooked(),
        new WALPlayer(),
        "-Dwal.bulk.output=" + files,
        vault.resolve("logs"),
        lost);
    Tools.load(second, files, lost);

    assertRestored(lost);
  }

  private static void putByAppending(Table table, Sample sample) throws IOException {
    byte[] value = sample.value();
    int cut = value.length - 1000;
    table.put(new Put(sample.row()).addColumn(FAMILY, COLUMN, Arrays.copyOf(value, cut)));
    table.append(
        new Append(sample.row())
            .addColumn(FAMILY, COLUMN, Arrays.copyOfRange(value, cut, value.length)));
  }

  private static String exportSnapshot(Site site) throws Exception {
    String snapshot = site.snapshot(lost);
    copySnapshot(site, snapshot, site.hbaseRoot(), vault.resolve("snapshots"));
    return snapshot;
  }

  private static TableName restoreSnapshot(String snapshot) throws Exception {
    copySnapshot(second, snapshot, vault.resolve("snapshots"), second.hbaseRoot());
    TableName table = TableName.valueOf(Site.freshName("restored"));
    second.admin().cloneSnapshot(snapshot, table);
    return table;
  }

  private static void copySnapshot(Site site, String snapshot, Path from, Path to)
      throws Exception {
    Tools.succeeds(
        site.hooked(),
        new ExportSnapshot(),
        // The local file system has no checksums to compare.
        "--no-checksum-verify",
        "--snapshot",
        snapshot,
        "--copy-from",
        from.toUri(),
        "--copy-to",
        to.toUri());
  }

  private static void assertRestored(TableName table) throws Exception {
    Sample.assertTable(second, table);
    second.cellguard("verify", table.getNameAsString()).succeeds();
  }
}
