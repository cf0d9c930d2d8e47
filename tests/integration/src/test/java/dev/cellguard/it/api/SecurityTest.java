package dev.cellguard.it.api;

import static dev.cellguard.it.api.SmallTable.F;
import static dev.cellguard.it.api.SmallTable.Q;
import static dev.cellguard.it.api.SmallTable.ROW;
import static dev.cellguard.it.api.SmallTable.chunked;
import static dev.cellguard.it.api.SmallTable.inline;
import static dev.cellguard.it.api.SmallTable.put;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.cellguard.Cellguard;
import dev.cellguard.GuardedConnection;
import dev.cellguard.StoredForm;
import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.backend.RawGet;
import dev.cellguard.internal.client.Guards;
import dev.cellguard.internal.external.Upload;
import dev.cellguard.jobs.JobContext;
import dev.cellguard.jobs.ServerLimit;
import dev.cellguard.jobs.TaskRunner;
import dev.cellguard.jobs.ThreadRunner;
import dev.cellguard.jobs.gc.ChunkCollector;
import dev.cellguard.jobs.gc.ObjectCollector;
import dev.cellguard.jobs.purge.Purge;
import dev.cellguard.jobs.rewrite.Migrate;
import dev.cellguard.jobs.rewrite.Recipe;
import dev.cellguard.jobs.rewrite.Unwrap;
import dev.cellguard.testing.EmbeddedHBase;
import dev.cellguard.testing.HandChunks;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.Append;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.security.AccessDeniedException;
import org.apache.hadoop.hbase.security.User;
import org.apache.hadoop.hbase.security.access.AccessControlClient;
import org.apache.hadoop.hbase.security.access.AccessController;
import org.apache.hadoop.hbase.security.access.Permission;
import org.apache.hadoop.hbase.security.visibility.Authorizations;
import org.apache.hadoop.hbase.security.visibility.CellVisibility;
import org.apache.hadoop.hbase.security.visibility.VisibilityClient;
import org.apache.hadoop.hbase.security.visibility.VisibilityController;
import org.apache.hadoop.hbase.util.Bytes;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Chunks are as visible as their value, to HBase's own access and label checks. */
class SecurityTest {
  private static final String SECRET = "secret";
  private static final TaskRunner THREADS = new ThreadRunner(1, (title, done, all) -> {});

  @TempDir private static Path root;

  @Test
  void cellPermissionsCoverChunks() throws Throwable {
    try (EmbeddedHBase server = startWith(AccessController.class, "hbase:acl");
        SmallTable table = new SmallTable(server, family -> family)) {
      table.guarded().put(put(chunked(1)).setACL("reader", new Permission(Permission.Action.READ)));
      assertThat(read(table, "reader", true).value()).isEqualTo(chunked(1));
      assertThat(read(table, "stranger", false).isEmpty()).isTrue();

      columnGrantsNeitherWriteChunksNorReclaimThem(table);
      aServiceAccountReclaimsAndUsesTheStore(table);
      aReaderWithOnlyTheCellsAclPassesAReturnedVersionBy(server);
      assertRemovalsRefused(table, "clerk", "may be hidden from this user");
      try (JobContext superuser = JobContext.open(table.settings())) {
        assertThat(ChunkCollector.run(superuser, THREADS, List.of(), true, why -> {}).skipped())
            .isZero();
      }

      long written = table.stock().get(new Get(ROW)).rawCells()[0].getTimestamp();
      table.guarded().append(new Append(ROW).addColumn(F, Q, Q));
      table.stock().delete(new Delete(ROW).addFamily(F, written));
      assertThat(read(table, "reader", true).value()).isEqualTo(Bytes.add(chunked(1), Q));
      assertThat(read(table, "stranger", false).isEmpty()).isTrue();

      cellPermissionsSurviveMigrateAndUnwrap(table);
    }
  }

  /** With more than one version, such a reader also sees the label behind its delete marker. */
  private static void aReaderWithOnlyTheCellsAclPassesAReturnedVersionBy(EmbeddedHBase server)
      throws Throwable {
    for (int versions : List.of(1, 2)) {
      try (SmallTable table = new SmallTable(server, family -> family.setMaxVersions(versions))) {
        Permission.Action[] readWrite = {Permission.Action.READ, Permission.Action.WRITE};
        AccessControlClient.grant(
            table.stockConnection(), table.name(), "service", null, null, readWrite);
        Put first = new Put(ROW).addColumn(F, Q, 10, chunked(1));
        first.setACL("reader", new Permission(Permission.Action.READ));
        table.stock().put(new Put(ROW).addColumn(F, Q, 20, Q).addColumn(F, Q, 30, Q));
        as(
            table,
            "service",
            true,
            service -> {
              for (int tries = 0;
                  tries < 100 && catchThrowable(() -> service.put(first)) != null;
                  tries++) {
                Thread.sleep(100);
              }
              return service.get(new Get(ROW));
            });
        table.stock().delete(new Delete(ROW).addColumn(F, Q, 20).addColumn(F, Q, 30));

        assertThat(read(table, "reader", false).containsColumn(F, Q)).isTrue();
        assertThat(read(table, "reader", true).isEmpty()).isTrue();
        assertThat(read(table, "stranger", false).isEmpty()).isTrue();
      }
    }
  }

