package dev.cellguard.it.external;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cellguard.Cellguard;
import dev.cellguard.StoredForm.Placement;
import dev.cellguard.errors.CorruptValueException;
import dev.cellguard.errors.RefusedException;
import dev.cellguard.jobs.JobContext;
import dev.cellguard.jobs.purge.Purge;
import dev.cellguard.testing.SampleData;
import dev.cellguard.testing.ScratchTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Append;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.security.access.Permission;
import org.apache.hadoop.hbase.security.visibility.CellVisibility;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What goes to the root, what never does, and what a reader makes of a bad object. */
class PlacementTest extends ExternalFixture {
  private final byte[] value = external(1);
  private ScratchTable scratch;
  private TableName name;

  @BeforeEach
  void createTable() throws IOException {
    scratch = ScratchTable.create(stock);
    name = scratch.name();
  }

  @AfterEach
  void dropTable() throws IOException {
    scratch.close();
  }

  @Test
  void theObjectIsTheBlocksAtTheSpecifiedPath() throws IOException {
    write(guarded, name, put("r", value));
    String id = form(name, "r").writeId().orElseThrow();
    String owner = stock.getAdmin().getClusterMetrics().getClusterId().replace("-", "");
    Path object = root.resolve(owner).resolve(id.substring(30)).resolve(id);
    assertThat(files(".*")).containsExactly(object);
    assertThat(object).hasSize(sealedBytes(value.length, BLOCK_BYTES));
    assertSame(read(guarded, name, get("r")), value);

    write(guarded, name, put("at", SampleData.random(200 << 10, 2)));
    write(guarded, name, put("above", SampleData.random((200 << 10) + 1, 2)));
    assertThat(form(name, "at").placement()).isEqualTo(Placement.CHUNKS);
    assertThat(form(name, "above").placement()).isEqualTo(Placement.EXTERNAL);
  }

  @Test
  void everyWayOfWritingAndReadingServesObjects() throws Exception {
    byte[] logs = SampleData.logs(4 << 20, 1);
    try (Table table = guarded.getTable(name);
        AsyncConnection async =
            Cellguard.wrap(ConnectionFactory.createAsyncConnection(configuration()).get())) {
      table.put(List.of(put("a", logs), put("b", logs)));
      try (BufferedMutator mutator = guarded.getBufferedMutator(name)) {
        mutator.mutate(put("c", logs));
      }
      async.getTable(name).put(put("d", logs)).get();
      CheckAndMutate once =
          CheckAndMutate.newBuilder(Bytes.toBytes("e"))
              .ifNotExists(FAMILY, COLUMN)
              .build(put("e", logs));
      assertThat(table.checkAndMutate(once).isSuccess()).isTrue();
      assertThat(objects()).hasSize(5);
      assertThat(table.checkAndMutate(once).isSuccess()).isFalse();
      assertThat(claims()).isEmpty();

      assertSame(async.getTable(name).get(get("a")).get().value(), logs);
      try (ResultScanner rows = table.getScanner(new Scan())) {
        assertThat(rows.next(9)).hasSize(5).allSatisfy(row -> assertSame(row.value(), logs));
      }
      Append append = new Append(Bytes.toBytes("a")).addColumn(FAMILY, COLUMN, COLUMN);
      assertSame(table.append(append).value(), Bytes.add(logs, COLUMN));
    }
  }

  @Test
  void blocksGrowUntilTheirTableFitsInTheCell() throws IOException {
    try (Connection tight = connect("cellguard.threshold=1k")) {
      write(tight, name, put("r", value));
      assertThat(storedCell(name, "r").getSerializedSize()).isLessThanOrEqualTo(1024);
      assertSame(read(tight, name, get("r")), value);
    }
  }

  @Test
  void withoutARootBothDirectionsNameTheSetting() throws IOException {
    write(guarded, name, put("r", value));
    try (Connection rootless = connect("cellguard.external.root=", "cellguard.inrow.max=200k")) {
      assertThatThrownBy(() -> write(rootless, name, put("other", value)))
          .isInstanceOf(RefusedException.class)
          .hasMessageContaining("cellguard.external.root");
      assertThatThrownBy(() -> read(rootless, name, get("r")))
          .isInstanceOf(RefusedException.class)
          .hasMessageContaining("cellguard.external.root");
    }
  }

  @Test
  void anAmbiguousRootFailsAtConnect() {
    for (String bad : List.of("/values", "values", "hdfs:values", "file:/a,file:/b")) {
      assertThatThrownBy(() -> connect("cellguard.external.root=" + bad))
          .isInstanceOf(RefusedException.class)
          .hasMessageContaining("cellguard.external.root");
    }
  }

