package dev.cellguard.it.external;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.cellguard.Cellguard;
import dev.cellguard.StoredForm;
import dev.cellguard.it.differential.Housekeeper;
import dev.cellguard.it.differential.Housekeeper.Chore;
import dev.cellguard.it.dropin.Hooks;
import dev.cellguard.jobs.JobContext;
import dev.cellguard.jobs.TaskRunner;
import dev.cellguard.jobs.ThreadRunner;
import dev.cellguard.jobs.gc.ObjectCollector;
import dev.cellguard.jobs.gc.ObjectCollector.Peers;
import dev.cellguard.testing.EmbeddedHBase;
import dev.cellguard.testing.SampleData;
import dev.cellguard.testing.ScratchTable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A local root for each test, with limits so low that small values take every placement. */
abstract class ExternalFixture {
  static final byte[] FAMILY = ScratchTable.family();
  static final byte[] COLUMN = Bytes.toBytes("doc");
  static final int BLOCK_BYTES = 16 << 10;
  static final int TAG_BYTES = 16;
  static final int CHUNKED_BYTES = 100_000;
  static final int EXTERNAL_BYTES = 300_000;

  /** Whether to test at sizes that take minutes. */
  static final boolean FULL_SIZE = System.getProperty("cellguard.test.full") != null;

  static final TaskRunner THREADS = new ThreadRunner(2, (title, done, all) -> {});

  private static EmbeddedHBase server;

  @TempDir Path temp;
  Path root;
  Connection stock;
  Connection guarded;

