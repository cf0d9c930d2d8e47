package dev.cellguard.kerberos;

import static org.apache.hadoop.hbase.security.access.Permission.Action.CREATE;
import static org.apache.hadoop.hbase.security.access.Permission.Action.READ;
import static org.apache.hadoop.hbase.security.access.Permission.Action.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.cellguard.Cellguard;
import dev.cellguard.GuardedAsyncConnection;
import dev.cellguard.GuardedConnection;
import dev.cellguard.testing.SampleData;
import dev.cellguard.testing.ScratchTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.security.AccessDeniedException;
import org.apache.hadoop.hbase.security.access.AccessControlClient;
import org.apache.hadoop.hbase.security.access.Permission;
import org.apache.hadoop.hbase.util.Bytes;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Everything acts as the connection's user. The owner may use the table and the external root, the
 * outsider only the table, the writer only the table's cells, and the stranger nothing.
 */
class KerberosTest {
  private static final byte[] F = ScratchTable.family();
  private static final byte[] CHUNKED = SampleData.random(11 << 20, 1);
  private static final byte[] EXTERNAL = SampleData.random(13 << 20, 2);

  private static SecureCluster cluster;
  private static Connection superuser;
  private static TableName name;

  private final byte[] row = Bytes.toBytes(UUID.randomUUID().toString());
  private final Get get = new Get(row).addColumn(F, F);
  private Configuration conf;
  private Path root;

  @BeforeAll
  static void start(@TempDir java.nio.file.Path directory) throws Throwable {
    cluster = new SecureCluster(directory);
    superuser =
        ConnectionFactory.createConnection(
            cluster.configuration(), cluster.user(SecureCluster.HBASE));
    eventually(() -> assertThat(AccessControlClient.isAccessControllerRunning(superuser)).isTrue());
    name = ScratchTable.create(superuser).name();
    grant("owner", READ, WRITE, CREATE);
    grant("outsider", READ, WRITE, CREATE);
    grant("writer", READ, WRITE);
  }

  @AfterAll
  static void stop() throws IOException {
    superuser.close();
    cluster.close();
  }

  @BeforeEach
  void makeRoot() throws IOException {
    root = cluster.files().makeQualified(new Path("/" + Bytes.toString(row)));
    cluster.files().mkdirs(root, new FsPermission("700"));
    cluster.files().setOwner(root, "owner", null);
    conf = cluster.configuration();
    conf.set("cellguard.external.root", root.toString());
    conf.set("cellguard.external.threshold", "12m");
    conf.set("hbase.client.connection.impl", GuardedConnection.class.getName());
    conf.set("hbase.client.async.connection.impl", GuardedAsyncConnection.class.getName());
  }

  @Test
  void bothClientsStoreAndReadAsTheirUser() throws Exception {
    try (Connection connection = connect("owner");
        AsyncConnection async =
            ConnectionFactory.createAsyncConnection(conf, cluster.user("owner")).get()) {
      for (byte[] value : List.of(CHUNKED, EXTERNAL)) {
        connection.getTable(name).put(put(value));
        assertSame(async.getTable(name).get(get).get().value(), value);
        async.getTable(name).put(put(value)).get();
        assertSame(connection.getTable(name).get(get).value(), value);
        assertSame(Cellguard.streams(async, name).open(get).orElseThrow().readAllBytes(), value);
      }
    }

    assertThat(ownersOfFiles()).containsExactly("owner", "owner");
  }

  @Test
  void aSpoolingMutatorSendsAsItsUser(@TempDir java.nio.file.Path spool) throws Exception {
    conf.set("cellguard.spool.dir", spool.toString());
    try (Connection connection = connect("owner")) {
      try (BufferedMutator mutator = connection.getBufferedMutator(name)) {
        mutator.mutate(put(EXTERNAL));
      }
      assertSame(connection.getTable(name).get(get).value(), EXTERNAL);
    }

    assertThat(ownersOfFiles()).containsExactly("owner");
  }

  @Test
  void chunksAreReclaimedAsTheUser() throws Exception {
    try (Connection connection = connect("owner")) {
      connection.getTable(name).put(put(CHUNKED));
      assertThat(storedChunks()).isGreaterThan(10);
      connection.getTable(name).delete(new Delete(row).addColumns(F, F));
    }

    assertThat(storedChunks()).isZero();
  }

