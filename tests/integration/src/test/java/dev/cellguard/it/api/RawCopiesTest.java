package dev.cellguard.it.api;

import static dev.cellguard.it.api.SmallTable.F;
import static dev.cellguard.it.api.SmallTable.Q;
import static dev.cellguard.it.api.SmallTable.ROW;
import static dev.cellguard.it.api.SmallTable.chunked;
import static dev.cellguard.it.api.SmallTable.inline;
import static dev.cellguard.it.api.SmallTable.put;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cellguard.Cellguard;
import dev.cellguard.errors.CorruptValueException;
import dev.cellguard.errors.RefusedException;
import dev.cellguard.testing.SampleData;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Puts as Import and CopyTable make them: marked with a cluster id, and perhaps in stored form. */
class RawCopiesTest {
  private static final List<UUID> CLUSTERS = List.of(new UUID(1, 2));

  private final SmallTable source = new SmallTable();
  private final SmallTable target = new SmallTable();

  RawCopiesTest() throws IOException {}

  @AfterEach
  void drop() throws Exception {
    source.close();
    target.close();
  }

  @Test
  void aLargeValueWithAClusterIdIsEncoded() throws IOException {
    target.guarded().put(put(chunked(1)).setClusterIds(CLUSTERS));

    assertThat(read(Q)).isEqualTo(chunked(1));
  }

  @Test
  void aWholeRowIsTakenWithOrWithoutAClusterId() throws IOException {
    source.guarded().put(put(chunked(1)).addColumn(F, F, inline(2)));

    target.guarded().put(copyOf(source.storedCells()).setClusterIds(List.of()));

    assertThat(read(Q)).isEqualTo(chunked(1));
    assertThat(read(F)).isEqualTo(inline(2));
  }

  @Test
  void anEnvelopeWithoutAllItsChunksIsNeverWritten() throws IOException {
    source.guarded().put(put(chunked(1)));
    List<Cell> cells = source.storedCells();
    target.guarded().put(new Put(ROW).addColumn(F, Q, 1, F));
    Put nextRow = new Put(Bytes.toBytes("z")).addColumn(F, Q, F).setClusterIds(CLUSTERS);

    for (int kept : new int[] {1, cells.size() - 1}) {
      Put parted = copyOf(cells.subList(0, kept));
      assertThatThrownBy(() -> target.guarded().put(parted))
          .isInstanceOf(RefusedException.class)
          .hasMessageContaining("without its chunks");
      for (List<Put> puts : List.of(List.of(parted), List.of(parted, nextRow))) {
        assertThatThrownBy(() -> importAll(puts))
            .isInstanceOf(RefusedException.class)
            .hasMessageContaining("without its chunks");
      }
    }
    assertThat(read(Q)).isEqualTo(F);
  }

  @Test
  void aRowInPartsIsPutTogetherAndItsDeadChunksAreLeftBehind() throws Exception {
    source.settings().set("cellguard.chunk.size", "4k");
    source.guarded().put(put(chunked(1)).addColumn(F, F, chunked(2)).addColumn(F, ROW, chunked(3)));
    source.closeClients();
    source.stock().delete(new Delete(ROW).addColumns(F, ROW));

    importAll(source.storedCells().stream().map(cell -> copyOf(List.of(cell))).toList());

    assertThat(read(Q)).isEqualTo(chunked(1));
    assertThat(read(F)).isEqualTo(chunked(2));
    assertThat(target.storedBytes()).isLessThan(chunked(1).length * 5L / 2);
  }

  @Test
  void aValueComesBackOverTheOneThatReplacedIt() throws Exception {
    target.guarded().put(new Put(ROW).addColumn(F, Q, 5, chunked(1)));
    List<Cell> dump = target.storedCells();
    target.guarded().put(new Put(ROW).addColumn(F, Q, 5, F));
    // What reclaiming leaves: markers that would mask the same chunks if they came again.
    Delete reclaimed = new Delete(ROW);
    dump.stream().skip(1).forEach(it -> reclaimed.addColumns(F, CellUtil.cloneQualifier(it), 5));
    target.stock().delete(reclaimed);

    importAll(List.of(copyOf(dump)));

    assertThat(read(Q)).isEqualTo(chunked(1));
  }

