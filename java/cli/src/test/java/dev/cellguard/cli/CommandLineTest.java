package dev.cellguard.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.cellguard.Cellguard;
import dev.cellguard.cli.Launcher.Outcome;
import dev.cellguard.testing.EmbeddedHBase;
import dev.cellguard.testing.SampleData;
import dev.cellguard.testing.ScratchTable;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommandLineTest {
  private static final byte[] FAMILY = ScratchTable.family();
  private static final byte[] QUALIFIER = Bytes.toBytes("q");

  private static Connection stock;
  private static ScratchTable scratch;

  @TempDir private Path directory;

  @BeforeAll
  static void createTable() throws IOException {
    stock = ConnectionFactory.createConnection(EmbeddedHBase.shared().configuration());
    scratch = ScratchTable.create(stock);
  }

  @AfterAll
  static void disconnect() throws IOException {
    stock.close();
  }

  @BeforeEach
  void writeSiteFile() throws IOException {
    Configuration site = new Configuration(false);
    site.set("hbase.zookeeper.quorum", "127.0.0.1:" + EmbeddedHBase.shared().zooKeeperPort());
    site.set("hbase.client.connection.impl", "dev.cellguard.GuardedConnection");
    Path conf = Files.createDirectory(directory.resolve("conf"));
    try (OutputStream out = Files.newOutputStream(conf.resolve("hbase-site.xml"))) {
      site.writeXml(out);
    }
  }

  @Test
  void aLargeFileRoundTripsAndReplacesAPrivateFile() throws Exception {
    byte[] value = SampleData.random(12 << 20, 1);
    Files.write(directory.resolve("in file"), value);

    succeed("echo old > out; chmod 640 out; ln -s out link");
    succeed("HBASE_CONF_DIR= cellguard --config conf put TABLE large f:q 'in file'");
    assertThat(succeed("cellguard get TABLE large f:q link"))
        .containsPattern("valueBytes +12582912");
    JsonObject report =
        JsonParser.parseString(succeed("cellguard inspect --json TABLE large f:q"))
            .getAsJsonObject();

    assertThat(directory.resolve("link")).isSymbolicLink();
    assertThat(Files.mismatch(directory.resolve("out"), directory.resolve("in file")))
        .isEqualTo(-1);
    assertThat(Files.getPosixFilePermissions(directory.resolve("out")))
        .isEqualTo(PosixFilePermissions.fromString("rw-r-----"));
    assertThat(report.get("placement").getAsString()).isEqualTo("chunks");
    assertThat(report.get("valueBytes").getAsLong()).isEqualTo(value.length);
  }

  @Test
  void pipesCarryTheValueAloneAndRowsKeepTheirBytes() throws Exception {
    succeed("printf 'a\\0b' | cellguard put --timestamp 7 TABLE '@é\\x01' f:q:x -");

    assertThat(succeed("cellguard get --timestamp 7 TABLE '@\\xC3\\xA9\\x01' f:q:x"))
        .isEqualTo("a\0b");
    try (Table table = stock.getTable(scratch.name())) {
      Get get = new Get(Bytes.toBytes("@é\1")).setTimestamp(7);
      assertThat(table.get(get).getValue(FAMILY, Bytes.toBytes("q:x"))).containsExactly(97, 0, 98);
    }
  }

  @Test
  void standardOutputByAnotherNameGetsTheValueAlone() throws Exception {
    succeed("printf value | cellguard put TABLE named f:q -");

    assertThat(succeed("cellguard get TABLE named f:q /dev/stdout | cat")).isEqualTo("value");
    assertThat(succeed("printf old > log; cellguard get TABLE named f:q /dev/fd/1 >> log; cat log"))
        .isEqualTo("oldvalue");
  }

  @Test
  void aReplacedFileKeepsItsOwnerAndGroup() throws Exception {
    assumeTrue(run("touch out; chmod 640 out; chown 4711:4712 out").status() == 0, "needs root");
    succeed("printf value | cellguard put TABLE owned f:q -; cellguard get TABLE owned f:q out");

    assertThat(succeed("stat -c '%u:%g %a' out")).isEqualTo("4711:4712 640\n");
  }

  @Test
  void aDamagedValueLeavesTheOldFileAlone() throws Exception {
    byte[] row = Bytes.toBytes("damaged");
    try (Connection guarded = Cellguard.connect(EmbeddedHBase.shared().configuration());
        Table writer = guarded.getTable(scratch.name());
        Table raw = stock.getTable(scratch.name())) {
      writer.put(new Put(row).addColumn(FAMILY, QUALIFIER, 1, SampleData.logs(12 << 20, 1)));
      byte[] envelope = raw.get(new Get(row)).getValue(FAMILY, QUALIFIER);
      envelope[envelope.length / 2] ^= 1;
      raw.put(new Put(row).addColumn(FAMILY, QUALIFIER, 2, envelope));
    }

    fail("mkdir d; echo old > d/out; cellguard get TABLE damaged f:q d/out", 6, "damaged");

    assertThat(succeed("ls -A d; cat d/out")).isEqualTo("out\nold\n");
  }

  @Test
  void aWriteThatFailsHalfWayLeavesNoFile() throws Exception {
    byte[] row = Bytes.toBytes("long");
    try (Table table = stock.getTable(scratch.name())) {
      table.put(new Put(row).addColumn(FAMILY, QUALIFIER, new byte[9 << 20]));
    }

    // The limit, in KiB, leaves room for unpacking the native library.
    fail("mkdir d; ulimit -f 8000; cellguard get TABLE long f:q d/out", 1, "cannot write d/out");

    assertThat(directory.resolve("d")).isEmptyDirectory();
  }

  @Test
  void aSilentClusterIsReportedWithItsAddress() throws Exception {
    try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String address = "127.0.0.1:" + silent.getLocalPort();
      fail(
          "cellguard --connect-timeout 2 -D hbase.zookeeper.quorum=" + address + " get t r f:q",
          4,
          "cannot reach HBase at " + address);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          cellguard get absent r f:q                          | 3 | no such table: absent
          cellguard put TABLE r absent:q script               | 3 | has no family absent
          cellguard inspect TABLE absent f:q                  | 3 | no such cell
          cellguard -D cellguard.value.max=1m put TABLE r f:q <(head -c 2000000 /dev/zero) | 5 | cellguard.value.max
          cellguard -D cellguard.treshold=1m get TABLE r f:q  | 2 | cellguard.treshold
          cellguard put TABLE r f:q absent                    | 2 | cannot read absent: no such file
          cellguard put TABLE r f:q conf                      | 2 | cannot read conf
          cellguard get TABLE 'r\\x1' f:q                     | 2 | broken escape
          cellguard get TABLE $'r\\xE9' f:q                   | 2 | not text in this locale
          cellguard get TABLE '' f:q                          | 2 | a row has 1 to
          cellguard get TABLE r f                             | 2 | family:qualifier
          cellguard get 'a b' r f:q                           | 2 | bad table name
          cellguard get --json TABLE r f:q                    | 2 | --json needs a FILE
          cellguard --config absent get TABLE r f:q           | 2 | no hbase-site.xml in absent
          cellguard -D hbase.rpc.timeout=60s verify TABLE     | 2 | with no unit
          cellguard -D hbase.server.keyvalue.maxsize=20m unwrap TABLE | 2 | with no unit
          cellguard get TABLE r f:q absent/                   | 2 | name a file in it
          echo '<a' > conf/core-site.xml; cellguard get TABLE r f:q | 2 | core-site.xml
          cellguard                                           | 2 | Missing required subcommand
          """)
  void aMistakeGetsOneLineAndItsCode(String script, int status, String text) throws Exception {
    fail(script, status, text);
  }

  @Test
  void helpHasAnExampleAndTheExitCodes() throws Exception {
    assertThat(succeed("cellguard --help"))
        .contains("Example:\n  cellguard ", "no such table, family or cell");
  }

  @Test
  void theVersionIsTheBuilds() throws Exception {
    assertThat(succeed("cellguard --version"))
        .isEqualTo("cellguard " + System.getProperty("cellguard.test.version") + "\n");
  }

  private String succeed(String script) throws Exception {
    Outcome outcome = run(script);
    assertThat(outcome.err()).isEmpty();
    assertThat(outcome.status()).isZero();
    return outcome.out();
  }

  private void fail(String script, int status, String text) throws Exception {
    Outcome outcome = run(script);
    assertThat(outcome.err()).startsWith("cellguard: ").contains(text).hasLineCount(1);
    assertThat(outcome.status()).isEqualTo(status);
    assertThat(outcome.out()).isEmpty();
  }

  private Outcome run(String script) throws Exception {
    return Launcher.run(directory, script.replace("TABLE", scratch.name().getNameAsString()));
  }
}
