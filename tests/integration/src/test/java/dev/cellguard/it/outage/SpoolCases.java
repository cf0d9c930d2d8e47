package dev.cellguard.it.outage;

import static dev.cellguard.testing.SplitTable.row;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cellguard.errors.OutcomeUnknownException;
import dev.cellguard.errors.RefusedException;
import dev.cellguard.testing.ChildJvm;
import dev.cellguard.testing.MiniCluster;
import dev.cellguard.testing.SampleData;
import dev.cellguard.testing.SplitTable;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.Coprocessor;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Durability;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Increment;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.RetriesExhaustedWithDetailsException;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.coprocessor.MasterCoprocessor;
import org.apache.hadoop.hbase.coprocessor.MasterCoprocessorEnvironment;
import org.apache.hadoop.hbase.coprocessor.MasterObserver;
import org.apache.hadoop.hbase.coprocessor.ObserverContext;
import org.apache.hadoop.hbase.master.MasterCoprocessorHost;
import org.apache.hadoop.hbase.regionserver.HRegion;
import org.apache.hadoop.hbase.regionserver.HStore;
import org.apache.hadoop.hbase.regionserver.compactions.CompactionContext;
import org.apache.hadoop.hbase.regionserver.throttle.NoLimitThroughputController;
import org.apache.hadoop.hbase.security.AccessDeniedException;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The spool, across the death of its writer. */
abstract class SpoolCases extends Cases {
  static final String DIRECTORY = "cellguard.spool.dir";

  @TempDir private Path spool;

  SpoolCases(MiniCluster cluster) {
    super(cluster);
  }

  private Connection connectSpooled() throws IOException {
    return connect(DIRECTORY, spool.toString(), "cellguard.threshold", "64k");
  }

  private Process startWriter(SplitTable table, int valueBytes, String... launcher)
      throws IOException {
    String port = configuration().get(HConstants.ZOOKEEPER_CLIENT_PORT);
    ProcessBuilder writer =
        ChildJvm.of(
            List.of("-Xmx256m"),
            SpoolWriter.class,
            port,
            table.name().toString(),
            spool.toString(),
            Integer.toString(valueBytes));
    writer.command().addAll(0, List.of(launcher));
    Process process = writer.redirectError(ProcessBuilder.Redirect.DISCARD).start();
    closeLater(process::destroyForcibly);
    return process;
  }

  /** Leaves writes to region 1 in the spool, as a program does that ends during an outage. */
  private void leave(SplitTable table, Mutation... mutations) throws IOException {
    SplitTable.Outage outage = closeLater(table.takeAway(1));
    try (Connection connection = connect(DIRECTORY, spool.toString(), WAIT, "0s")) {
      BufferedMutator mutator = connection.getBufferedMutator(table.name());
      mutator.mutate(List.of(mutations));
      assertThatThrownBy(mutator::close)
          .isInstanceOfSatisfying(
              RetriesExhaustedWithDetailsException.class,
              report ->
                  assertThat(report.getCauses())
                      .hasSize(mutations.length)
                      .hasOnlyElementsOfType(OutcomeUnknownException.class));
    }
    outage.close();
  }

  private List<Path> files(String extension) throws IOException {
    try (Stream<Path> files = Files.list(spool)) {
      return files.filter(file -> file.toString().endsWith(extension)).toList();
    }
  }

  @Test
  void aKilledWriterLosesNothingThatMutateAccepted() throws Exception {
    SplitTable table = createTable(2);
    SplitTable.Outage outage = closeLater(table.takeAway(1));
    Process writer = startWriter(table, 100);
    BufferedReader output = writer.inputReader(UTF_8);
    int accepted = 0;
    while (accepted < 1_000) {
      accepted = Integer.parseInt(output.readLine()) + 1;
    }
    try (Connection second = connectSpooled()) {
      assertThatThrownBy(() -> second.getBufferedMutator(table.name()))
          .isInstanceOf(RefusedException.class)
          .hasMessageContainingAll(spool.toString(), "in use by another process");
    }

    // Unlike the Process, its handle leaves the output open.
    writer.toHandle().destroyForcibly();
    writer.waitFor();
    accepted += (int) output.lines().count();
    Connection next = connectSpooled();
    outage.close();
    next.close();

    assertThat(count(table, 0)).isBetween(accepted, accepted + 1);
    assertThat(count(table, 1)).isBetween(accepted, accepted + 1);
    assertThat(files(".spool")).isEmpty();
  }