  @ParameterizedTest
  @ValueSource(strings = {"put", "async batch", "mutator", "wrapped mutator"})
  void storedCellsComeBackAfterTheirValueWasReclaimed(String way) throws Exception {
    Put copy = copyOfAReclaimedValue().setClusterIds(List.of());

    switch (way) {
      case "put" -> target.guarded().put(copy);
      case "async batch" ->
          target.connectAsync().getTable(target.name()).batchAll(List.of(copy)).get();
      case "mutator" -> importAll(List.of(copy));
      default -> {
        try (BufferedMutator mutator =
            Cellguard.wrap(target.stockConnection().getBufferedMutator(target.name()))) {
          mutator.mutate(copy);
        }
      }
    }

    assertThat(read(Q)).isEqualTo(chunked(1));
  }

  @Test
  void aReclaimedValueThatIsTooLargeToDecodeIsRefused() throws Exception {
    Put copy = copyOfAReclaimedValue();
    target.settings().setInt("cellguard.value.max", chunked(1).length - 1);

    assertThatThrownBy(() -> importAll(List.of(copy))).hasMessageContaining("cellguard.value.max");
  }

  @Test
  void aVersionThatHadBeenReclaimedIsLeftBehind() throws Exception {
    source.guarded().put(new Put(ROW).addColumn(F, Q, 1, chunked(1)));
    List<Cell> dump = new ArrayList<>(source.storedCells().subList(0, 1));
    source.guarded().put(new Put(ROW).addColumn(F, Q, 2, chunked(2)));
    source.closeClients();
    dump.addAll(source.storedCells());

    importAll(List.of(copyOf(dump)));

    assertThat(read(Q)).isEqualTo(chunked(2));
  }

  @Test
  void aDamagedDumpIsReported() throws IOException {
    source.guarded().put(put(chunked(1)));
    List<Cell> dump = new ArrayList<>(source.storedCells());
    KeyValue last = new KeyValue(dump.remove(dump.size() - 1));
    last.getValueArray()[last.getValueOffset()] ^= 1;
    dump.add(last);

    assertThatThrownBy(() -> importAll(List.of(copyOf(dump))))
        .isInstanceOf(CorruptValueException.class);
    assertThat(target.storedCells()).isEmpty();
  }

  @Test
  void aRowThatNoRequestHoldsIsImportedColumnByColumn() throws IOException {
    target.settings().setInt("hbase.ipc.max.request.size", 1 << 20);
    Put row = new Put(ROW).setClusterIds(CLUSTERS);
    for (byte column = 0; column < 5; column++) {
      row.addColumn(F, new byte[] {column}, 1, SampleData.random(300_000, column));
    }

    importAll(List.of(row));

    for (byte column = 0; column < 5; column++) {
      assertThat(read(new byte[] {column})).isEqualTo(SampleData.random(300_000, column));
    }
  }

  /** Leaves the column with nothing that a plain table would still hide the copy behind. */
  private Put copyOfAReclaimedValue() throws IOException {
    target.swept(table -> table.put(new Put(ROW).addColumn(F, Q, 1, chunked(1))));
    Put copy = copyOf(target.storedCells());
    target.swept(table -> table.put(new Put(ROW).addColumn(F, Q, 2, chunked(2))));
    target.flush();
    target.stock().delete(new Delete(ROW).addColumn(F, Q, 2));
    assertThat(read(Q)).isNull();
    return copy;
  }

  private static Put copyOf(List<Cell> cells) {
    Put put = new Put(ROW).setClusterIds(CLUSTERS);
    cells.forEach(
        cell -> put.getFamilyCellMap().computeIfAbsent(F, unused -> new ArrayList<>()).add(cell));
    return put;
  }

  private void importAll(List<Put> puts) throws IOException {
    try (BufferedMutator mutator = target.connect().getBufferedMutator(target.name())) {
      for (Put put : puts) {
        mutator.mutate(put);
      }
    }
  }

  private byte[] read(byte[] qualifier) throws IOException {
    Table table = target.guarded();
    return table.get(new Get(ROW)).getValue(F, qualifier);
  }
}
