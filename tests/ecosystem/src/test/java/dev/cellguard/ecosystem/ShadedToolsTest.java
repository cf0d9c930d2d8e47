package dev.cellguard.ecosystem;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.filter.ValueFilter;
import org.apache.hadoop.hbase.mapreduce.Import;
import org.apache.hadoop.hbase.tool.BulkLoadHFiles;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The same jars serve jobs on hbase-shaded-mapreduce, which is what `hbase mapredcp` gives. */
@Tag("clients")
class ShadedToolsTest {
  private final Site site = Site.shared();

  @Test
  void importOfADumpTakenWithoutTheHook() throws Exception {
    Path dump = Tools.export(site.unhooked(), site.newSampleTable(), site.newPath("dump"));
    TableName target = site.newTable();
    String onValues = "-Dimport.filter.class=" + ValueFilter.class.getName();

    assertThat(Program.java(site, "hadoop", Import.class.getName(), onValues, target, dump).fails())
        .contains("would be shown envelopes");
    Program.java(site, "hadoop", Import.class.getName(), target, dump).succeeds();

    Sample.assertTable(site, target);
  }

  @Test
  void snapshotScanAndBulkLoad() throws Exception {
    TableName target = site.newTable();
    Path files = site.newPath("files");

    Program.java(
            site,
            "hadoop",
            "dev.cellguard.programs.SnapshotToFiles",
            site.snapshot(site.newSampleTable()),
            site.newPath("restored").toUri(),
            target,
            files.toUri())
        .succeeds();

    BulkLoadHFiles.create(site.hooked())
        .bulkLoad(target, new org.apache.hadoop.fs.Path(files.toUri()));
    Sample.assertTableWithoutObjects(site, target);
  }
}
