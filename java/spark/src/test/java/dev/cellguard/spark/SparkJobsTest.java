package dev.cellguard.spark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cellguard.Cellguard;
import dev.cellguard.cli.Main;
import dev.cellguard.spark.SparkSubmit.Outcome;
import dev.cellguard.testing.EmbeddedHBase;
import dev.cellguard.testing.SampleData;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs every job on threads in one table, and on executors in its clone. */
class SparkJobsTest {
  private static final TableName ON_THREADS = TableName.valueOf("twin_1");
  private static final TableName ON_SPARK = TableName.valueOf("twin_2");
  private static final byte[] F = Bytes.toBytes("f");
  private static final byte[] BODY = Bytes.toBytes("body");
  private static final byte[] PIECE = SampleData.random(50_000, 1);

  @TempDir private static Path root;
  @TempDir private Path home;

  @BeforeAll
  static void fillTwins() throws IOException {
    Configuration conf = EmbeddedHBase.shared().configuration();
    conf.set("cellguard.threshold", "64k");
    conf.set("cellguard.external.threshold", "200k");
    conf.set("cellguard.external.root", root.toUri().toString());
    try (Connection stock = ConnectionFactory.createConnection(conf);
        Connection guarded = Cellguard.connect(conf);
        Admin admin = stock.getAdmin();
        Table raw = stock.getTable(ON_THREADS);
        Table table = guarded.getTable(ON_THREADS)) {
      admin.createTable(
          TableDescriptorBuilder.newBuilder(ON_THREADS)
              .setColumnFamily(ColumnFamilyDescriptorBuilder.of(F))
              .build(),
          new byte[][] {Bytes.toBytes("m")});
      for (String region : List.of("a", "z")) {
        table.put(body(region + "-inline", SampleData.logs(100_000, 2)));
        table.put(body(region + "-chunks", SampleData.random(150_000, 3)));
        table.put(body(region + "-external", SampleData.random(300_000, 4)));
        table.put(body(region + "-dead", SampleData.random(150_000, 5)));

        raw.put(body(region + "-plain", SampleData.random(90_000, 6)));
        raw.put(
            new Put(Bytes.toBytes(region + "-by-hand"))
                .addColumn(F, Bytes.toBytes("data_0000"), PIECE)
                .addColumn(F, Bytes.toBytes("data_0001"), PIECE)
                .addColumn(F, Bytes.toBytes("chunk_count"), Bytes.toBytes(2)));
      }
      byte[] envelope = raw.get(new Get(Bytes.toBytes("a-inline"))).value();
      envelope[envelope.length / 2] ^= 1;
      raw.put(body("damaged", envelope));
      // The connection's own sweeps must be over, or they would leave gc nothing to find.
      guarded.close();
      for (String row : List.of("a-dead", "z-dead")) {
        raw.delete(new Delete(Bytes.toBytes(row)).addColumns(F, BODY));
      }
      admin.snapshot("twins", ON_THREADS);
      admin.cloneSnapshot("twins", ON_SPARK);
    }
  }

  @Test
  void everyJobGivesTheCommandLinesResult() throws Exception {
    // Objects are judged against the whole cluster, so this is compared before either twin changes.
    String marked = onThreads("gc --json", ON_THREADS);
    List<String> commands =
        List.of(
            "audit --json",
            "verify --json",
            "gc --json --chunks-only --execute",
            "migrate --json --to f:body --execute",
            "unwrap --json --execute",
            "audit --json");
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "--class",
                Script.class.getName(),
                "--jars",
                SparkSubmit.JAR,
                SparkSubmit.TEST_JAR));
    arguments.addAll(List.of(quorum(), line("gc --json", ON_SPARK)));
    commands.forEach(command -> arguments.add(line(command, ON_SPARK)));

    Outcome spark = SparkSubmit.run(home, 2, arguments);

    StringBuilder expected =
        new StringBuilder(
            "tasks ran in 2 other processes\na finding\nand then a refusal\n" + marked);
    commands.forEach(command -> expected.append(onThreads(command, ON_THREADS)));
    assertThat(spark.out().replace(ON_SPARK.toString(), ON_THREADS.toString()))
        .as(spark.err())
        .isEqualTo(expected.toString());
    assertThat(expected)
        .contains(
            "\"objects\":2",
            "\"snapshots\":1",
            "\"badValues\":1",
            "\"deadChunkBytes\":300096",
            "\"joinedRows\":2");
    try (Connection stock =
            ConnectionFactory.createConnection(EmbeddedHBase.shared().configuration());
        Table table = stock.getTable(ON_SPARK)) {
      assertThat(table.get(new Get(Bytes.toBytes("z-by-hand"))).value())
          .isEqualTo(Bytes.add(PIECE, PIECE));
      assertThat(table.get(new Get(Bytes.toBytes("a-external"))).value())
          .isEqualTo(SampleData.random(300_000, 4));
    }
  }

  @Test
  void theJarIsSubmittedAsItIsAndEndsWithTheCommandsCode() throws Exception {
    List<String> arguments = new ArrayList<>(List.of(SparkSubmit.JAR));
    arguments.addAll(List.of(line("verify", ON_SPARK).split(" ")));

    Outcome outcome = SparkSubmit.run(home, 1, arguments);

    assertThat(outcome.out())
        .as(outcome.err())
        .contains("row damaged")
        .containsPattern("badValues +1");
    assertThat(outcome.err()).contains("cellguard: 1 of ");
    assertThat(outcome.status()).isEqualTo(7);
  }

  private static Put body(String row, byte[] value) {
    return new Put(Bytes.toBytes(row)).addColumn(F, BODY, value);
  }

  private static String quorum() {
    return "127.0.0.1:" + EmbeddedHBase.shared().zooKeeperPort();
  }

  private static String line(String command, TableName table) {
    return ("--config= -D hbase.zookeeper.quorum=" + quorum() + " -D cellguard.threshold=64k")
        + (" -D hbase.rootdir=" + EmbeddedHBase.shared().rootDirectory().toUri())
        + (" -D cellguard.external.root=" + root.toUri() + " " + command + " " + table);
  }

  private static String onThreads(String command, TableName table) {
    PrintStream out = System.out;
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    System.setOut(new PrintStream(printed, true, UTF_8));
    try {
      System.out.println("exit " + Main.run(line(command, table).split(" "), null));
    } finally {
      System.setOut(out);
    }
    return printed.toString(UTF_8);
  }
}
