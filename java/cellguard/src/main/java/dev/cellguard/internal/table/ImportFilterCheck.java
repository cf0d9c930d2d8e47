package dev.cellguard.internal.table;

import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.codec.Marks;
import dev.cellguard.internal.config.Settings;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.PathFilter;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.filter.ColumnPrefixFilter;
import org.apache.hadoop.hbase.filter.InclusiveStopFilter;
import org.apache.hadoop.hbase.filter.MultipleColumnPrefixFilter;
import org.apache.hadoop.hbase.filter.PrefixFilter;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.util.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Stops an Import or CopyTable whose filter would be wrong about stored cells.
 *
 * <p>The filter runs in HBase's mapper, before Cellguard sees a cell, and what it drops leaves no
 * trace. So the check is made when the tool connects to submit its job. A filter that only drops
 * chunks can be left to {@link CopyAssembler}, but not in a bulk load, which uses no mutator.
 */
public final class ImportFilterCheck {
  private static final String FILTER_KEY = "import.filter.class";
  private static final String COPY_TABLE = "org.apache.hadoop.hbase.mapreduce.CopyTable";
  private static final PathFilter VISIBLE = path -> !path.getName().matches("(?s)[_.].*");

  // The tools quote a filter's arguments, so these are the only stock ones that they can build.
  private static final List<String> ROW_FILTERS =
      Arrays.asList(PrefixFilter.class.getName(), InclusiveStopFilter.class.getName());
  private static final List<String> COLUMN_FILTERS =
      Arrays.asList(ColumnPrefixFilter.class.getName(), MultipleColumnPrefixFilter.class.getName());

  private ImportFilterCheck() {}

  /** Throws if the configuration is that of such a job. It may read the whole dump. */
  public static void check(Configuration conf, Settings settings) throws IOException {
    if (conf.get(FILTER_KEY) == null || conf.get("mapreduce.task.attempt.id") != null) {
      return;
    }
    String input = conf.get("mapreduce.job.inputformat.class", "");
    if (isBulkImport(conf) || (input.isEmpty() && isCalledByCopyTable())) {
      checkBulkLoad(conf);
    } else if (input.endsWith("TableSnapshotInputFormat") && mayReadValues(conf, settings)) {
      throw refuseValues(conf, "a snapshot", "Clone the snapshot, and copy that table");
    } else if (input.endsWith(".SequenceFileInputFormat") && mayReadValues(conf, settings)) {
      checkDump(conf);
    }
  }

  private static boolean isBulkImport(Configuration conf) {
    return conf.get("import.bulk.output") != null && conf.get("import.table.name") != null;
  }

  /** CopyTable connects without its job's settings only for a bulk load, which no setting shows. */
  private static boolean isCalledByCopyTable() {
    return Arrays.stream(Thread.currentThread().getStackTrace())
        .anyMatch(
            frame ->
                frame.getClassName().equals(COPY_TABLE)
                    && frame.getMethodName().equals("createSubmittableJob"));
  }

  /** The input cannot be searched, since these settings do not name it yet. */
  private static void checkBulkLoad(Configuration conf) throws RefusedException {
    if (!ROW_FILTERS.contains(conf.getTrimmed(FILTER_KEY))) {
      throw new RefusedException(
          "The filter "
              + conf.get(FILTER_KEY)
              + " could drop a large value or its chunks, and Cellguard cannot check a bulk load."
              + " Leave out import.bulk.output or --bulkload. If the source has no envelopes, you"
              + " may instead run this job without Cellguard's hook");
    }
  }

  private static void checkDump(Configuration conf) throws IOException {
    for (String input :
        StringUtils.split(conf.get("mapreduce.input.fileinputformat.inputdir", ""))) {
      Path pattern = new Path(StringUtils.unEscapeString(input));
      checkFiles(conf, pattern.getFileSystem(conf).globStatus(pattern, VISIBLE));
    }
  }

  /** Null stands for a missing input, which Hadoop goes on to report. */
  private static void checkFiles(Configuration conf, FileStatus @Nullable [] files)
      throws IOException {
    for (FileStatus file : files == null ? new FileStatus[0] : files) {
      Path path = file.getPath();
      if (file.isDirectory()) {
        checkFiles(conf, path.getFileSystem(conf).listStatus(path, VISIBLE));
      } else if (holdsEnvelope(conf, path)) {
        throw refuseValues(
            conf,
            path + ", which was exported without Cellguard",
            "Import it with no filter, export that table through Cellguard, and filter the new"
                + " dump");
      }
    }
  }

  private static boolean holdsEnvelope(Configuration conf, Path file) throws IOException {
    try (SequenceFile.Reader rows = new SequenceFile.Reader(conf, SequenceFile.Reader.file(file))) {
      while (rows.next((Object) null) != null) {
        Object row = rows.getCurrentValue((Object) null);
        if (row instanceof Result
            && !((Result) row).isEmpty()
            && Arrays.stream(((Result) row).rawCells()).anyMatch(Marks::mayBeEnvelope)) {
          return true;
        }
      }
    }
    return false;
  }

  private static RefusedException refuseValues(Configuration conf, String source, String remedy) {
    return new RefusedException(
        "The filter "
            + conf.get(FILTER_KEY)
            + " would be shown envelopes in place of the large values in "
            + source
            + ". "
            + remedy
            + ". Only if the class never reads a value, list it in cellguard.filters.blind");
  }

  private static boolean mayReadValues(Configuration conf, Settings settings) {
    String filter = conf.getTrimmed(FILTER_KEY);
    return !ROW_FILTERS.contains(filter)
        && !COLUMN_FILTERS.contains(filter)
        && !settings.blindFilters.contains(filter);
  }
}
