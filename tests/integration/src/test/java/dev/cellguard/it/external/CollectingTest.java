package dev.cellguard.it.external;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cellguard.errors.CorruptValueException;
import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.codec.WriteId;
import dev.cellguard.it.differential.Housekeeper.Chore;
import dev.cellguard.jobs.JobContext;
import dev.cellguard.jobs.Sink;
import dev.cellguard.jobs.gc.ChunkCollector;
import dev.cellguard.jobs.gc.ObjectCollector.Options;
import dev.cellguard.jobs.gc.ObjectCollector.Peers;
import dev.cellguard.jobs.gc.ObjectCollector.Totals;
import dev.cellguard.jobs.purge.Purge;
import dev.cellguard.testing.EmbeddedHBase;
import dev.cellguard.testing.SampleData;
import dev.cellguard.testing.ScratchTable;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.KeepDeletedCells;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.Append;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.replication.ReplicationPeerConfig;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What gc removes, spares and refuses in a cluster that stands still. */
class CollectingTest extends ExternalFixture {
  private static final int DAY_SECONDS = 86_400;

  private final byte[] value = external(1);
  private ScratchTable scratch;
  private TableName name;

  @BeforeEach
  void createTable() throws IOException {
    scratch = tableWith(family -> family);
    name = scratch.name();
  }

  @AfterEach
  void dropTable() throws IOException {
    scratch.close();
  }

  /** From HBase 3.0.0 on, a raw scan shows the expired cell and not the live one. */
  @Test
  void aLiveVersionUnderAnExpiredCellHoldsItsObject() throws IOException {
    write(guarded, name, put("r", 1, value));
    write(stock, name, put("r", 1, FAMILY).setTTL(1));

    assertThat(collect().due()).isZero();
    assertSame(read(guarded, name, get("r")), value);
  }

  @Test
  void anObjectGoesOnlyOnExecuteAndAfterAQuarantineInWhichItCanBeRead() throws IOException {
    write(guarded, name, put("r", value));
    byte[] backup = CellUtil.cloneValue(storedCell(name, "r"));
    drop(name, "r");
    List<Path> untouched = files(".*");
    assertThat(collect(Duration.ZERO, false).due()).isEqualTo(1);
    assertThat(collect(Duration.ofDays(35), false).quarantined()).isEqualTo(1);
    assertThat(files(".*")).isEqualTo(untouched);

    Totals waiting = new Totals(1, 0, 1, sealedBytes(EXTERNAL_BYTES, BLOCK_BYTES), 0, 0, 0);
    assertThat(collect(Duration.ofDays(35), true)).isEqualTo(waiting);
    assertThat(collect(Duration.ofDays(35), true)).isEqualTo(waiting);
    write(stock, name, put("r", backup));
    assertSame(read(guarded, name, get("r")), value);
    assertThat(collect(Duration.ofMillis(1), true)).isEqualTo(new Totals(1, 0, 0, 0, 0, 0, 0));

    // The quarantine starts anew, and again if its list is torn.
    drop(name, "r");
    assertThat(collect(Duration.ofMillis(1), true)).isEqualTo(waiting);
    Path list = files(".*/unreachable/.*").get(0);
    Files.write(list, Arrays.copyOf(Files.readAllBytes(list), 30));
    assertThat(collect(Duration.ofMillis(1), true)).isEqualTo(waiting);
    assertThat(collect(Duration.ofMillis(1), true).dueBytes())
        .isEqualTo(sealedBytes(EXTERNAL_BYTES, BLOCK_BYTES));
    assertThat(files(".*")).isEmpty();
  }

  @Test
  void everyVersionThatHBaseKeepsHoldsItsObject() throws IOException {
    Map<String, UnaryOperator<ColumnFamilyDescriptorBuilder>> kinds =
        Map.of(
            "versions", family -> family.setMaxVersions(3),
            "deleted",
                family -> family.setMaxVersions(3).setKeepDeletedCells(KeepDeletedCells.TRUE),
            "expired",
                family -> family.setMaxVersions(3).setMinVersions(1).setTimeToLive(DAY_SECONDS),
            "mob", family -> family.setMaxVersions(3).setMobEnabled(true).setMobThreshold(10),
            "surplus", family -> family);
    byte[] row = Bytes.toBytes("r");
    try (ScratchTable all =
            ScratchTable.create(
                stock,
                table -> {
                  kinds.forEach((kind, how) -> table.setColumnFamily(family(kind, how)));
                  return housekept(table).setCompactionEnabled(false);
                });
        Table table = guarded.getTable(all.name())) {
      for (int version = 1; version <= 3; version++) {
        Put put = new Put(row, version);
        for (String kind : kinds.keySet()) {
          put.addColumn(Bytes.toBytes(kind), COLUMN, external(version));
        }
        table.put(put);
        housekeep(all.name(), Chore.FLUSH);
      }
      table.delete(new Delete(row).addFamily(Bytes.toBytes("deleted"), 3));
      for (String kind : List.of("surplus", "mob")) {
        table.delete(new Delete(row).addColumn(Bytes.toBytes(kind), COLUMN, 3));
      }

      assertThat(collect()).isEqualTo(new Totals(3L * kinds.size(), 0, 0, 0, 0, 0, 0));

      for (String kind : kinds.keySet()) {
        Get past = new Get(row).addFamily(Bytes.toBytes(kind)).setTimestamp(2);
        assertSame(table.get(past).value(), external(2));
      }
    }
  }

