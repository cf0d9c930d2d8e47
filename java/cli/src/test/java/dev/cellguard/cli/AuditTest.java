package dev.cellguard.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.google.gson.Gson;
import dev.cellguard.Cellguard;
import dev.cellguard.cli.Launcher.Outcome;
import dev.cellguard.internal.maintenance.StoredParts;
import dev.cellguard.jobs.audit.TableAudit;
import dev.cellguard.jobs.audit.TableAudit.LargeCell;
import dev.cellguard.testing.EmbeddedHBase;
import dev.cellguard.testing.SampleData;
import dev.cellguard.testing.ScratchTable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.RegionMetrics;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.Append;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.util.Bytes;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AuditTest {
  private static final TableName KNOWN = TableName.valueOf("audit_known");
  private static final int LIMIT_BYTES = 100_000;
  private static final byte[] F = ScratchTable.family();
  private static final byte[] G = Bytes.toBytes("g");
  private static final byte[] Q = Bytes.toBytes("q");
  private static final int[] SIZES = new int[3000];

  private static Connection stock;

  @TempDir private Path directory;

  private record Output(List<TableAudit> tables) {}

  /** Family f has sizes drawn at random, and g the cells on either side of each boundary. */
  @BeforeAll
  static void fillKnownTable() throws IOException {
    stock = ConnectionFactory.createConnection(EmbeddedHBase.shared().configuration());
    try (Admin admin = stock.getAdmin();
        BufferedMutator writer = stock.getBufferedMutator(KNOWN)) {
      admin.createTable(
          TableDescriptorBuilder.newBuilder(KNOWN)
              .setValue("hbase.server.keyvalue.maxsize", String.valueOf(LIMIT_BYTES))
              .setColumnFamily(ColumnFamilyDescriptorBuilder.of(F))
              .setColumnFamily(
                  ColumnFamilyDescriptorBuilder.newBuilder(G).setMaxVersions(2).build())
              .build(),
          new byte[][] {Bytes.toBytes("row1"), Bytes.toBytes("row2")});
      Random random = new Random(7);
      for (int i = 0; i < SIZES.length; i++) {
        SIZES[i] = i < 100 ? i : (int) Math.min(70_000, Math.exp(7 + 1.3 * random.nextGaussian()));
        byte[] column = Bytes.toBytes("c" + i % 3);
        writer.mutate(new Put(Bytes.toBytes("row" + i)).addColumn(F, column, new byte[SIZES[i]]));
      }
      writer.flush();
      admin.flush(KNOWN);
      // A server counts 24 bytes, and here 5 of row, 1 of family and 1 of qualifier.
      writer.mutate(
          List.of(
              new Put(Bytes.toBytes("row1\1")).addColumn(G, Q, 1, new byte[LIMIT_BYTES - 31]),
              new Put(Bytes.toBytes("row1\1")).addColumn(G, Q, 2, new byte[80_001 - 31]),
              new Put(Bytes.toBytes("row2\1")).addColumn(G, Q, 1, new byte[80_000 - 31]),
              new Put(Bytes.toBytes("gone")).addColumn(G, Q, 1, new byte[LIMIT_BYTES - 30])));
      writer.flush();
      writer.mutate(new Delete(Bytes.toBytes("gone")));
    }
  }

  @AfterAll
  static void disconnect() throws IOException {
    stock.close();
  }

  @Test
  void knownSizesComeOutAndNothingIsWritten() throws IOException {
    long writes = writes(KNOWN);
    int[] sorted = Arrays.stream(SIZES).sorted().toArray();

    TableAudit audit = audit(KNOWN, "--columns", "2", "default:" + KNOWN);

    TableAudit.Family drawn = audit.families().get(0);
    assertThat(drawn.sizes().cells()).isEqualTo(3000);
    assertThat(drawn.sizes().totalBytes()).isEqualTo(Arrays.stream(SIZES).sum());
    assertThat(drawn.sizes().p50Bytes()).isCloseTo(sorted[1499], withinPercentage(1));
    assertThat(drawn.sizes().p99Bytes()).isCloseTo(sorted[2969], withinPercentage(1));
    assertThat(drawn.sizes().maxBytes()).isEqualTo(sorted[2999]);
    assertThat(drawn.columns())
        .extracting(TableAudit.Column::name, column -> column.sizes().cells())
        .containsExactly(tuple("f:c0", 1000L), tuple("f:c1", 1000L));
    assertThat(drawn.otherColumns().cells()).isEqualTo(1000);
    assertThat(audit.largest())
        .hasSize(10)
        .startsWith(new LargeCell("row1\\x01", "g:q", 1, LIMIT_BYTES - 31, LIMIT_BYTES, "plain"));
    assertThat(audit.limit().bytes()).isEqualTo(LIMIT_BYTES);
    assertThat(audit.sizes().nearLimit()).isEqualTo(2);
    assertThat(audit.sizes().nearLimitShare()).isEqualTo(2.0 / 3003);
    assertThat(audit.sizes().overLimit()).isZero();
    assertThat(audit.advice().verdict()).isEqualTo("chunk");
    assertThat(writes(KNOWN)).isEqualTo(writes);
  }

  @Test
  void theTerminalGetsFiguresBarsAndLastTheAdvice() {
    Outcome outcome =
        InProcess.run(
            EmbeddedHBase.shared(), "-Dhbase.client.keyvalue.maxsize=90000", "audit", "" + KNOWN);

    assertThat(outcome.out())
        .startsWith("Table audit_known: 3,003 cells")
        .containsPattern("g:q +3 +253.8 KiB .* 97.6 KiB +3 \\(100%\\)\n")
        .containsPattern("64 KiB +to +128 KiB +3 +\\|#{48}\n")
        .containsPattern("99,969 +111.1% +plain +1 +g:q +row1\\\\x01\n")
        .containsPattern("Advice: Chunk the large values\n.*3 plain cells, with 1 over it");
  }

  @Test
  void aPlainValueTravelsAsFourBytes() throws IOException {
    try (Table table = stock.getTable(KNOWN)) {
      Get get = new Get(Bytes.toBytes("row2\1")).setFilter(StoredParts.lengthsAndEnvelopes());
      assertThat(table.get(get).value()).isEqualTo(Bytes.toBytes(80_000 - 31));
    }
  }

  @Test
  void aSampleHasItsShareOfTheRowsAndSaysSo() {
    TableAudit audit = audit(KNOWN, "--sample", "20%");

    // Nine standard deviations either way.
    assertThat(audit.sizes().cells()).isBetween(400L, 800L);
    assertThat(audit.sample()).isEqualTo(0.2);
    assertThat(audit.advice().details()).last().asString().contains("sample");
  }

  @Test
  void theThrottleHoldsForAllThreadsTogether() {
    double mebibytes = Arrays.stream(SIZES).sum() / (double) (1 << 20);
    long start = System.nanoTime();

    TableAudit audit = audit(KNOWN, "--throttle", String.valueOf(mebibytes / 2));

    assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofSeconds(2));
    assertThat(audit).isEqualTo(audit(KNOWN));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void envelopesCountWithTheirTrueLengthsAndChunksDoNot(boolean mob) throws IOException {
    Configuration conf = EmbeddedHBase.shared().configuration();
    conf.set("cellguard.threshold", "64k");
    conf.set("cellguard.external.root", directory.toUri().toString());
    conf.set("cellguard.external.threshold", "500k");
    var family = ColumnFamilyDescriptorBuilder.newBuilder(F).setMobEnabled(mob).setMobThreshold(50);
    try (ScratchTable scratch =
            ScratchTable.create(stock, table -> table.modifyColumnFamily(family.build()));
        Connection guarded = Cellguard.connect(conf);
        Table writer = guarded.getTable(scratch.name());
        Table raw = stock.getTable(scratch.name())) {
      writer.put(put("external", SampleData.random(900_000, 1)));
      writer.put(put("chunks", SampleData.random(300_000, 2)));
      writer.put(put("inline", SampleData.logs(200_000, 3)));
      writer.put(put("plain", new byte[60_000]));
      writer.put(put("four", new byte[] {1, 2, 3, 4}));
      byte[] damaged = raw.get(new Get(Bytes.toBytes("inline"))).value();
      damaged[85] ^= 1;
      raw.put(put("damaged", damaged));
      raw.append(new Append(Bytes.toBytes("inline")).addColumn(F, Q, new byte[7]));
      scratch.flush();

      TableAudit audit = audit(scratch.name());

      assertThat(audit.largest())
          .extracting(LargeCell::row, LargeCell::valueBytes, LargeCell::placement)
          .containsExactly(
              tuple("external", 900_000L, "external"),
              tuple("chunks", 300_000L, "chunks"),
              tuple("inline", 200_007L, "inline"),
              tuple("plain", 60_000L, "plain"),
              tuple("damaged", (long) damaged.length, "unreadable"),
              tuple("four", 4L, "plain"));
      assertThat(audit.families().get(0).columns()).hasSize(1);
      assertThat(audit.chunkCells()).isEqualTo(5);
      // Each chunk has 16 bytes that authenticate it.
      assertThat(audit.chunkBytes()).isEqualTo(300_000 + 5 * 16);
      assertThat(audit.advice().verdict()).isEqualTo("leave");
      assertThat(audit.advice().details()).last().asString().contains("cellguard verify");
    }
  }

  @Test
  void memoryGrowsWithNeitherRowsNorColumns() throws Exception {
    try (ScratchTable scratch = ScratchTable.create(stock);
        BufferedMutator writer = stock.getBufferedMutator(scratch.name())) {
      // One row has 50 MB of qualifiers, and so have all the others together.
      for (int i = 50_000; i > 0; i--) {
        byte[] column = Bytes.padTail(Bytes.toBytes(i), 1000);
        writer.mutate(new Put(Bytes.toBytes("wide")).addColumn(F, column, Q));
        writer.mutate(new Put(Bytes.toBytes(-i)).addColumn(F, Bytes.add(Q, column), Q));
      }
      writer.flush();

      Outcome outcome =
          Launcher.run(
              directory,
              "CELLGUARD_OPTS=-Xmx48m cellguard --config= -D hbase.zookeeper.quorum=127.0.0.1:"
                  + (EmbeddedHBase.shared().zooKeeperPort() + " audit --json " + scratch.name()));

      TableAudit.Family family = parse(outcome).families().get(0);
      assertThat(family.sizes().cells()).isEqualTo(100_000);
      assertThat(family.otherColumns().cells()).isEqualTo(99_900);
    }
  }

  @Test
  void thePageShowsMarkupAsTextAndLoadsNothing() throws IOException {
    String row = "</td><script>alert(1)</script>&amp;%s";
    String family = "<b>\"f";
    String qualifier = "'\"><img src=x onerror=alert(1)>";
    Path file = directory.resolve("audit page.html");
    try (ScratchTable empty = ScratchTable.create(stock);
        ScratchTable scratch =
            ScratchTable.create(
                stock, table -> table.setColumnFamily(ColumnFamilyDescriptorBuilder.of(family)));
        Table table = stock.getTable(scratch.name())) {
      table.put(
          new Put(Bytes.toBytes(row))
              .addColumn(Bytes.toBytes(family), Bytes.toBytes(qualifier), new byte[0]));

      Outcome outcome =
          InProcess.run(
              EmbeddedHBase.shared(),
              "audit",
              "--html=" + file,
              "" + scratch.name(),
              "" + empty.name(),
              "" + KNOWN);

      assertThat(outcome.status()).as(outcome.err()).isZero();
    }
    Document page = Jsoup.parse(file);
    assertThat(page.select("script, img, link, section b, [src], [onerror]")).isEmpty();
    assertThat(page.select(".largest td").eachText()).contains(row, family + ":" + qualifier);
    assertThat(page.select("section")).hasSize(3);
    assertThat(page.select("svg.histogram")).hasSize(3);
    assertThat(page.select("#audit_known .advice h3").text()).isEqualTo("Chunk the large values");
    assertThat(page.html()).doesNotContain("NaN", "Infinity", "http:", "https:");
  }

  @ParameterizedTest
  @CsvSource({
    "--sample=5, --sample must be",
    "--sample=0, --sample must be",
    "'--sample=0,5', --sample must be",
    "--throttle=0, --throttle must be",
    "--throttle=NaN, --throttle must be",
    "--columns=-1, --columns must be",
    "--largest=0, --largest must be",
    "--reads=often, --reads must be",
    "--html=., it is a directory",
    "--html=absent/page.html, no such directory"
  })
  void aBadOptionIsRefusedBeforeAnyReading(String option, String message) {
    Outcome outcome = InProcess.run(EmbeddedHBase.shared(), "audit", option, "absent");

    assertThat(outcome.err()).contains(message).hasLineCount(1);
    assertThat(outcome.status()).isEqualTo(2);
  }

  private static Put put(String row, byte[] value) {
    return new Put(Bytes.toBytes(row)).addColumn(F, Q, value);
  }

  private static long writes(TableName table) throws IOException {
    try (Admin admin = stock.getAdmin()) {
      return admin.getRegionMetrics(admin.getRegionServers().iterator().next(), table).stream()
          .mapToLong(RegionMetrics::getWriteRequestCount)
          .sum();
    }
  }

  private static TableAudit audit(TableName table, String... more) {
    List<String> arguments = new ArrayList<>(List.of("audit", "--json", table.toString()));
    Stream.of(more).forEach(arguments::add);
    return parse(InProcess.run(EmbeddedHBase.shared(), arguments.toArray(String[]::new)));
  }

  private static TableAudit parse(Outcome outcome) {
    assertThat(outcome.status()).as(outcome.err()).isZero();
    List<TableAudit> tables = new Gson().fromJson(outcome.out(), Output.class).tables();
    assertThat(tables).hasSize(1);
    return tables.get(0);
  }
}
