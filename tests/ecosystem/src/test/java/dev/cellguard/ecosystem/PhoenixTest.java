package dev.cellguard.ecosystem;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.cellguard.Cellguard;
import dev.cellguard.GuardedConnection;
import dev.cellguard.errors.RefusedException;
import dev.cellguard.mapreduce.GuardedHFileOutputFormat;
import dev.cellguard.testing.Masters;
import dev.cellguard.testing.SampleData;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.Waiter;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.mapreduce.HFileOutputFormat2;
import org.apache.hadoop.hbase.mapreduce.Import;
import org.apache.hadoop.hbase.security.AccessDeniedException;
import org.apache.hadoop.hbase.security.User;
import org.apache.hadoop.hbase.security.access.AccessControlClient;
import org.apache.hadoop.hbase.security.access.AccessController;
import org.apache.hadoop.hbase.security.access.Permission;
import org.apache.hadoop.mapreduce.Job;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;

/** Phoenix works as before under the hook, and its tables never get an envelope. */
@Tag("phoenix")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class PhoenixTest {
  private static final byte[] FAMILY = {'0'};
  private static final byte[] COLUMN = "DATA".getBytes(UTF_8);
  private static final byte[] MEDIUM = SampleData.random(2 << 20, 7);

  private static Site site;
  private static java.sql.Connection phoenix;

  @BeforeAll
  static void start() throws Exception {
    site =
        new Site(
            Map.of(
                "hbase.regionserver.wal.codec",
                    "org.apache.hadoop.hbase.regionserver.wal.IndexedWALEditCodec",
                "phoenix.task.handling.initial.delay.ms", "3600000",
                "hbase.security.authorization", "true",
                "hbase.coprocessor.master.classes", AccessController.class.getName(),
                "hbase.coprocessor.region.classes", AccessController.class.getName()),
            Map.of());
    Properties hook = new Properties();
    hook.setProperty("hbase.client.connection.impl", GuardedConnection.class.getName());
    // As a site sets it for its other tables.
    hook.setProperty("cellguard.threshold", "1m");
    phoenix = DriverManager.getConnection("jdbc:phoenix:127.0.0.1:" + site.zooKeeperPort(), hook);
  }

  @AfterAll
  static void stop() throws Exception {
    if (site != null) {
      site.close();
    }
  }

  @Test
  void aValueThatHBaseRefusesFailsTheCommitAndSaysWhy() throws Exception {
    TableName table = newTable();
    upsert(table, "kept", MEDIUM);

    // Phoenix checks the value against the limit, and HBase the value with its key.
    assertThatThrownBy(() -> upsert(table, "kept", SampleData.random(10_485_750, 8)))
        .isInstanceOf(SQLException.class)
        .hasStackTraceContaining("Phoenix cannot read");
    phoenix.rollback();
    for (Sample sample : EnumSet.complementOf(EnumSet.of(Sample.SMALL))) {
      assertThatThrownBy(() -> upsert(table, "kept", sample.value()))
          .hasMessageContaining("The Phoenix Column size is bigger than maximum");
    }

    assertHolds(table, "kept", MEDIUM);
  }

  @Test
  void queriesWithFiltersAndAggregatesAreAnsweredAsBefore() throws Exception {
    TableName table = newTable();
    for (String key : List.of("a", "b", "c", "d")) {
      upsert(table, key, key.equals("b") ? MEDIUM : key.getBytes(UTF_8));
    }
    try (Statement statement = phoenix.createStatement();
        ResultSet count =
            statement.executeQuery(
                "SELECT COUNT(*) FROM %s WHERE k IN ('a', 'b', 'd') AND OCTET_LENGTH(data) = 1"
                    .formatted(table))) {
      assertThat(count.next()).isTrue();
      assertThat(count.getInt(1)).isEqualTo(2);
    }
  }

  @Test
  void aPlainClientIsRefusedEvenIfItMayNotReadTheSchema() throws Throwable {
    TableName table = newTable();
    TableName other = site.newTable();
    for (TableName granted : List.of(table, other)) {
      AccessControlClient.grant(
          site.stockConnection(), granted, "clerk", null, null, Permission.Action.WRITE);
    }
    Configuration conf = site.hooked();
    byte[] value = Sample.RANDOM12.value();
    Put put = new Put(COLUMN).addColumn(FAMILY, COLUMN, value);
    try (Connection clerk =
        ConnectionFactory.createConnection(
            conf, User.createUserForTesting(conf, "clerk", new String[0]))) {
      // Grants reach the region server through ZooKeeper, in order, after the calls have returned.
      Waiter.waitFor(
          conf,
          60_000,
          () -> catchThrowable(() -> clerk.getTable(other).delete(new Delete(COLUMN))) == null);
      assertThatThrownBy(() -> clerk.getAdmin().getDescriptor(table))
          .isInstanceOf(AccessDeniedException.class);

      assertThatThrownBy(() -> clerk.getTable(table).put(put))
          .isInstanceOf(RefusedException.class)
          .hasMessageContaining("Phoenix cannot read");
      assertThatThrownBy(
              () -> {
                try (BufferedMutator mutator = clerk.getBufferedMutator(table)) {
                  mutator.mutate(put);
                }
              })
          .hasStackTraceContaining("Phoenix cannot read");
      assertThatThrownBy(
              () ->
                  Cellguard.streams(clerk, table)
                      .write(new Put(COLUMN), FAMILY, COLUMN, new ByteArrayInputStream(value)))
          .hasMessageContaining("Phoenix cannot read");

      Sample.writeAll(clerk.getTable(other));
    }
    assertThat(site.stock(table).exists(new Get(COLUMN))).isFalse();
    Sample.assertTable(site, other);
  }

  @Test
  void aShadedClientTellsPhoenixsTablesFromOthers() throws Exception {
    Path dump = Tools.export(site.hooked(), site.newSampleTable(), site.newPath("dump"));
    TableName other = site.newTable();
    TableName table = site.newTable(TableName.valueOf(Site.freshName("MAPPED")));
    execute("CREATE VIEW %s (k VARCHAR PRIMARY KEY, \"f\".data VARBINARY)".formatted(table));

    Program.java(site, "hadoop", Import.class.getName(), other, dump).succeeds();
    String log = Program.java(site, "hadoop", Import.class.getName(), table, dump).fails();

    Sample.assertTable(site, other);
    assertThat(log).contains("Phoenix cannot read");
  }

  @Test
  void aBulkLoadKeepsHBasesOwnOutput() throws Exception {
    TableName table = newTable();
    Job job = Job.getInstance(site.hooked());

    GuardedHFileOutputFormat.configureIncrementalLoad(
        job, site.guarded(table), site.stockConnection().getRegionLocator(table));

    assertThat(job.getOutputFormatClass()).isEqualTo(HFileOutputFormat2.class);
  }

  @Test
  void auditDoesNotAdviseMigrateAndMigrateRefuses() throws Exception {
    TableName table = newTable();
    upsert(table, "medium", MEDIUM);
    upsert(table, "near the limit", SampleData.random(9 << 20, 9));

    assertThat(site.cellguard("audit", table.toString()).succeeds())
        .contains("Phoenix")
        .doesNotContain("migrate", "cellguard.threshold");
    assertThat(
            site.cellguard("-Dcellguard.threshold=1m", "migrate", table.toString(), "--execute")
                .fails())
        .contains("Phoenix");
    assertHolds(table, "medium", MEDIUM);
  }

  @Test
  void doctorNamesATableThatHasEnvelopesAndUnwrapMendsIt() throws Exception {
    TableName healthy = newTable();
    upsert(healthy, "medium", MEDIUM);
    TableName table = TableName.valueOf(Site.freshName("ADOPTED"));
    site.newTable(table);
    Configuration conf = site.hooked();
    conf.set("cellguard.threshold", "1m");
    try (Connection earlier = ConnectionFactory.createConnection(conf)) {
      earlier.getTable(table).put(new Put(COLUMN).addColumn(Sample.FAMILY, COLUMN, MEDIUM));
    }
    execute(
        "CREATE TABLE %s (k VARCHAR PRIMARY KEY, \"f\".data VARBINARY) COLUMN_ENCODED_BYTES = 0"
            .formatted(table));

    try (Program doctor = site.cellguard("doctor", table.toString(), healthy.toString())) {
      assertThat(doctor.fails())
          .contains("cellguard unwrap " + table)
          .doesNotContain("unwrap " + healthy);
    }
    assertThat(site.cellguard("audit", table.toString()).succeeds()).contains("cellguard unwrap");
    site.cellguard("unwrap", table.toString(), "--execute").succeeds();
    assertHolds(table, "DATA", MEDIUM);
  }

  @Test
  @Order(Integer.MAX_VALUE)
  @Timeout(120)
  void aNewConnectionTellsPhoenixsTablesFromOthersWhileTheMasterIsDown() throws Exception {
    TableName table = newTable();
    TableName other = site.newTable();
    Masters.stop(site.admin());
    Configuration conf = site.hooked();
    conf.set("cellguard.threshold", "1m");
    Put large = new Put(COLUMN).addColumn(FAMILY, COLUMN, Sample.RANDOM12.value());
    Put medium = new Put(FAMILY).addColumn(FAMILY, COLUMN, MEDIUM);

    try (Connection blocking = ConnectionFactory.createConnection(conf);
        AsyncConnection async = ConnectionFactory.createAsyncConnection(conf).get()) {
      assertThatThrownBy(() -> blocking.getTable(table).put(large))
          .isInstanceOf(RefusedException.class)
          .hasMessageContaining("Phoenix cannot read");
      assertThatThrownBy(() -> async.getTable(table).put(large).get())
          .hasMessageContaining("Phoenix cannot read");
      blocking.getTable(table).put(medium);
      blocking.getTable(other).put(Sample.RANDOM12.put());
    }

    assertThat(site.stock(table).exists(new Get(COLUMN))).isFalse();
    byte[] stored = site.stock(table).get(new Get(FAMILY)).getValue(FAMILY, COLUMN);
    assertThat(Arrays.mismatch(stored, MEDIUM)).as("first wrong byte").isEqualTo(-1);
    Sample.RANDOM12.assertIs(site.guarded(other).get(new Get(Sample.RANDOM12.row())).value());
  }

  private static TableName newTable() throws SQLException {
    String name = Site.freshName("phoenix").toUpperCase(Locale.ROOT);
    execute("CREATE TABLE " + name + " (k VARCHAR PRIMARY KEY, data VARBINARY)");
    return TableName.valueOf(name);
  }

  private static void execute(String sql) throws SQLException {
    try (Statement statement = phoenix.createStatement()) {
      statement.execute(sql);
    }
  }

  private static void upsert(TableName table, String key, byte[] value) throws SQLException {
    try (PreparedStatement upsert =
        phoenix.prepareStatement("UPSERT INTO " + table + " VALUES (?, ?)")) {
      upsert.setString(1, key);
      upsert.setBytes(2, value);
      upsert.executeUpdate();
      phoenix.commit();
    }
  }

  private static void assertHolds(TableName table, String key, byte[] value)
      throws SQLException, IOException {
    try (PreparedStatement select =
        phoenix.prepareStatement("SELECT data FROM " + table + " WHERE k = ?")) {
      select.setString(1, key);
      ResultSet row = select.executeQuery();
      assertThat(row.next()).isTrue();
      assertThat(Arrays.mismatch(row.getBytes(1), value)).as("first wrong byte").isEqualTo(-1);
    }
  }
}