  @Test
  void aFullDiskRefusesTheWholeCallAndKeepsWhatCameBefore() throws Exception {
    SplitTable table = createTable(2);
    SplitTable.Outage outage = closeLater(table.takeAway(1));
    // A limit on file size makes a write fail halfway, as a full disk does.
    Process writer =
        startWriter(table, 300_000, "sh", "-c", "ulimit -f 12000 && exec \"$@\"", "sh");
    List<String> output = writer.inputReader(UTF_8).lines().toList();
    writer.waitFor();
    outage.close();
    connect(DIRECTORY, spool.toString()).close();

    assertThat(output)
        .hasSizeGreaterThan(5)
        .last()
        .asString()
        .contains(spool.toString(), "free space");
    assertThat(count(table, 0)).isEqualTo(output.size() - 1);
    assertThat(count(table, 1)).isEqualTo(output.size() - 1);
  }

  @Test
  void aReplayKeepsProgramOrderAndYieldsToNewerWrites() throws Exception {
    SplitTable table = createTable(2);
    byte[] large = SampleData.random(200_000, 1);
    leave(
        table,
        put(row(1, 0), "old"),
        put(row(1, 1), "old"),
        new Delete(row(1, 2)),
        new Delete(row(1, 3)).addFamily(FAMILY),
        put(row(1, 3), "kept"),
        put(row(1, 4), "gone"),
        new Delete(row(1, 4)).addColumns(FAMILY, COLUMN),
        new Put(row(1, 5)).addColumn(FAMILY, COLUMN, 42, large),
        put(row(1, 6), "expired").setTTL(1));
    try (Table plain = stock().getTable(table.name())) {
      plain.put(List.of(put(row(1, 0), "newer"), put(row(1, 2), "newer")));
      plain.delete(new Delete(row(1, 1)));
    }

    connectSpooled().close();

    assertThat(Stream.of(0, 1, 2, 3, 4, 6).map(i -> threads.submit(() -> stored(table, row(1, i)))))
        .extracting(Cases::result)
        .containsExactly("newer", null, "newer", "kept", null, null);
    Get versionAt42 = new Get(row(1, 5)).setTimestamp(42);
    assertThat(connect().getTable(table.name()).get(versionAt42).value()).isEqualTo(large);
    assertThat(logged("Replayed 9 writes")).hasSize(1);
  }

  /** Each pair of writes falls within a millisecond as often as not. */
  @Test
  void aSpooledWriteKeepsItsPlaceAmongTheCallsOfATable() throws Exception {
    SplitTable table = createTable(2);
    Connection connection = connectSpooled();
    Table direct = connection.getTable(table.name());
    try (BufferedMutator mutator = connection.getBufferedMutator(table.name())) {
      for (int i = 0; i < 500; i++) {
        direct.delete(new Delete(row(0, i)).setDurability(Durability.SKIP_WAL));
        mutator.mutate(put(row(0, i), "after a delete"));
      }
      for (int i = 0; i < 200; i++) {
        mutator.mutate(put(row(1, i), "before a delete").setDurability(Durability.SKIP_WAL));
        mutator.flush();
        direct.delete(new Delete(row(1, i)));
      }
    }

    assertThat(count(table, 0)).isEqualTo(500);
    assertThat(count(table, 1)).isZero();
  }

  @Test
  void aTornTailIsDroppedAndOtherDamageIsRefused() throws Exception {
    SplitTable table = createTable(2);
    leave(table, put(row(1, 0), "first value"), put(row(1, 1), "whole"), put(row(1, 2), "torn"));
    Path file = files(".spool").get(0);
    byte[] intact = Files.readAllBytes(file);

    byte[] damaged = intact.clone();
    damaged[Bytes.indexOf(damaged, Bytes.toBytes("first value"))] ^= 1;
    Files.write(file, damaged);
    try (Connection connection = connectSpooled()) {
      assertThatThrownBy(() -> connection.getBufferedMutator(table.name()))
          .isInstanceOf(RefusedException.class)
          .hasMessageContainingAll(file.toString(), "damaged at byte");
    }
    assertThat(count(table, 1)).isZero();

    Files.write(file, Arrays.copyOf(intact, intact.length - 2));
    connectSpooled().close();
    assertThat(count(table, 1)).isEqualTo(2);
    assertThat(logged("cut short")).hasSize(1);
  }