  /** A server of their own, since gc looks at every table and snapshot that a cluster has. */
  static synchronized EmbeddedHBase server() {
    if (server == null) {
      try {
        server =
            EmbeddedHBase.start(
                Map.of(
                    "hbase.crypto.keyprovider",
                    "org.apache.hadoop.hbase.io.crypto.KeyProviderForTesting",
                    // The cleaner would take an archive's directory while a test has moved its file
                    // aside, and a MOB file that the manifest of a clone's snapshot lacks.
                    "hbase.master.cleaner.interval",
                    String.valueOf(Integer.MAX_VALUE)));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return server;
  }

  @BeforeEach
  void openConnections() throws IOException {
    root = temp.resolve("root");
    stock = ConnectionFactory.createConnection(configuration());
    guarded = connect();
  }

  @AfterEach
  void closeConnections() throws IOException {
    guarded.close();
    stock.close();
  }

  /** The usual settings, and then others written {@code key=value}. */
  Configuration configuration(String... settings) {
    Configuration conf = server().configuration();
    conf.set("hbase.rootdir", server().rootDirectory().toUri().toString());
    conf.setInt("hbase.client.pause", 10);
    conf.setInt("hbase.client.retries.number", 60);
    conf.set("cellguard.threshold", "32k");
    conf.setInt("cellguard.chunk.size", BLOCK_BYTES);
    conf.set("cellguard.external.threshold", "200k");
    conf.set("cellguard.external.root", root.toUri().toString());
    for (String setting : settings) {
      String[] pair = setting.split("=", 2);
      conf.set(pair[0], pair[1]);
    }
    return conf;
  }

  Connection connect(String... settings) throws IOException {
    return Hooks.connect(configuration(settings));
  }

  ScratchTable tableWith(UnaryOperator<ColumnFamilyDescriptorBuilder> family) throws IOException {
    return ScratchTable.create(
        stock,
        table ->
            housekept(table)
                .modifyColumnFamily(
                    family.apply(ColumnFamilyDescriptorBuilder.newBuilder(FAMILY)).build()));
  }

  static TableDescriptorBuilder housekept(TableDescriptorBuilder table) {
    try {
      return table.setCoprocessor(Housekeeper.class.getName());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Has a table of one region do this, and waits. */
  void housekeep(TableName name, Chore... chores) throws IOException {
    try (Table table = stock.getTable(name)) {
      for (Chore chore : chores) {
        table.get(chore.forRegionOf(FAMILY));
      }
    }
  }

  /** Deletes a row so that HBase keeps no trace of it. */
  void drop(TableName name, String row) throws IOException {
    try (Table table = stock.getTable(name)) {
      table.delete(new Delete(Bytes.toBytes(row)));
    }
    housekeep(name, Chore.FLUSH, Chore.MAJOR_COMPACTION);
  }

  /** Runs gc on objects with no grace at all, so that nothing but the mark protects them. */
  static ObjectCollector.Totals collect(Configuration conf, TaskRunner runner) throws IOException {
    return collect(conf, runner, new ObjectCollector.Options(Duration.ZERO, Peers.REFUSE, true));
  }

  static ObjectCollector.Totals collect(
      Configuration conf, TaskRunner runner, ObjectCollector.Options options) throws IOException {
    assumeFalse(Boolean.getBoolean("cellguard.test.container"), "gc reads the server's files");
    try (JobContext context = JobContext.open(conf)) {
      return ObjectCollector.run(context, runner, options).orElseThrow();
    }
  }

  ObjectCollector.Totals collect() throws IOException {
    return collect(configuration(), THREADS);
  }

  /** Makes a row's envelope name another owner and id, with a valid checksum. */
  void forge(TableName name, String row, byte[] owner, byte[] id) throws IOException {
    write(stock, name, put(row, forged(CellUtil.cloneValue(storedCell(name, row)), owner, id)));
  }

  static byte[] forged(byte[] envelope, byte[] owner, byte[] id) {
    ByteBuffer fields = ByteBuffer.wrap(envelope.clone());
    fields.put(90, id).put(envelope.length - 20, owner);
    CRC32 crc = new CRC32();
    crc.update(fields.array(), 0, envelope.length - 4);
    return fields.putInt(envelope.length - 4, (int) crc.getValue()).array();
  }

  /** What a value that does not compress takes once each of its blocks has a tag. */
  static long sealedBytes(long valueBytes, int blockBytes) {
    return valueBytes + TAG_BYTES * ((valueBytes + blockBytes - 1) / blockBytes);
  }

  static byte[] external(long seed) {
    return SampleData.random(EXTERNAL_BYTES, seed);
  }

  static Put put(String row, byte[] value) {
    return new Put(Bytes.toBytes(row)).addColumn(FAMILY, COLUMN, value);
  }

  static Put put(String row, long timestamp, byte[] value) {
    return new Put(Bytes.toBytes(row)).addColumn(FAMILY, COLUMN, timestamp, value);
  }

  static Get get(String row) {
    return new Get(Bytes.toBytes(row)).addColumn(FAMILY, COLUMN);
  }

  static void write(Connection connection, TableName name, Put put) throws IOException {
    try (Table table = connection.getTable(name)) {
      table.put(put);
    }
  }

  static byte[] read(Connection connection, TableName name, Get get) throws IOException {
    try (Table table = connection.getTable(name)) {
      return table.get(get).getValue(FAMILY, COLUMN);
    }
  }

  Cell storedCell(TableName name, String row) throws IOException {
    try (Table table = stock.getTable(name)) {
      return table.get(get(row)).getColumnLatestCell(FAMILY, COLUMN);
    }
  }

  StoredForm form(TableName name, String row) throws IOException {
    return Cellguard.inspect(storedCell(name, row));
  }

  /** Every file under the root that is an object. */
  List<Path> objects() throws IOException {
    return files("[0-9a-f]{32}/[0-9a-f]{2}/[0-9a-f]{32}");
  }

  List<Path> claims() throws IOException {
    return files("[0-9a-f]{32}/writing/.*");
  }

  Path objectOf(TableName name, String row) throws IOException {
    String id = form(name, row).writeId().orElseThrow();
    return files(".*/" + id.substring(30) + "/" + id).get(0);
  }

  List<Path> files(String pattern) throws IOException {
    if (!Files.exists(root)) {
      return List.of();
    }
    try (Stream<Path> all = Files.walk(root)) {
      return all.filter(Files::isRegularFile)
          .filter(file -> root.relativize(file).toString().matches(pattern))
          .toList();
    }
  }

  static void flipByte(Path file, int position) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    bytes[position] ^= 1;
    Files.write(file, bytes);
  }

  /** Compares without printing megabytes. */
  static void assertSame(byte[] actual, byte[] expected) {
    assertThat(actual).as("the value").isNotNull();
    assertThat(Arrays.mismatch(actual, expected)).as("first differing byte").isEqualTo(-1);
  }
}
