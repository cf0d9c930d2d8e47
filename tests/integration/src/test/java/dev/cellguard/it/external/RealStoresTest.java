package dev.cellguard.it.external;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cellguard.Cellguard;
import dev.cellguard.StoredForm.Placement;
import dev.cellguard.ValueStreams;
import dev.cellguard.errors.CorruptValueException;
import dev.cellguard.jobs.gc.ObjectCollector.Options;
import dev.cellguard.jobs.gc.ObjectCollector.Peers;
import dev.cellguard.jobs.gc.ObjectCollector.Totals;
import dev.cellguard.testing.FileStore;
import dev.cellguard.testing.LocalHdfs;
import dev.cellguard.testing.PatternStream;
import dev.cellguard.testing.ScratchTable;
import dev.cellguard.testing.SeaweedFs;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.security.User;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.Test;

/** The external placement on a real HDFS and a real S3 server, with default limits. */
class RealStoresTest extends ExternalFixture {
  private static final int MIB = 1 << 20;
  private static final int PUT_BYTES = (FULL_SIZE ? 300 : 24) * MIB;
  private static final long STREAM_BYTES = FULL_SIZE ? 5L << 30 : 150 * MIB;
  private static final String STREAM_HEAP = FULL_SIZE ? "-Xmx256m" : "-Xmx128m";

  @Test
  void onHdfs() throws Exception {
    LocalHdfs hdfs = LocalHdfs.start();
    try (hdfs) {
      everyThreadActsAsTheConnectionsUser(hdfs);
      serveValuesAndThenGoDown(hdfs);
    }
  }

  @Test
  void onS3() throws Exception {
    try (SeaweedFs s3 = SeaweedFs.start()) {
      serveValuesAndThenGoDown(s3);
    }
  }

  private Configuration configuration(FileStore store, String directory) {
    Configuration conf = server().configuration();
    store.clientSettings().forEach(conf::set);
    conf.set("cellguard.external.root", store.uri(directory));
    conf.setInt("ipc.client.connect.max.retries", 0);
    return conf;
  }

  private void serveValuesAndThenGoDown(FileStore store) throws Exception {
    Configuration conf = configuration(store, "root");
    try (ScratchTable scratch = tableWith(family -> family);
        Connection connection = Cellguard.connect(conf)) {
      TableName name = scratch.name();
      byte[] value = new PatternStream(0, PUT_BYTES).readNBytes(PUT_BYTES);
      write(connection, name, put("r", value));
      assertThat(form(name, "r").placement()).isEqualTo(Placement.EXTERNAL);
      assertSame(read(connection, name, get("r")), value);

      ValueStreams streams = Cellguard.streams(connection, name);
      try (InputStream range = streams.open(get("r"), 9 * MIB + 1, 9 * MIB).orElseThrow()) {
        assertThat(new PatternStream(9 * MIB + 1, 9 * MIB).matches(range)).isTrue();
      }
      Writer.start(conf, STREAM_HEAP, name, Writer.Step.NONE, STREAM_BYTES).awaitSuccess();
      checkCollecting(conf, name);
      assertSame(read(connection, name, get("r")), value);
      checkLostObject(conf, connection, name);

      store.close();
      checkStoreDown(connection, name);
    }
  }

  private void checkCollecting(Configuration conf, TableName name) throws IOException {
    drop(name, Writer.Step.NONE.name());
    long objectBytes = sealedBytes(STREAM_BYTES, 1000 << 10);
    Options patient = new Options(Duration.ofMillis(1), Peers.REFUSE, true);
    assertThat(collect(conf, THREADS, patient))
        .isEqualTo(new Totals(2, 0, 1, objectBytes, 0, 0, 0));
    assertThat(collect(conf, THREADS, patient))
        .isEqualTo(new Totals(2, 0, 0, 0, 1, objectBytes, 0));
    assertThat(collect(conf, THREADS, patient)).isEqualTo(new Totals(1, 0, 0, 0, 0, 0, 0));
  }

  private void checkLostObject(Configuration conf, Connection connection, TableName name)
      throws IOException {
    write(connection, name, put("lost", new PatternStream(0, 21 * MIB).readAllBytes()));
    String id = form(name, "lost").writeId().orElseThrow();
    Path directory = new Path(conf.get("cellguard.external.root"));
    try (FileSystem files = FileSystem.newInstance(directory.toUri(), conf)) {
      files.delete(files.globStatus(new Path(directory, "*/*/" + id))[0].getPath(), false);
    }
    assertThatThrownBy(() -> read(connection, name, get("lost")))
        .isInstanceOf(CorruptValueException.class)
        .hasMessageContainingAll("row lost", id + " is missing");
  }

  private void checkStoreDown(Connection connection, TableName name) throws IOException {
    write(connection, name, put("small", COLUMN));
    byte[] large = new PatternStream(0, 21 * MIB).readAllBytes();
    assertThatThrownBy(() -> write(connection, name, put("small", large)))
        .isInstanceOf(IOException.class)
        .hasMessageContainingAll("row small", "unchanged", "cellguard.external.root");
    assertSame(read(connection, name, get("small")), COLUMN);
    assertThatThrownBy(() -> read(connection, name, get("r")))
        .isInstanceOf(IOException.class)
        .isNotInstanceOf(CorruptValueException.class)
        .hasMessageContainingAll("row r,", "did not serve");
    try (Table table = connection.getTable(name)) {
      table.delete(new Delete(Bytes.toBytes("r")));
      assertThat(table.exists(get("r"))).isFalse();
    }
  }

  private void everyThreadActsAsTheConnectionsUser(LocalHdfs hdfs) throws Exception {
    Path home = new Path("/ann");
    hdfs.files().mkdirs(home, new FsPermission("700"));
    hdfs.files().setOwner(home, "ann", null);
    Configuration conf = configuration(hdfs, "ann");
    conf.set("hbase.client.async.connection.impl", "dev.cellguard.GuardedAsyncConnection");
    byte[] value = new PatternStream(0, 21 * MIB).readAllBytes();
    try (ScratchTable scratch = ScratchTable.create(stock);
        AsyncConnection ann = connectAs("ann", conf);
        AsyncConnection bob = connectAs("bob", conf)) {
      ann.getTable(scratch.name()).put(put("r", value)).get();
      assertThat(List.of(hdfs.files().globStatus(new Path(home, "*/*/*"))))
          .singleElement()
          .satisfies(object -> assertThat(object.getOwner()).isEqualTo("ann"));
      assertSame(ann.getTable(scratch.name()).get(get("r")).get().value(), value);
      assertThatThrownBy(() -> bob.getTable(scratch.name()).get(get("r")).get())
          .hasMessageContaining("Permission denied: user=bob");
    }
  }

  private static AsyncConnection connectAs(String name, Configuration conf) throws Exception {
    User user = User.createUserForTesting(conf, name, new String[] {name});
    return ConnectionFactory.createAsyncConnection(conf, user).get();
  }
}