  private static void cellPermissionsSurviveMigrateAndUnwrap(SmallTable table) throws Exception {
    byte[] row = Bytes.toBytes("by hand");
    Put byHand = HandChunks.put(row, 5, chunked(3), 1000);
    table.stock().put(byHand.setACL("reader", new Permission(Permission.Action.READ)));
    Recipe recipe = new Recipe(F, Bytes.toBytes("data_"), 0, Bytes.toBytes("chunk_count"), F, Q);
    TaskRunner runner = new ThreadRunner(1, (title, done, all) -> {});
    Use get = it -> it.get(new Get(row));
    try (JobContext context = JobContext.open(table.settings())) {
      Migrate.run(context, runner, table.name(), recipe, true, problem -> {});
      assertThat(as(table, "reader", true, get).getValue(F, Q)).isEqualTo(chunked(3));
      TableDescriptorBuilder lifted =
          TableDescriptorBuilder.newBuilder(table.stock().getDescriptor());
      context.admin().modifyTable(lifted.setValue(ServerLimit.KEY, "0").build());
      Unwrap.run(context, runner, table.name(), true, problem -> {});
    }
    assertThat(as(table, "reader", false, get).getValue(F, Q)).isEqualTo(chunked(3));
    assertThat(as(table, "stranger", false, get).isEmpty()).isTrue();
  }

  private static void aServiceAccountReclaimsAndUsesTheStore(SmallTable table) throws Throwable {
    byte[] row = Bytes.toBytes("service");
    Set<String> before = table.writesWithChunks();
    AccessControlClient.grant(
        table.stockConnection(),
        table.name(),
        "service",
        null,
        null,
        Permission.Action.READ,
        Permission.Action.WRITE);
    table.settings().set("cellguard.external.root", root.toUri().toString());
    table.settings().set("cellguard.external.threshold", "60k");
    byte[] external = Bytes.add(chunked(4), chunked(5));
    Result last =
        as(
            table,
            "service",
            true,
            service -> {
              Put first = new Put(row).addColumn(F, Q, chunked(3));
              for (int tries = 0;
                  tries < 100 && catchThrowable(() -> service.put(first)) != null;
                  tries++) {
                Thread.sleep(100);
              }
              assertThat(table.writesWithChunks()).hasSize(before.size() + 1);
              service.put(new Put(row).addColumn(F, Q, external));
              return service.get(new Get(row));
            });

    assertThat(last.value()).isEqualTo(external);
    assertThat(table.writesWithChunks()).isEqualTo(before);
    Cell stored = table.stock().get(new Get(row)).rawCells()[0];
    assertThat(Cellguard.inspect(stored).placement()).isEqualTo(StoredForm.Placement.EXTERNAL);
    table.stock().delete(new Delete(row));
    table.flushAndCompact();
  }

  private static void columnGrantsNeitherWriteChunksNorReclaimThem(SmallTable table)
      throws Throwable {
    byte[] own = Bytes.toBytes("own");
    AccessControlClient.grant(
        table.stockConnection(), table.name(), "clerk", F, own, Permission.Action.values());
    as(
        table,
        "clerk",
        true,
        clerk -> {
          Put small = new Put(ROW).addColumn(F, own, inline(2));
          for (int tries = 0;
              tries < 100 && catchThrowable(() -> clerk.put(small)) != null;
              tries++) {
            Thread.sleep(100);
          }
          assertThat(clerk.get(new Get(ROW)).getValue(F, own)).isEqualTo(inline(2));
          assertThatThrownBy(() -> clerk.put(new Put(ROW).addColumn(F, own, chunked(2))))
              .isInstanceOf(AccessDeniedException.class);
          clerk.delete(new Delete(ROW).addColumns(F, own));
          return clerk.get(new Get(ROW));
        });
    assertThat(table.guarded().get(new Get(ROW)).value()).isEqualTo(chunked(1));
  }

