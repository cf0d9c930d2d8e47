package dev.cellguard.ecosystem;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.hadoop.hbase.TableName;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Flink SQL copies the samples in three ways, each of which ends in the connector's sink. */
@Tag("clients")
class FlinkTest {
  private static final Site SITE = Site.shared();
  private static TableName scanned;
  private static TableName lookedUp;
  private static TableName lookedUpAsync;

  @BeforeAll
  static void runJobs() throws Exception {
    TableName source = SITE.newSampleTable();
    scanned = SITE.newTable();
    lookedUp = SITE.newTable();
    lookedUpAsync = SITE.newTable();
    String keys =
        Sample.keys().stream().map(key -> "('" + key + "')").collect(Collectors.joining(", "));
    Path script =
        Files.write(
            SITE.newPath("script"),
            List.of(
                table("source", source, false),
                table("source_async", source, true),
                table("scanned", scanned, false),
                table("looked_up", lookedUp, false),
                table("looked_up_async", lookedUpAsync, false),
                "CREATE VIEW wanted AS SELECT CAST(k AS STRING) AS k, PROCTIME() AS t FROM (VALUES %s) AS v(k)"
                    .formatted(keys),
                "INSERT INTO scanned SELECT * FROM source",
                lookup("source", "looked_up"),
                lookup("source_async", "looked_up_async")));
    Program.java(SITE, "flink", "dev.cellguard.programs.FlinkSql", script).succeeds();
  }

  @Test
  void scanAndSink() throws Exception {
    Sample.assertTable(SITE, scanned);
  }

  @Test
  void lookupJoin() throws Exception {
    Sample.assertTable(SITE, lookedUp);
  }

  @Test
  void asynchronousLookupJoin() throws Exception {
    Sample.assertTable(SITE, lookedUpAsync);
  }

  private static String table(String name, TableName table, boolean async) {
    return ("CREATE TABLE %s (k STRING, f ROW<data BYTES>, PRIMARY KEY (k) NOT ENFORCED)"
            + " WITH ('connector' = 'hbase-2.2', 'table-name' = '%s', 'lookup.async' = '%b',"
            + " 'zookeeper.quorum' = '127.0.0.1:%d')")
        .formatted(name, table, async, SITE.zooKeeperPort());
  }

  private static String lookup(String source, String target) {
    return ("INSERT INTO %s SELECT w.k, s.f FROM wanted AS w"
            + " JOIN %s FOR SYSTEM_TIME AS OF w.t AS s ON w.k = s.k")
        .formatted(target, source);
  }
}