  @Test
  @ReadsServerFiles
  void snapshotsAndClonesHoldTheirObjects() throws IOException {
    write(guarded, name, put("r", value));
    TableName clone = TableName.valueOf("clone");
    try (Admin admin = stock.getAdmin()) {
      admin.snapshot("nightly", name);
      drop(name, "r");
      assertThat(collect(Duration.ZERO, false)).isEqualTo(new Totals(1, 0, 0, 0, 0, 0, 1));
      assertThat(collect().due()).isZero();
      assertThat(admin.listTableNames()).containsExactly(name);

      admin.cloneSnapshot("nightly", clone);
      admin.deleteSnapshot("nightly");
      assertThat(collect().due()).isZero();
      assertSame(read(guarded, clone, get("r")), value);

      admin.disableTable(clone);
      assertThatThrownBy(this::collect)
          .isInstanceOf(RefusedException.class)
          .hasMessageContaining("clone is not enabled");
      assertThat(objects()).hasSize(1);
      admin.deleteTable(clone);
    }
    assertThat(collect().due()).isEqualTo(1);
    assertThat(objects()).isEmpty();
  }

  @Test
  @ReadsServerFiles
  void anEnvelopeThatCannotBeReadStopsTheMark() throws IOException {
    write(guarded, name, put("r", value));
    byte[] envelope = CellUtil.cloneValue(storedCell(name, "r"));
    envelope[95] ^= 1;
    write(stock, name, put("r", envelope));
    housekeep(name, Chore.FLUSH);
    assertThatThrownBy(this::collect)
        .isInstanceOf(RefusedException.class)
        .hasMessageContainingAll("row r", "might name any object");
    assertThat(objects()).hasSize(1);
  }

  @Test
  void whatIsNotAnObjectStays() throws IOException {
    write(guarded, name, put("r", value));
    Path object = objectOf(name, "r");
    drop(name, "r");
    String id = WriteId.fresh().toString();
    Path shard = Files.createDirectories(object.getParent().resolveSibling(id.substring(30)));
    List<Path> others =
        List.of(
            Files.createFile(root.resolve(id)),
            Files.createFile(shard.resolve(id + ".bak")),
            Files.createFile(Files.createDirectory(shard.resolve(id)).resolve(id)));
    assertThat(collect().due()).isEqualTo(1);
    assertThat(files(".*")).containsExactlyInAnyOrderElementsOf(others);
  }

  @Test
  @ReadsServerFiles
  void anotherClusterKeepsItsObjectsAndAPeerThoseThatItReaches() throws Exception {
    try (EmbeddedHBase other = EmbeddedHBase.start();
        Connection there = connect("hbase.zookeeper.property.clientPort=" + other.zooKeeperPort());
        Connection thereStock = ConnectionFactory.createConnection(other.configuration());
        Admin admin = stock.getAdmin()) {
      TableName copy = ScratchTable.create(there).name();
      write(there, copy, put("own", value));
      write(guarded, name, put("r", value));
      write(thereStock, copy, put("r", CellUtil.cloneValue(storedCell(name, "r"))));
      drop(name, "r");

      String key = "127.0.0.1:" + other.zooKeeperPort() + ":/hbase";
      admin.addReplicationPeer(
          "dr", ReplicationPeerConfig.newBuilder().setClusterKey(key).build(), false);
      try {
        // No table replicates any more, and the peer keeps what it was sent.
        assertThatThrownBy(this::collect).hasMessageContainingAll("peer dr", "--peers mark");
        assertThat(collect(Peers.MARK)).isEqualTo(new Totals(1, 0, 0, 0, 0, 0, 0));
        assertSame(read(there, copy, get("r")), value);
        try (JobContext context = JobContext.open(configuration())) {
          assertThat(Purge.run(context, THREADS, name, COLUMN, false).remains())
              .anyMatch(line -> line.startsWith("Replication peer dr"));
        }
        assertThat(collect(Peers.IGNORE).due()).isEqualTo(1);
      } finally {
        admin.removeReplicationPeer("dr");
      }
      assertThat(objects()).hasSize(1);
      assertSame(read(there, copy, get("own")), value);
    }
  }

