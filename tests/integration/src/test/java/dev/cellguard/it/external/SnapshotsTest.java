package dev.cellguard.it.external;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cellguard.errors.RefusedException;
import dev.cellguard.it.differential.Housekeeper.Chore;
import dev.cellguard.jobs.JobContext;
import dev.cellguard.jobs.gc.ChunkCollector;
import dev.cellguard.jobs.gc.ObjectCollector.Options;
import dev.cellguard.jobs.gc.ObjectCollector.Peers;
import dev.cellguard.jobs.gc.ObjectCollector.Totals;
import dev.cellguard.jobs.purge.Purge;
import dev.cellguard.jobs.rewrite.Totals.Count;
import dev.cellguard.jobs.rewrite.Unwrap;
import dev.cellguard.testing.SampleData;
import dev.cellguard.testing.ScratchTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.io.compress.Compression.Algorithm;
import org.apache.hadoop.hbase.io.encoding.DataBlockEncoding;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** gc reads a snapshot exactly as it was taken, or removes nothing. */
@ReadsServerFiles
class SnapshotsTest extends ExternalFixture {
  private static final int DAY_SECONDS = 86_400;

  private Admin admin;

  @BeforeEach
  void openAdmin() throws IOException {
    admin = stock.getAdmin();
  }

  @AfterEach
  void deleteSnapshots() throws IOException {
    admin.compactionSwitch(true, List.of());
    admin.deleteSnapshots(Pattern.compile(".*"));
    admin.close();
  }

  @Test
  void cellsThatAnyCompactionWouldDropHoldTheirObjects() throws IOException {
    TableName restored = TableName.valueOf("restored");
    admin.compactionSwitch(false, List.of());
    try (ScratchTable scratch = tableWith(family -> family)) {
      for (int row = 0; row < 3; row++) {
        write(guarded, scratch.name(), put("r" + row, 1, external(row)));
        housekeep(scratch.name(), Chore.FLUSH);
      }
      admin.modifyColumnFamily(
          scratch.name(),
          ColumnFamilyDescriptorBuilder.newBuilder(FAMILY).setTimeToLive(DAY_SECONDS).build());
      admin.snapshot("expired", scratch.name());
    }
    admin.compactionSwitch(true, List.of());

    assertThat(collect()).isEqualTo(new Totals(3, 0, 0, 0, 0, 0, 1));

    admin.compactionSwitch(false, List.of());
    admin.cloneSnapshot("expired", restored);
    try {
      admin.modifyColumnFamily(restored, ColumnFamilyDescriptorBuilder.of(FAMILY));
      for (int row = 0; row < 3; row++) {
        assertSame(read(guarded, restored, get("r" + row)), external(row));
      }
    } finally {
      dropTable(restored);
    }
  }

  @Test
  void everyKindOfStoreFileIsRead() throws Exception {
    TableName clone = TableName.valueOf("clone");
    List<UnaryOperator<ColumnFamilyDescriptorBuilder>> kinds =
        List.of(
            family -> family.setMobEnabled(true).setMobThreshold(10),
            family ->
                family
                    .setCompressionType(Algorithm.GZ)
                    .setDataBlockEncoding(DataBlockEncoding.FAST_DIFF),
            family -> family.setCompressionType(Algorithm.SNAPPY));
    admin.compactionSwitch(false, List.of());
    int taken = 0;
    for (UnaryOperator<ColumnFamilyDescriptorBuilder> kind : kinds) {
      try (ScratchTable scratch = tableWith(kind)) {
        write(guarded, scratch.name(), put("a", external(1)));
        write(guarded, scratch.name(), put("z", external(2)));
        admin.snapshot("first", scratch.name());
      }
      // A clone has links to files, and after a split references to halves of those links.
      admin.cloneSnapshot("first", clone);
      admin.deleteSnapshot("first");
      admin
          .splitRegionAsync(admin.getRegions(clone).get(0).getRegionName(), Bytes.toBytes("m"))
          .get();
      admin.snapshot("kind" + taken++, clone);
      dropTable(clone);
    }
    assertThat(collect()).isEqualTo(new Totals(6, 0, 0, 0, 0, 0, 3));
    admin.deleteSnapshot("kind2");
    assertThat(collect().due()).isEqualTo(2);
  }