  @Test
  void protectedCellsGoToTheStoreWhichLearnsNothingOfThem() throws IOException {
    write(guarded, name, put("acl", value).setACL("ann", new Permission(Permission.Action.READ)));
    write(guarded, name, put("label", value).setCellVisibility(new CellVisibility("secret")));
    for (String row : List.of("acl", "label")) {
      assertThat(form(name, row).placement()).isEqualTo(Placement.EXTERNAL);
      byte[] object = Files.readAllBytes(objectOf(name, row));
      for (int at = 0; at < value.length - 16; at += 10_000) {
        assertThat(Bytes.contains(object, Bytes.copy(value, at, 16))).isFalse();
      }
    }
    try (ScratchTable encrypted = tableWith(family -> family.setEncryptionType("AES"))) {
      write(guarded, encrypted.name(), put("r", value));
      assertThat(form(encrypted.name(), "r").placement()).isEqualTo(Placement.EXTERNAL);
    }
  }

  @Test
  void aRefusedMutationLeavesNoObject() throws IOException {
    Put put = put("r", value).addColumn(FAMILY, Bytes.toBytes("z"), new byte[500_000]);
    try (Connection strict = connect("cellguard.value.max=400k")) {
      assertThatThrownBy(() -> write(strict, name, put)).isInstanceOf(RefusedException.class);
    }
    assertThat(files(".*")).isEmpty();
  }

  @Test
  void aBadObjectIsAnErrorThatNamesItsCell() throws IOException {
    for (String row : List.of("missing", "flipped", "short", "long")) {
      write(guarded, name, put(row, value));
      Path object = objectOf(name, row);
      byte[] stored = Files.readAllBytes(object);
      switch (row) {
        case "missing" -> Files.delete(object);
        case "flipped" -> flipByte(object, 100_000);
        case "short" -> Files.write(object, Arrays.copyOf(stored, stored.length - 1));
        default -> Files.write(object, Arrays.copyOf(stored, stored.length + 1));
      }
      assertThatThrownBy(() -> read(guarded, name, get(row)))
          .isInstanceOf(CorruptValueException.class)
          .hasMessageContainingAll(name + ", row " + row, "f:doc", object.toString());
      try (Table table = guarded.getTable(name)) {
        table.delete(new Delete(Bytes.toBytes(row)));
        assertThat(table.get(get(row)).isEmpty()).isTrue();
      }
    }
  }

  @Test
  void fallbackRootsServeWhatIsMissingOrDamaged() throws IOException {
    write(guarded, name, put("missing", value));
    write(guarded, name, put("flipped", value));
    Path copy = temp.resolve("a copy");
    FileUtils.copyDirectory(root.toFile(), copy.toFile());
    Files.delete(objectOf(name, "missing"));
    flipByte(objectOf(name, "flipped"), 100_000);
    String fallbacks = "cellguard.external.fallback.roots=file:" + temp + "/none, file:" + copy;
    try (Connection both = connect(fallbacks);
        Connection copyOnly = connect(fallbacks, "cellguard.external.root=")) {
      for (String row : List.of("missing", "flipped")) {
        assertSame(read(both, name, get(row)), value);
        assertSame(read(copyOnly, name, get(row)), value);
      }
      write(copyOnly, name, put("new", value));
      assertThat(form(name, "new").placement()).isEqualTo(Placement.CHUNKS);
    }
  }

  @Test
  void theCacheServesRepeatsAndKeepsItsBound() throws IOException {
    try (Connection caching = connect("cellguard.external.cache=400k")) {
      for (String row : List.of("older", "newer")) {
        write(caching, name, put(row, value));
        read(caching, name, get(row));
        Files.delete(objectOf(name, row));
      }
      assertSame(read(caching, name, get("newer")), value);
      assertThatThrownBy(() -> read(caching, name, get("older")))
          .isInstanceOf(CorruptValueException.class);
    }
  }

  @Test
  void anEnvelopeCannotSpellAPath() throws IOException {
    write(guarded, name, put("r", value));
    Path outside = Files.write(temp.resolve("outside"), value);
    byte[] path = Bytes.toBytes("/../..//outside\0");
    forge(name, "r", path, path);

    String hex = Bytes.toHex(path);
    assertThatThrownBy(() -> read(guarded, name, get("r")))
        .isInstanceOf(CorruptValueException.class)
        .hasMessageContaining(root + "/" + hex + "/00/" + hex + " is missing");
    collect();
    try (JobContext context = JobContext.open(configuration())) {
      assertThat(Purge.run(context, THREADS, name, Bytes.toBytes("r"), true).remains())
          .anyMatch(line -> line.contains(root + "/" + hex + "/00/" + hex));
    }
    assertThat(outside).exists();
  }
}
