package dev.cellguard.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cellguard.Cellguard;
import dev.cellguard.cli.Launcher.Outcome;
import dev.cellguard.internal.maintenance.StoredParts;
import dev.cellguard.testing.EmbeddedHBase;
import dev.cellguard.testing.SampleData;
import dev.cellguard.testing.ScratchTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * What the commands that only look say of a cluster in which some values have lost their blocks.
 */
class SoundnessTest {
  private static final byte[] F = ScratchTable.family();
  private static final byte[] ROW = Bytes.toBytes("r");

  @TempDir private static Path root;
  private static EmbeddedHBase server;

  /** A server of their own, since the commands go through all of its tables. */
  @BeforeAll
  static void fillTables() throws IOException {
    server = EmbeddedHBase.start();
    Configuration conf = server.configuration();
    conf.set("cellguard.threshold", "64k");
    conf.set("cellguard.external.threshold", "500k");
    conf.set("cellguard.external.root", root.toUri().toString());
    try (Connection guarded = Cellguard.connect(conf);
        Connection stock = ConnectionFactory.createConnection(conf);
        Admin admin = stock.getAdmin()) {
      for (String name : List.of("damaged", "off", "small", "sound")) {
        TableName table = TableName.valueOf(name);
        admin.createTable(
            TableDescriptorBuilder.newBuilder(table)
                .setColumnFamily(ColumnFamilyDescriptorBuilder.of(F))
                .build());
        Put put = new Put(ROW, 7).addColumn(F, Bytes.toBytes("plain"), ROW);
        if (name.equals("damaged") || name.equals("sound")) {
          put.addColumn(F, Bytes.toBytes("chunked"), SampleData.random(256 << 10, 1));
          put.addColumn(F, Bytes.toBytes("external"), SampleData.random(768 << 10, 2));
        }
        guarded.getTable(table).put(put);
      }
      admin.disableTable(TableName.valueOf("off"));
      loseBlocks(stock.getTable(TableName.valueOf("damaged")));
    }
  }

  @AfterAll
  static void stopServer() {
    server.close();
  }

  @Test
  void verifySaysWhichTablesHoldLargeValuesAndWhetherTheyAreSound() {
    assertThat(run(7, "verify").out())
        .containsPattern("damaged +2 +0 B +2 cannot be read\n")
        .containsPattern("small +0 +0 B +-\n")
        .containsPattern("sound +2 +1 MiB +sound\n")
        .containsPattern("valueBytes +1048576 \\(1 MiB\\)")
        .contains("table off is not enabled");
    assertThat(run(0, "verify --json sound small").out())
        .contains("{\"table\":\"sound\",\"values\":2,\"valueBytes\":1048576,\"badValues\":0}");
  }

  @Test
  void inspectSaysWhetherAValueCanBeRead() {
    for (String column : List.of("f:chunked", "f:external")) {
      assertThat(run(0, "inspect sound r " + column).out()).containsPattern("state +sound");
      assertThat(run(6, "inspect damaged r " + column).out()).containsPattern("state +damaged");
      assertThat(run(0, "inspect --quick damaged r " + column).out())
          .containsPattern("state +unchecked");
    }
    Outcome rootless = InProcess.run(server, "inspect", "sound", "r", "f:external");
    assertThat(rootless.status()).isZero();
    assertThat(rootless.out())
        .containsPattern("state +unchecked")
        .contains("cellguard.external.root");
  }

  @Test
  void inspectListsARow() {
    assertThat(run(6, "inspect damaged r").out())
        .containsPattern("f:chunked +7 +chunks +256 KiB .* damaged\n")
        .containsPattern("f:external +7 +external +768 KiB .* damaged\n")
        .containsPattern("f:plain +7 +plain +1 B +1 B +sound\n");
    assertThat(run(0, "inspect sound r").out()).containsPattern("hiddenBytes +26\\d{4} ");
    assertThat(run(3, "inspect --timestamp 8 sound r").err())
        .contains("no cell in table sound, row r");
  }

  @Test
  void auditTakesEveryTableAndLeavesOutEmptyBars() {
    assertThat(run(0, "audit").out())
        .contains(
            "Skipped: table off is not enabled",
            "Table damaged:",
            "Table small:",
            "Table sound:",
            " ...\n")
        .doesNotContain(" 0  |");
  }

  @Test
  void auditDoesNotPassOverMissingBlocks() {
    assertThat(run(0, "audit --json damaged").out())
        .contains("\"missingValues\":2", "\"verdict\":\"repair\"");
    assertThat(run(0, "audit --json sound").out())
        .contains("\"missingValues\":0", "\"verdict\":\"leave\"");
  }

  @Test
  void aPlanToUnwrapCountsTheValuesThatTheLimitHoldsBack() {
    assertThat(run(7, "-Dhbase.server.keyvalue.maxsize=100000 unwrap sound").out())
        .containsPattern("values +2\n")
        .containsPattern("aboveLimit +2\n");
  }

  private static void loseBlocks(Table table) throws IOException {
    Result row = table.get(new Get(ROW));
    Delete chunks = new Delete(ROW);
    row.listCells().stream()
        .filter(cell -> StoredParts.isReserved(cell) && cell.getValueLength() > 1000)
        .forEach(chunk -> chunks.addColumns(F, CellUtil.cloneQualifier(chunk)));
    table.delete(chunks);
    String id =
        Cellguard.inspect(row.getColumnLatestCell(F, Bytes.toBytes("external")))
            .writeId()
            .orElseThrow();
    try (Stream<Path> files = Files.walk(root)) {
      Files.delete(
          files.filter(file -> file.endsWith(id.substring(30) + "/" + id)).findAny().orElseThrow());
    }
  }

  private static Outcome run(int status, String command) {
    Outcome outcome =
        InProcess.run(
            server, ("-Dcellguard.external.root=" + root.toUri() + " " + command).split(" "));
    assertThat(outcome.status()).as("%s: %s", command, outcome).isEqualTo(status);
    return outcome;
  }
}