  @Test
  void labelsCoverChunksAndNothingIsReclaimedUnderThem() throws Throwable {
    try (EmbeddedHBase server = startWith(VisibilityController.class, "hbase:labels");
        SmallTable table = new SmallTable(server, family -> family)) {
      VisibilityClient.addLabel(table.stockConnection(), SECRET);
      VisibilityClient.setAuths(table.stockConnection(), new String[] {SECRET}, "reader");
      table.guarded().put(put(chunked(1)).setCellVisibility(new CellVisibility(SECRET)));

      assertThat(read(table, "stranger", false).isEmpty()).isTrue();
      Get labelled = new Get(ROW).setAuthorizations(new Authorizations(SECRET));
      assertThat(as(table, "reader", true, it -> it.get(labelled)).value()).isEqualTo(chunked(1));

      table.guarded().append(new Append(ROW).addColumn(F, Q, Q));
      assertThat(read(table, "stranger", false).isEmpty()).isTrue();
      assertThat(read(table, "reader", true).value()).isEqualTo(Bytes.add(chunked(1), Q));

      assertRemovalsRefused(table, "stranger", "visibility labels");

      // This delete carries no label, so it masks nothing, though it seems to.
      table.guarded().delete(new Delete(ROW).addColumns(F, Q));
      table.closeClients();
      assertThat(read(table, "reader", true).value()).isEqualTo(Bytes.add(chunked(1), Q));

      replacedValuesStayWholeAndUnseen(server);
    }
  }

  private static void replacedValuesStayWholeAndUnseen(EmbeddedHBase server) throws Exception {
    try (SmallTable table = new SmallTable(server, family -> family)) {
      CellVisibility secret = new CellVisibility(SECRET);
      as(
          table,
          "reader",
          true,
          writer -> {
            for (long at : new long[] {1, 2, 2, 3}) {
              writer.put(new Put(ROW).addColumn(F, Q, at, chunked(at)).setCellVisibility(secret));
            }
            return writer.get(new Get(ROW));
          });
      Use raw = it -> it.get(RawGet.of(new Get(ROW)));
      assertThat(as(table, "stranger", false, raw).isEmpty()).as("a trace of the row").isTrue();

      table.stock().delete(new Delete(ROW).addColumn(F, Q, 3).setCellVisibility(secret));
      assertThat(read(table, "reader", true).value()).isEqualTo(chunked(2));
      table.stock().delete(new Delete(ROW).setCellVisibility(secret));
      assertThat(table.storedCells()).isEmpty();
    }
  }

  private static void assertRemovalsRefused(SmallTable table, String name, String why)
      throws IOException {
    Configuration conf = new Configuration(table.settings());
    conf.set("cellguard.external.root", root.toUri().toString());
    User user = User.createUserForTesting(conf, name, new String[0]);
    try (JobContext jobs = new JobContext(ConnectionFactory.createConnection(conf, user))) {
      Upload orphan = Guards.of(jobs.guarded()).objects().create();
      orphan.complete();
      orphan.release();
      var options = new ObjectCollector.Options(Duration.ZERO, ObjectCollector.Peers.IGNORE, true);
      List<TableName> tables = List.of(table.name());
      for (ThrowingCallable removal :
          List.<ThrowingCallable>of(
              () -> ChunkCollector.run(jobs, THREADS, tables, true, skipped -> {}),
              () -> ObjectCollector.run(jobs, THREADS, options),
              () -> Purge.run(jobs, THREADS, table.name(), ROW, true))) {
        assertThatThrownBy(removal).isInstanceOf(RefusedException.class).hasMessageContaining(why);
      }
    }
  }

  private static EmbeddedHBase startWith(Class<?> controller, String systemTable) throws Exception {
    EmbeddedHBase server =
        EmbeddedHBase.start(
            Map.of(
                "hbase.security.authorization", "true",
                "hbase.security.access.early_out", "false",
                "hbase.coprocessor.master.classes", controller.getName(),
                "hbase.coprocessor.region.classes", controller.getName(),
                "hadoop.user.group.static.mapping.overrides", "reader=;stranger=;clerk=;service="));
    try (Connection connection = ConnectionFactory.createConnection(server.configuration());
        Admin admin = connection.getAdmin()) {
      TableName name = TableName.valueOf(systemTable);
      for (int tries = 0; tries < 600 && !admin.isTableAvailable(name); tries++) {
        Thread.sleep(100);
      }
    }
    return server;
  }

  private static Result read(SmallTable table, String user, boolean guarded) throws Exception {
    return as(table, user, guarded, it -> it.get(new Get(ROW)));
  }

  private interface Use {
    Result apply(Table table) throws Exception;
  }

  private static Result as(SmallTable table, String name, boolean guarded, Use use)
      throws Exception {
    Configuration conf = new Configuration(table.settings());
    if (guarded) {
      conf.set("hbase.client.connection.impl", GuardedConnection.class.getName());
    }
    User user = User.createUserForTesting(conf, name, new String[0]);
    try (Connection connection = ConnectionFactory.createConnection(conf, user)) {
      return use.apply(connection.getTable(table.name()));
    }
  }
}