  @Test
  void aWrapperActsAsTheUserOfWhatItWraps() throws Exception {
    conf.unset("hbase.client.connection.impl");
    conf.unset("hbase.client.async.connection.impl");
    try (Connection stock = connect("owner");
        Connection connection = Cellguard.wrap(connect("owner"));
        AsyncConnection async =
            Cellguard.wrap(
                ConnectionFactory.createAsyncConnection(conf, cluster.user("owner")).get());
        Table table = Cellguard.wrap(stock.getTable(name));
        BufferedMutator mutator = Cellguard.wrap(stock.getBufferedMutator(name))) {
      connection.getTable(name).put(put(EXTERNAL));
      async.getTable(name).put(put(EXTERNAL)).get();
      table.put(put(EXTERNAL));
      mutator.mutate(put(EXTERNAL));
    }

    assertThat(ownersOfFiles()).containsExactly("owner", "owner", "owner", "owner");
  }

  @Test
  void aUserWhoMayNotReadTheSchemaUsesTheStoreAndReclaims() throws Exception {
    cluster.files().setPermission(root, new FsPermission("777"));
    try (Connection connection = connect("writer")) {
      connection.getTable(name).put(put(CHUNKED));
      assertThat(storedChunks()).isGreaterThan(10);
      connection.getTable(name).put(put(EXTERNAL));
      assertSame(connection.getTable(name).get(get).value(), EXTERNAL);
    }

    assertThat(storedChunks()).isZero();
    assertThat(ownersOfFiles()).containsExactly("writer");
  }

  @Test
  void aUserWithoutAGrantGetsNothing() throws Exception {
    cluster.files().setPermission(root, new FsPermission("777"));
    try (Connection owner = connect("owner");
        Connection stranger = connect("stranger");
        Table table = stranger.getTable(name)) {
      for (byte[] value : List.of(CHUNKED, EXTERNAL)) {
        owner.getTable(name).put(put(value));
        for (ThrowingCallable call :
            List.<ThrowingCallable>of(
                () -> table.get(get),
                () -> table.getScanner(new Scan()).next(),
                () -> Cellguard.streams(stranger, name).open(get),
                () -> table.put(put(value)))) {
          assertThatThrownBy(call).isInstanceOf(AccessDeniedException.class);
        }
      }
    }

    // This root is open to all, and the object of a Put that HBase refused waits for gc.
    assertThat(ownersOfFiles()).containsExactlyInAnyOrder("owner", "stranger");
  }

  @Test
  void aGrantInHBaseDoesNotOpenTheExternalRoot() throws Exception {
    try (Connection owner = connect("owner");
        Connection outsider = connect("outsider");
        Table table = outsider.getTable(name)) {
      owner.getTable(name).put(put(EXTERNAL));

      assertThatThrownBy(() -> table.get(get)).hasStackTraceContaining("user=outsider");
      assertThatThrownBy(() -> table.put(put(EXTERNAL))).hasStackTraceContaining("user=outsider");
      assertSame(owner.getTable(name).get(get).value(), EXTERNAL);
    }

    assertThat(ownersOfFiles()).containsExactly("owner");
  }

  private Put put(byte[] value) {
    return new Put(row).addColumn(F, F, value);
  }

  private Connection connect(String user) throws IOException {
    return ConnectionFactory.createConnection(conf, cluster.user(user));
  }

  private long storedChunks() throws IOException {
    return superuser.getTable(name).get(new Get(row)).listCells().stream()
        .filter(cell -> cell.getValueLength() > 1000)
        .count();
  }

  private List<String> ownersOfFiles() throws IOException {
    List<String> owners = new ArrayList<>();
    RemoteIterator<LocatedFileStatus> files = cluster.files().listFiles(root, true);
    while (files.hasNext()) {
      LocatedFileStatus file = files.next();
      // Claims on objects are empty.
      if (file.getLen() > 0) {
        owners.add(file.getOwner());
      }
    }
    return owners;
  }

  private static void assertSame(byte[] actual, byte[] expected) {
    assertThat(Bytes.equals(actual, expected)).as("the value is the one written").isTrue();
  }

  /** A grant reaches the region server through ZooKeeper, a little after the call returns. */
  private static void grant(String user, Permission.Action... actions) throws Throwable {
    AccessControlClient.grant(superuser, name, user, null, null, actions);
    try (Connection connection =
        ConnectionFactory.createConnection(cluster.configuration(), cluster.user(user))) {
      eventually(() -> connection.getTable(name).put(new Put(F).addColumn(F, F, F)));
    }
  }

  private static void eventually(ThrowingCallable check) throws Throwable {
    for (int tries = 0; tries < 600 && catchThrowable(check) != null; tries++) {
      Thread.sleep(100);
    }
    check.call();
  }
}