  @Test
  void aSnapshotThatCannotBeReadStopsTheRun() throws IOException {
    try (ScratchTable scratch = tableWith(family -> family)) {
      write(guarded, scratch.name(), put("r", external(1)));
      admin.snapshot("nightly", scratch.name());
    }
    Path hbase = server().rootDirectory();
    Path snapshot = hbase.resolve(".hbase-snapshot/nightly");
    Path storeFile;
    try (Stream<Path> archived = Files.walk(hbase.resolve("archive"))) {
      storeFile =
          archived
              .filter(file -> file.toString().matches(".*/f/[0-9a-f]{32}"))
              .max(Comparator.comparingLong(file -> file.toFile().lastModified()))
              .orElseThrow();
    }
    for (Path needed :
        List.of(snapshot.resolve(".snapshotinfo"), snapshot.resolve("data.manifest"), storeFile)) {
      Path aside = Files.move(needed, temp.resolve("aside"));
      try {
        assertRefused(configuration(), "snapshot nightly");
      } finally {
        Files.move(aside, needed);
      }
    }

    Configuration misled = configuration("hbase.rootdir=" + temp.toUri());
    assertThat(collect(misled, THREADS)).isEqualTo(new Totals(1, 0, 0, 0, 0, 0, 1));
  }

  @Test
  void anExpiredMobFileThatHBaseHasRemovedStopsNoJob() throws IOException {
    admin.compactionSwitch(false, List.of());
    try (ScratchTable scratch =
            tableWith(family -> family.setMobEnabled(true).setMobThreshold(10));
        JobContext context = JobContext.open(configuration())) {
      TableName name = scratch.name();
      write(guarded, name, put("r", 1, new byte[100]));
      housekeep(name, Chore.FLUSH);
      Path expired = mobFiles(name).get(0);
      admin.modifyColumnFamily(
          name,
          ColumnFamilyDescriptorBuilder.newBuilder(
                  admin.getDescriptor(name).getColumnFamily(FAMILY))
              .setTimeToLive(DAY_SECONDS)
              .build());
      // The master's cleaner does this, and leaves the references to the next compaction.
      Files.delete(expired);
      write(guarded, name, put("r", external(1)));
      admin.snapshot("nightly", name);

      assertThat(collect()).isEqualTo(new Totals(1, 0, 0, 0, 0, 0, 1));
      assertThat(Unwrap.run(context, THREADS, name, false, problem -> {}).get(Count.VALUES))
          .isOne();
      assertThat(Purge.run(context, THREADS, name, Bytes.toBytes("r"), false).objects()).hasSize(1);

      try (Connection writer = connect()) {
        write(writer, name, put("r", SampleData.random(CHUNKED_BYTES, 1)));
      }
      write(stock, name, put("r", Long.MAX_VALUE / 2, COLUMN));
      assertThat(
              ChunkCollector.run(context, THREADS, List.of(name), true, why -> {}).deadChunkBytes())
          .isPositive();

      for (Path live : mobFiles(name)) {
        Files.delete(live);
      }
    }
    assertRefused(configuration(), "snapshot nightly");
  }

  @Test
  void aMasterThatListsNoSnapshotIsNotBelieved() throws IOException {
    try (ScratchTable scratch = tableWith(family -> family)) {
      write(guarded, scratch.name(), put("r", external(1)));
      admin.snapshot("nightly", scratch.name());
    }
    Path hbase = server().rootDirectory();
    Path mount = Files.createDirectory(temp.resolve("mount"));
    for (String directory : List.of(".hbase-snapshot", "archive", "data")) {
      Files.createSymbolicLink(mount.resolve(directory), hbase.resolve(directory));
    }
    Path info = hbase.resolve(".hbase-snapshot/nightly/.snapshotinfo");
    Files.move(hbase.resolve("hbase.id"), mount.resolve("hbase.id"));
    try {
      Path aside = Files.move(info, temp.resolve("aside"));
      try {
        assertThat(admin.listSnapshots()).isEmpty();
        assertRefused(configuration(), "--hbase-root");
      } finally {
        Files.move(aside, info);
      }

      Options told =
          new Options(Duration.ZERO, Peers.REFUSE, true, List.of(mount.toUri().toString()));
      assertThat(collect(configuration(), THREADS, told))
          .isEqualTo(new Totals(1, 0, 0, 0, 0, 0, 1));
    } finally {
      Files.move(mount.resolve("hbase.id"), hbase.resolve("hbase.id"));
    }
  }

  private void assertRefused(Configuration conf, String why) throws IOException {
    List<Path> before = objects();
    assertThatThrownBy(() -> collect(conf, THREADS))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining(why);
    assertThat(objects()).isNotEmpty().isEqualTo(before);
  }

  private static List<Path> mobFiles(TableName name) throws IOException {
    try (Stream<Path> all = Files.walk(server().rootDirectory().resolve("mobdir"))) {
      return all.filter(file -> file.toString().matches(".*/" + name + "/[^/]+/f/[^.]+")).toList();
    }
  }

  private void dropTable(TableName name) throws IOException {
    admin.disableTable(name);
    admin.deleteTable(name);
  }
}