  @Test
  void deadChunksGoAndAppendedValuesGetFreshOnes() throws IOException {
    byte[] chunked = SampleData.random(CHUNKED_BYTES, 1);
    try (Connection writer = connect()) {
      for (String row : List.of("appended", "live", "replaced")) {
        write(writer, name, put(row, 1, chunked));
      }
    }
    try (Table table = stock.getTable(name);
        JobContext context = JobContext.open(configuration())) {
      table.put(put("replaced", COLUMN));
      table.append(new Append(Bytes.toBytes("appended")).addColumn(FAMILY, COLUMN, COLUMN));
      housekeep(name, Chore.FLUSH);
      Sink<String> none = why -> assertThat(why).isNull();

      for (int run = 0; run < 2; run++) {
        assertThat(ChunkCollector.run(context, THREADS, List.of(), false, none))
            .isEqualTo(new ChunkCollector.Totals(sealedBytes(CHUNKED_BYTES, BLOCK_BYTES), 1, 0));
      }
      assertThat(ChunkCollector.run(context, THREADS, List.of(name), true, none).appendedValues())
          .isEqualTo(1);
      assertThat(ChunkCollector.run(context, THREADS, List.of(name), true, none).appendedValues())
          .isZero();

      Get replaced = new Get(Bytes.toBytes("replaced"));
      assertThat(table.get(replaced).size()).as("the value and a receipt").isEqualTo(2);
      housekeep(name, Chore.FLUSH);
      housekeep(name, Chore.MAJOR_COMPACTION);
      ChunkCollector.run(context, THREADS, List.of(name), true, none);
      assertThat(table.get(replaced).size()).isEqualTo(1);
      table.delete(new Delete(Bytes.toBytes("appended")).addFamily(FAMILY, 1));
    }
    assertSame(read(guarded, name, get("live")), chunked);
    assertSame(read(guarded, name, get("appended")), Bytes.add(chunked, COLUMN));
  }

  @Test
  void aReadOnlyTableKeepsItsDeadChunksAndTheRunGoesOn() throws IOException {
    byte[] chunked = SampleData.random(CHUNKED_BYTES, 1);
    try (Connection writer = connect()) {
      write(writer, name, put("live", 1, chunked));
      write(writer, name, put("replaced", 1, chunked));
    }
    write(stock, name, put("replaced", COLUMN));
    try (JobContext context = JobContext.open(configuration())) {
      Admin admin = context.admin();
      admin.modifyTable(
          TableDescriptorBuilder.newBuilder(admin.getDescriptor(name)).setReadOnly(true).build());
      List<String> skipped = new ArrayList<>();

      assertThat(ChunkCollector.run(context, THREADS, List.of(name), true, skipped::add))
          .isEqualTo(new ChunkCollector.Totals(0, 0, 1));
      assertThat(skipped).singleElement().asString().contains("row replaced", "read-only");
    }
  }

  /** Hadoop calls such a local file missing. A loop of links stops root too, as no mode does. */
  @Test
  void anObjectThatCannotBeOpenedIsNotTakenForMissing() throws IOException {
    write(guarded, name, put("r", external(1)));
    assertThat(collect().objects()).isOne();
    Path home = objectOf(name, "r").getParent().getParent();
    Files.move(home, temp.resolve("aside"));
    Files.createSymbolicLink(home, home);

    try (JobContext context = JobContext.open(configuration())) {
      assertThatThrownBy(() -> read(guarded, name, get("r")))
          .isNotInstanceOf(CorruptValueException.class)
          .hasMessageContaining("the store did not serve");
      assertThatThrownBy(() -> Purge.run(context, THREADS, name, Bytes.toBytes("r"), false))
          .isInstanceOf(FileSystemException.class);
      assertThatThrownBy(this::collect).isInstanceOf(FileSystemException.class);
    } finally {
      Files.delete(home);
    }
  }

  private Totals collect(Duration grace, boolean execute) throws IOException {
    return collect(configuration(), THREADS, new Options(grace, Peers.REFUSE, execute));
  }

  private Totals collect(Peers peers) throws IOException {
    return collect(configuration(), THREADS, new Options(Duration.ZERO, peers, true));
  }

  private static ColumnFamilyDescriptor family(
      String name, UnaryOperator<ColumnFamilyDescriptorBuilder> how) {
    return how.apply(ColumnFamilyDescriptorBuilder.newBuilder(Bytes.toBytes(name))).build();
  }
}
