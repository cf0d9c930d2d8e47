package dev.cellguard.cli;

import static dev.cellguard.cli.Patient.FAMILY;
import static dev.cellguard.cli.Patient.table;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cellguard.cli.Launcher.Outcome;
import dev.cellguard.cli.Patient.Chart;
import dev.cellguard.cli.doctor.Diagnosis;
import dev.cellguard.cli.doctor.Doctor;
import dev.cellguard.testing.EmbeddedHBase;
import dev.cellguard.testing.Masters;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.hbase.ClusterMetrics;
import org.apache.hadoop.hbase.ServerMetrics;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.Size;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One server starts healthy and is made ever more ill, so the order of the tests matters. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class DoctorTest {
  private static final double MEMSTORE_SHARE = 0.01;

  private static Patient patient;
  private static long patientPid;

  /** Two region servers with bad settings. */
  private static Patient misconfigured;

  @BeforeAll
  static void startServers() throws IOException {
    List<ProcessHandle> others = ProcessHandle.current().children().toList();
    patient =
        new Patient(
            Map.of(
                "hbase.regionserver.global.memstore.size", String.valueOf(MEMSTORE_SHARE),
                "hfile.block.cache.size", "0.0005",
                // A busy machine can hold a process up for the default of one second.
                "jvm.pause.info-threshold.ms", "5000"));
    patientPid =
        ProcessHandle.current()
            .children()
            .filter(child -> !others.contains(child))
            .findAny()
            .orElseThrow()
            .pid();
    misconfigured =
        new Patient(
            Map.of(
                "hbase.regionservers", "2",
                "hbase.master.wait.on.regionservers.mintostart", "2",
                "hbase.master.wait.on.regionservers.maxtostart", "2",
                "hbase.server.keyvalue.maxsize", String.valueOf(100 << 20),
                "hbase.ipc.max.request.size", String.valueOf(64 << 20),
                "hbase.client.connection.impl", "dev.cellguard.GuardedConnection"));
  }

  @AfterAll
  static void stopServers() throws IOException {
    patient.close();
    misconfigured.close();
  }

  @Test
  @Order(1)
  void aHealthyClusterUnderEvenLoadPassesEveryCheck() throws IOException {
    patient.admin.createTable(table("even").build(), splits(1000, 2000));
    patient.write("even", 0, 3000, 10);
    patient.admin.flush(TableName.valueOf("even"));
    read("even");

    Chart chart = patient.examineUntil(seen -> seen.unchecked().isEmpty());

    assertThat(chart.findings()).isEmpty();
    assertThat(chart.unchecked()).isEmpty();
    assertThat(chart.passed()).hasSize(16);
    assertThat(InProcess.run(patient.server, "doctor").out()).startsWith("No findings.\nPassed: ");
  }

  @ParameterizedTest
  @Order(2)
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          hbase.client.keyvalue.maxsize=0        | cell-limits limit-raised | limit is off and the server
          hbase.client.keyvalue.maxsize=10485759 | cell-limits  | 10,485,759 bytes and the server
          hbase.client.write.buffer=268435456    | write-buffer | request cap of 256 MiB
          hbase.client.write.buffer=134217728    | write-buffer | 30 handlers takes 3.8 GiB
          hbase.ipc.max.request.size=536870912   | request-cap  | settings say 512 MiB
          hbase.client.retries.number=3          | retry-budget | by hbase.client.retries.number
          hbase.client.operation.timeout=19000   | retry-budget | after 19.0 s
          cellguard.outage.wait=5s               | retry-budget | 5.0 s, by cellguard.outage.wait
          """)
  void aClientSettingIsFound(String setting, String checks, String text) {
    Chart chart = patient.examine(setting);

    assertThat(chart.checks()).containsExactly(checks.split(" "));
    assertThat(chart.findings().get(0).problem()).contains(text);
  }

  @Test
  @Order(3)
  void serverSettingsAndACrowdedServerAreFound() throws IOException {
    misconfigured.admin.balancerSwitch(false, true);
    misconfigured.admin.createTable(table("crowded").build(), splits(1, 2, 3, 4, 5));
    assertThat(misconfigured.examine().about("uneven-placement")).doesNotContain("table crowded");
    ServerName first = misconfigured.admin.getRegionServers().iterator().next();
    for (RegionInfo region : misconfigured.admin.getRegions(TableName.valueOf("crowded"))) {
      misconfigured.admin.move(region.getEncodedNameAsBytes(), first);
    }

    // While the servers' reports lag, the whole cluster too can show 6 of 6 regions on one.
    String crowded = "[table crowded] " + first.getAddress() + ", one of 2 servers, has 6 of the 6";
    Chart chart =
        misconfigured.examineUntil(seen -> seen.about("uneven-placement").contains(crowded));

    assertThat(chart.about("uneven-placement")).contains(crowded, "The balancer is off");
    assertThat(chart.about("cell-limits")).contains("is 10 MiB and the server's is 100 MiB");
    assertThat(chart.about("limit-raised")).contains("hbase.server.keyvalue.maxsize is 100 MiB");
    assertThat(chart.about("request-cap")).contains("above 64 MiB, so a cell at its limit");
    assertThat(chart.findings())
        .filteredOn(finding -> finding.check().equals("hook-on-server"))
        .singleElement()
        .satisfies(finding -> assertThat(finding.where()).hasSize(3));
  }

  @Test
  @Order(4)
  void aTablesOwnLimitIsJudgedInPlaceOfTheServers() throws IOException {
    patient.admin.createTable(
        table("raised").setValue("hbase.server.keyvalue.maxsize", "52428800").build());
    String writer = "-Dhbase.client.keyvalue.maxsize=52428800";

    Chart alone =
        Patient.chart(InProcess.run(patient.server, writer, "doctor", "--json", "raised"));
    Chart both =
        Patient.chart(InProcess.run(patient.server, writer, "doctor", "--json", "raised", "even"));

    assertThat(alone.checks()).containsExactly("limit-raised");
    assertThat(alone.about("limit-raised")).contains("[table raised]", "is 50 MiB");
    assertThat(both.about("cell-limits")).contains("is 50 MiB and the server's is 10 MiB");
    assertThat(patient.examine().about("cell-limits")).contains("the table's is 50 MiB");
    assertThat(InProcess.run(patient.server, "doctor", "even").status()).isZero();
  }

  @Test
  @Order(5)
  void troubleUnderLoadIsFoundAndWatchingForgetsWhatIsOver() throws Exception {
    stallAFlushAndBlockWrites();
    patient.admin.createTable(table("series").build(), splits(1, 2));
    patient.write("series", 0, 2000, 10);
    overflowTheCache();
    flushOverAndOver();
    fillTheMemstore();
    signal("-STOP");
    try {
      Thread.sleep(6000);
    } finally {
      signal("-CONT");
    }
    List<String> passing =
        List.of(
            "frequent-flushes", "blocked-writes", "gc-pauses", "block-cache", "hot-last-region");
    List<String> all = new ArrayList<>(passing);
    all.addAll(List.of("memstore", "slow-flushes"));

    Chart chart = patient.examineUntil(seen -> seen.checks().containsAll(all));
    Diagnosis watched =
        new Doctor(patient.server.configuration(), ConnectionFactory::createConnection)
            .examine(Set.of(), Duration.ofSeconds(1));

    assertThat(chart.checks()).containsAll(all);
    assertThat(chart.about("hot-last-region"))
        .isEqualTo(
            "[[table series] The last of 3 regions took 99.9% of 2,000 writes."
                + " That is the mark of row keys that grow with time.]");
    assertThat(watched.passed()).containsAll(passing).doesNotContain("memstore", "slow-flushes");
  }

  @Test
  @Order(6)
  void aRegionThatWillNotCloseIsFound() throws IOException {
    TableName name = TableName.valueOf("stuck");
    patient.admin.createTable(table("stuck").setCoprocessor(Stall.class.getName()).build());
    String region = patient.admin.getRegions(name).get(0).getEncodedName();
    assertThat(patient.admin.disableTableAsync(name)).isNotNull();
    while (patient.admin.getClusterMetrics().getRegionStatesInTransition().isEmpty()) {
      Thread.yield();
    }

    Outcome outcome = InProcess.run(patient.server, "doctor");

    assertThat(outcome.out())
        .containsPattern(
            "Finding: regions-in-transition \\(region " + region + "\\)\n.*CLOSING.*\n  Remedy: ");
    assertThat(outcome.err()).matches("cellguard: \\d+ findings\n");
    assertThat(outcome.status()).isEqualTo(7);
  }

  @Test
  @Order(7)
  void aClusterWithoutAMasterGetsOneLine() throws IOException {
    Masters.stop(misconfigured.admin);

    Outcome outcome = InProcess.run(misconfigured.server, "doctor");

    assertThat(outcome.err()).contains("the master does not").hasLineCount(1);
    assertThat(outcome.status()).isEqualTo(4);
  }

  @Test
  void whatOnlyTheWebPortShowsIsNotCheckedWithoutIt() {
    Chart chart = Patient.chart(InProcess.run(EmbeddedHBase.shared(), "doctor", "--json"));

    assertThat(chart.unchecked())
        .anySatisfy(
            gap -> {
              assertThat(gap.reason()).contains("web port is off");
              assertThat(gap.checks()).contains("cell-limits", "memstore", "hook-on-server");
            });
    assertThat(chart.passed()).contains("retry-budget").doesNotContain("cell-limits", "memstore");
  }

  private static void stallAFlushAndBlockWrites() throws IOException {
    patient.admin.createTable(
        table("stalled")
            .setCoprocessor(Stall.class.getName())
            .setMemStoreFlushSize(1 << 20)
            .setValue("hbase.hregion.memstore.block.multiplier", "1")
            .build());
    patient.write("stalled", 0, 1, 1_100_000);
    try (Connection hasty = patient.connectWithoutRetries();
        Table table = hasty.getTable(TableName.valueOf("stalled"))) {
      assertThatThrownBy(() -> table.put(new Put(FAMILY).addColumn(FAMILY, FAMILY, FAMILY)))
          .hasStackTraceContaining("RegionTooBusyException");
    }
  }

  private static void overflowTheCache() throws IOException {
    var family = ColumnFamilyDescriptorBuilder.newBuilder(FAMILY).setBlocksize(1024).build();
    patient.admin.createTable(table("cold").modifyColumnFamily(family).build());
    patient.write("cold", 0, 4000, 1100);
    patient.admin.flush(TableName.valueOf("cold"));
    read("cold");
  }

  private static void flushOverAndOver() throws IOException {
    patient.admin.createTable(
        table("flushed")
            .setCompactionEnabled(false)
            .setValue("hbase.hstore.blockingStoreFiles", "1000")
            .build());
    byte[] region = patient.admin.getRegions(TableName.valueOf("flushed")).get(0).getRegionName();
    long startMs = load().getServerName().getStartCode();
    // Ten a minute, with two minutes to spare for the rest of the test.
    for (int done = 0; done < 25 + (System.currentTimeMillis() - startMs) / 6000; done++) {
      patient.write("flushed", done, 1, 1);
      patient.admin.flushRegion(region);
    }
  }

  /** The stalled table's megabyte comes on top, and flushes begin only at 95%. */
  private static void fillTheMemstore() throws IOException {
    double limitBytes = load().getMaxHeapSize().get(Size.Unit.BYTE) * MEMSTORE_SHARE;
    patient.admin.createTable(table("full").build());
    patient.write("full", 0, 100, (int) (0.0075 * limitBytes));
  }

  private static ServerMetrics load() throws IOException {
    ClusterMetrics cluster = patient.admin.getClusterMetrics();
    return cluster.getLiveServerMetrics().values().iterator().next();
  }

  private static void signal(String signal) throws Exception {
    assertThat(
            new ProcessBuilder("bash", "-c", "kill " + signal + " " + patientPid).start().waitFor())
        .isZero();
  }

  private static void read(String name) throws IOException {
    try (Table table = patient.connection.getTable(TableName.valueOf(name));
        ResultScanner rows = table.getScanner(new Scan())) {
      assertThat(rows.next(10_000)).isNotEmpty();
    }
  }

  private static byte[][] splits(int... rows) {
    return Arrays.stream(rows).mapToObj(Bytes::toBytes).toArray(byte[][]::new);
  }
}
