package dev.cellguard.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.cellguard.Cellguard;
import dev.cellguard.cli.Launcher.Outcome;
import dev.cellguard.testing.EmbeddedHBase;
import dev.cellguard.testing.PatternStream;
import dev.cellguard.testing.SampleData;
import dev.cellguard.testing.ScratchTable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.io.compress.Compression.Algorithm;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The life of an external value, at the command line. */
class ExternalCommandsTest {
  private static final int VALUE_BYTES = 150 << 20;

  private final Configuration site = new Configuration(false);

  @TempDir private Path directory;
  private TableName table;

  @Test
  void aValueLargerThanTheHeapIsStoredCheckedCollectedAndErased() throws Exception {
    // gc looks at every table that a cluster has, and other tests leave damaged ones.
    try (EmbeddedHBase server = EmbeddedHBase.start();
        Connection stock = ConnectionFactory.createConnection(server.configuration())) {
      table =
          ScratchTable.create(
                  stock,
                  schema ->
                      schema.modifyColumnFamily(
                          ColumnFamilyDescriptorBuilder.newBuilder(ScratchTable.family())
                              .setCompressionType(Algorithm.LZ4)
                              .build()))
              .name();
      site.set("hbase.zookeeper.quorum", "127.0.0.1:" + server.zooKeeperPort());
      site.set("cellguard.external.root", directory.resolve("root").toUri().toString());
      Path conf = Files.createDirectory(directory.resolve("conf"));
      try (OutputStream out = Files.newOutputStream(conf.resolve("hbase-site.xml"))) {
        site.writeXml(out);
      }
      Files.copy(new PatternStream(0, VALUE_BYTES), directory.resolve("in"));

      streamsInAndOut();
      verifyNamesADamagedValue();
      gcRemovesAnOrphan();
      gcSweepsEveryTableThatMayLoseAnObject(stock, server.configuration());
      gcReadsASnapshot(stock, server.rootDirectory());
      purgeErasesTheRow();
    }
  }

  private void streamsInAndOut() throws Exception {
    shell("cat in | cellguard put TABLE r f:q - >report; cellguard get TABLE r f:q | cmp - in");
    JsonObject range = json("get --offset 100m --length 3k TABLE r f:q PART");
    assertThat(range.get("writtenBytes").getAsLong()).isEqualTo(3 << 10);
    assertThat(directory.resolve("part"))
        .hasBinaryContent(new PatternStream(100 << 20, 3 << 10).readAllBytes());
  }

  private void verifyNamesADamagedValue() throws Exception {
    assertThat(json("verify TABLE").get("valueBytes").getAsLong()).isEqualTo(VALUE_BYTES);
    try (FileChannel object = FileChannel.open(objects().get(0), StandardOpenOption.WRITE)) {
      object.truncate(20 << 20);
    }
    Outcome bad = run("verify TABLE");
    assertThat(bad.status()).isEqualTo(7);
    assertThat(bad.out())
        .contains("row r, column f:q", "cut short")
        .containsPattern("badValues +1");

    assertThat(run("get TABLE r f:q PART").status()).isEqualTo(6);
    assertThat(directory.resolve("part")).hasSize(3 << 10);
  }

  private void gcRemovesAnOrphan() throws Exception {
    shell("cd root/*/; mkdir -p 00; echo orphan > 00/" + "0".repeat(32));
    assertThat(run("gc --grace 0").out()).containsPattern("due +1").contains("--execute");
    assertThat(run("gc --grace 0 --chunks-only --execute").status()).isZero();
    Outcome unitless = run("gc --grace 35 --execute");
    assertThat(unitless.status()).isEqualTo(2);
    assertThat(unitless.err()).contains("--grace must be a time").hasLineCount(1);
    assertThat(objects()).hasSize(2);

    assertThat(json("gc TABLE --grace 0s --peers mark --execute").get("dueBytes").getAsLong())
        .isEqualTo(7);
    assertThat(objects()).hasSize(1);
  }

  private void gcSweepsEveryTableThatMayLoseAnObject(Connection stock, Configuration conf)
      throws IOException {
    conf.set("cellguard.threshold", "16k");
    byte[] name = ScratchTable.family();
    try (ScratchTable other = ScratchTable.create(stock)) {
      try (Connection guarded = Cellguard.connect(conf)) {
        guarded
            .getTable(other.name())
            .put(new Put(name).addColumn(name, name, 1, SampleData.random(100_000, 1)));
      }
      stock.getTable(other.name()).put(new Put(name).addColumn(name, name, 2, name));

      assertThat(json("gc TABLE --chunks-only").get("deadChunkBytes").getAsLong()).isZero();
      assertThat(json("gc TABLE").get("deadChunkBytes").getAsLong()).isGreaterThan(100_000);
    }
  }

  /** Through the launcher, whose class path has only a part of what a server has. */
  private void gcReadsASnapshot(Connection stock, Path hbaseRoot) throws Exception {
    try (Admin admin = stock.getAdmin()) {
      admin.snapshot("nightly", table);
      assertThat(json("gc").get("snapshots").getAsLong()).isEqualTo(1);
      shell("cellguard gc --json --hbase-root " + hbaseRoot.toUri() + " >report");
      assertThat(directory.resolve("report"))
          .content()
          .contains("\"snapshots\":1", "\"quarantined\":0");
      admin.deleteSnapshot("nightly");
    }
  }

  private void purgeErasesTheRow() throws Exception {
    assertThat(run("purge TABLE r").out()).contains("Nothing was changed");
    assertThat(objects()).hasSize(1);
    JsonObject report = json("purge TABLE r --execute");
    assertThat(report.getAsJsonArray("objects")).hasSize(1);
    assertThat(report.getAsJsonArray("remains").toString()).contains("major-compacted");
    assertThat(objects()).isEmpty();
  }

  private List<Path> objects() throws IOException {
    try (Stream<Path> files = Files.walk(directory.resolve("root"))) {
      return files.filter(Files::isRegularFile).toList();
    }
  }

  private JsonObject json(String command) {
    Outcome outcome = run(command + " --json");
    assertThat(outcome.status()).as(outcome.err()).isZero();
    return JsonParser.parseString(outcome.out()).getAsJsonObject();
  }

  private Outcome run(String command) {
    Map<String, String> values =
        Map.of("TABLE", table.toString(), "PART", directory.resolve("part").toString());
    List<String> arguments = new ArrayList<>();
    site.forEach(setting -> arguments.add("-D" + setting.getKey() + "=" + setting.getValue()));
    Stream.of(command.split(" ")).forEach(word -> arguments.add(values.getOrDefault(word, word)));
    return InProcess.run(arguments);
  }

  private void shell(String script) throws Exception {
    String smallHeap = "export CELLGUARD_OPTS=-Xmx96m; ";
    assertThat(Launcher.run(directory, smallHeap + script.replace("TABLE", table.toString())))
        .isEqualTo(new Outcome(0, "", ""));
  }
}
