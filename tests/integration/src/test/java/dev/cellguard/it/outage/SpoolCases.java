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
import java.util.stream.Stream;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Increment;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.RetriesExhaustedWithDetailsException;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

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