  @Test
  void oldWritesAreQuarantinedUntilSomeoneAsksForThem() throws Exception {
    SplitTable table = createTable(2);
    leave(table, put(row(1, 0), "old"));

    connect(DIRECTORY, spool.toString(), "cellguard.spool.max.age", "1ms").close();
    assertThat(count(table, 1)).isZero();
    assertThat(logged("quarantined")).singleElement().asString().startsWith("ERROR 1 spooled");

    Files.move(files(".quarantined").get(0), spool.resolve("wanted.spool"));
    connectAsync(DIRECTORY, spool.toString()).close();
    assertThat(stored(table, row(1, 0))).isEqualTo("old");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aDeleteThatWasCompactedAwayIsNotUndone(boolean behindAnOlderFamily) throws Exception {
    SplitTable table =
        createTable(
            2, it -> behindAnOlderFamily ? it.setColumnFamily(family("other").build()) : it);
    if (behindAnOlderFamily) {
      delete(table, new Delete(row(1, 9)));
      compact(table, Bytes.toBytes("other"));
    }
    leave(table, put(row(1, 0), "deleted since"), new Delete(row(1, 1)));
    delete(table, new Delete(row(1, 0)));
    stock().getTable(table.name()).put(new Put(row(1, 1), 1).addColumn(FAMILY, COLUMN, COLUMN));
    compact(table, FAMILY);

    connectSpooled().close();

    assertThat(count(table, 1)).isZero();
    assertThat(logged("quarantined"))
        .singleElement()
        .asString()
        .contains("ERROR 1 spooled", "compaction");

    Files.move(files(".quarantined").get(0), spool.resolve("wanted.spool"));
    connectSpooled().close();
    assertThat(stored(table, row(1, 0))).isEqualTo("deleted since");
  }

  @Test
  void aCompactionBeforeTheWriteIsNoObstacle() throws Exception {
    SplitTable table = createTable(2);
    delete(table, new Delete(row(1, 9)));
    compact(table, FAMILY);
    delete(table, new Delete(row(1, 9)));
    leave(table, put(row(1, 0), "wanted"));

    connectSpooled().close();

    assertThat(stored(table, row(1, 0))).isEqualTo("wanted");
  }

  @Test
  void aTableThatKeepsItsMarkersIsReplayedAfterACompaction() throws Exception {
    SplitTable table =
        createTable(2, it -> it.setValue("hbase.hstore.time.to.purge.deletes", "3600000"));
    leave(table, put(row(1, 0), "deleted since"), put(row(1, 1), "wanted"));
    delete(table, new Delete(row(1, 0)));
    compact(table, FAMILY);

    connectSpooled().close();

    assertThat(stored(table, row(1, 0))).isNull();
    assertThat(stored(table, row(1, 1))).isEqualTo("wanted");
    assertThat(files(".quarantined")).isEmpty();
  }

  @Test
  void aTruncationIsNotUndone() throws Exception {
    SplitTable table = createTable(2);
    leave(table, put(row(1, 0), "truncated since"));
    stock().getAdmin().disableTable(table.name());
    stock().getAdmin().truncateTable(table.name(), true);

    connectSpooled().close();

    assertThat(count(table, 1)).isZero();
    assertThat(logged("truncated")).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aDeleteUnderNewVersionBehaviorIsNotUndone(boolean schemaIsDenied) throws Exception {
    ColumnFamilyDescriptor family =
        family(Bytes.toString(FAMILY)).setNewVersionBehavior(true).build();
    SplitTable table = createTable(2, it -> it.modifyColumnFamily(family));
    leave(table, put(row(1, 0), "row"), put(row(1, 1), "column"), put(row(1, 2), "spared"));
    delete(table, new Delete(row(1, 0)));
    delete(table, new Delete(row(1, 1)).addColumns(FAMILY, COLUMN));
    delete(table, new Delete(row(1, 2)).addColumns(FAMILY, Bytes.toBytes("other")));
    if (schemaIsDenied) {
      MasterCoprocessorHost master = cluster.hbase().getMaster().getMasterCoprocessorHost();
      master.load(HiddenSchema.class, Coprocessor.PRIORITY_USER, configuration());
      HiddenSchema.table = table.name();
      closeLater(() -> HiddenSchema.table = null);
    }

    connectSpooled().close();

    assertThat(count(table, 1)).isEqualTo(schemaIsDenied ? 1 : 0);
    assertThat(logged("quarantined"))
        .singleElement()
        .asString()
        .contains(schemaIsDenied ? "ERROR 2 spooled" : "NEW_VERSION_BEHAVIOR");
  }

  @Test
  void aDeleteUnderNewVersionBehaviorDoesNotUndoANewerPut() throws Exception {
    ColumnFamilyDescriptor family =
        family(Bytes.toString(FAMILY)).setNewVersionBehavior(true).build();
    SplitTable table = createTable(2, it -> it.modifyColumnFamily(family));
    leave(table, new Delete(row(1, 0)), new Delete(row(1, 1)).addColumns(FAMILY, COLUMN));
    for (int i = 0; i < 2; i++) {
      stock().getTable(table.name()).put(new Put(row(1, i), 7).addColumn(FAMILY, COLUMN, COLUMN));
    }

    connectSpooled().close();

    assertThat(count(table, 1)).isEqualTo(2);
    assertThat(logged("quarantined"))
        .singleElement()
        .asString()
        .contains("ERROR 2 spooled", "NEW_VERSION_BEHAVIOR");
  }

  @Test
  void aRegionThatIsStillAwayKeepsOnlyItsOwnWritesInTheSpool() throws Exception {
    SplitTable table = createTable(2);
    SplitTable.Outage first = closeLater(table.takeAway(0));
    leave(table, put(row(0, 0), "late"), put(row(1, 0), "early"));

    connect(DIRECTORY, spool.toString(), WAIT, "0s").close();
    assertThat(stored(table, row(1, 0))).isEqualTo("early");
    assertThat(logged("stay in the spool")).hasSize(1);

    first.close();
    connectSpooled().close();
    assertThat(stored(table, row(0, 0))).isEqualTo("late");
    assertThat(logged("Replayed 1 writes")).hasSize(2);
  }

  @Test
  void aFewWaitingWritesDoNotPinWhatHealthyRegionsHaveTaken() throws Exception {
    SplitTable table = createTable(2);
    SplitTable.Outage outage = closeLater(table.takeAway(1));
    String large = "v".repeat(4 << 20);
    try (Connection connection = connectSpooled();
        BufferedMutator mutator = connection.getBufferedMutator(table.name())) {
      for (int i = 0; i < 30; i++) {
        mutator.mutate(List.of(put(row(1, i), "v"), put(row(0, i), large)));
      }
      eventually(
          "the spool shrinks",
          () -> files(".spool").stream().mapToLong(it -> it.toFile().length()).sum() < 33 << 20);
      outage.close();
    }
    assertThat(count(table, 1)).isEqualTo(30);
  }

  /** Denies one table's schema, as the access controller does to a user with READ and WRITE. */
  public static final class HiddenSchema implements MasterCoprocessor, MasterObserver {
    static volatile @Nullable TableName table;

    @Override
    public Optional<MasterObserver> getMasterObserver() {
      return Optional.of(this);
    }

    @Override
    public void preGetTableDescriptors(
        ObserverContext<MasterCoprocessorEnvironment> context,
        List<TableName> tables,
        List<TableDescriptor> descriptors,
        String regex)
        throws IOException {
      if (tables != null && tables.contains(table)) {
        throw new AccessDeniedException("Insufficient permissions");
      }
    }
  }

  private static ColumnFamilyDescriptorBuilder family(String name) {
    return ColumnFamilyDescriptorBuilder.newBuilder(Bytes.toBytes(name));
  }

  private void delete(SplitTable table, Delete delete) throws IOException {
    try (Table plain = stock().getTable(table.name())) {
      plain.delete(delete);
    }
  }

  /** Flushes, and compacts all files of one family. */
  private void compact(SplitTable table, byte[] family) throws IOException {
    for (HRegion region : cluster.hbase().getRegions(table.name())) {
      region.flush(true);
      HStore store = region.getStore(family);
      store.triggerMajorCompaction();
      Optional<CompactionContext> compaction = store.requestCompaction();
      if (compaction.isPresent()) {
        region.compact(compaction.get(), store, NoLimitThroughputController.INSTANCE);
      }
    }
  }

  @Test
  void whatCannotBeReplayedIsRefusedAndWhatFailedIsNotReplayed() throws Exception {
    SplitTable table = createTable(2);
    Put failing = new Put(row(0, 0)).addColumn(Bytes.toBytes("missing"), COLUMN, COLUMN);
    try (Connection connection = connectSpooled();
        BufferedMutator mutator = connection.getBufferedMutator(table.name())) {
      assertThatThrownBy(
              () -> mutator.mutate(new Increment(row(0, 0)).addColumn(FAMILY, COLUMN, 1)))
          .isInstanceOf(RefusedException.class)
          .hasMessageContaining("twice");
      assertThatThrownBy(() -> mutator.mutate(new Delete(row(0, 0)).addColumn(FAMILY, COLUMN)))
          .isInstanceOf(RefusedException.class)
          .hasMessageContaining("addColumns");
      mutator.mutate(failing);
      assertThatThrownBy(mutator::flush)
          .isInstanceOfSatisfying(
              RetriesExhaustedWithDetailsException.class,
              report -> assertThat(report.getRow(0)).isSameAs(failing));
    }
    assertThat(files(".spool")).isEmpty();
    assertThat(files(".quarantined")).hasSize(1);
  }
}
