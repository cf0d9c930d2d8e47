package dev.cellguard.ecosystem;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.Waiter;
import org.apache.hadoop.hbase.mapreduce.Export;
import org.apache.hadoop.hbase.tool.BulkLoadHFiles;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/** Runs HBase's MapReduce tools from their command lines, on Hadoop's local runner. */
final class Tools {
  private Tools() {}

  static void succeeds(Configuration conf, Tool tool, Object... arguments) throws Exception {
    assertThat(status(conf, tool, arguments))
        .as("status of %s; -Dcellguard.test.log=warn shows why", tool.getClass().getSimpleName())
        .isZero();
  }

  static int status(Configuration conf, Tool tool, Object... arguments) throws Exception {
    String[] words = Arrays.stream(arguments).map(String::valueOf).toArray(String[]::new);
    return ToolRunner.run(conf, tool, words);
  }

  /** Dumps a table into a directory that does not exist yet. */
  static Path export(Configuration conf, TableName table, Path directory) throws Exception {
    succeeds(conf, new Export(), table, directory);
    return directory;
  }

  /** Loads the files that a tool's bulk mode wrote. */
  static void load(Site site, Path files, TableName table) throws IOException {
    BulkLoadHFiles.create(site.hooked())
        .bulkLoad(table, new org.apache.hadoop.fs.Path(files.toUri()));
  }

  /** Closes the site's write-ahead logs, and copies them all into a new directory. */
  static Path copyLogs(Site site, Path directory) throws IOException {
    List<Path> current = logsIn(site.hbaseRoot().resolve("WALs"));
    for (ServerName server : site.admin().getRegionServers()) {
      site.admin().flushRegionServer(server);
      site.admin().rollWALWriter(server);
    }
    // A roll is only requested. Once it has closed a log whose edits are flushed, that log moves.
    Waiter.waitFor(site.unhooked(), 60_000, () -> current.stream().noneMatch(Files::exists));
    Files.createDirectories(directory);
    for (Path log : logsIn(site.hbaseRoot().resolve("oldWALs"))) {
      Files.copy(log, directory.resolve(log.getFileName()));
    }
    return directory;
  }

  private static List<Path> logsIn(Path directory) throws IOException {
    try (Stream<Path> files = Files.walk(directory)) {
      return files.filter(Tools::isLogOfUserTables).toList();
    }
  }

  private static boolean isLogOfUserTables(Path file) {
    return Files.isRegularFile(file) && file.getFileName().toString().matches("[^.].*\\.\\d+");
  }
}
