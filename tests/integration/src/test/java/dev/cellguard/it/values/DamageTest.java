package dev.cellguard.it.values;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cellguard.errors.CorruptValueException;
import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.codec.Envelope;
import dev.cellguard.internal.codec.Marks;
import dev.cellguard.internal.codec.ReservedNames;
import dev.cellguard.testing.SampleData;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Damage done behind the guard's back is an error that names the cell, and never a wrong value. */
class DamageTest extends TableFixture {
  private static final byte[] INLINE = SampleData.logs(20_000, 1);
  private static final byte[] CHUNKED = SampleData.random(45_000, 2);
  private static final int MAGIC_END = 80;
  private static final int CHUNK_NAME_BYTES = 52;

  private static Connection connection;
  private static Table table;

  @BeforeAll
  static void open() throws IOException {
    connection = connect("cellguard.threshold=10k");
    table = connection.getTable(scratch.name());
  }

  @AfterAll
  static void close() throws IOException {
    connection.close();
  }

  @Test
  void aFlippedBitAnywhereInAnEnvelope() throws IOException {
    for (byte[] value : List.of(INLINE, CHUNKED)) {
      Cell envelope = write("flip", value)[0];
      for (int at = 0; at < envelope.getValueLength(); at += at < 200 ? 1 : 97) {
        byte[] bytes = CellUtil.cloneValue(envelope);
        bytes[at] ^= (byte) (1 << at % 8);
        replace(envelope, bytes);
        assertCorrupt("flip");
      }
    }
  }

  @Test
  void aFlippedBitInAnyChunk() throws IOException {
    Cell[] cells = write("chunk", CHUNKED);
    assertThat(cells).hasSize(6);
    for (Cell chunk : Arrays.copyOfRange(cells, 1, cells.length)) {
      byte[] bytes = CellUtil.cloneValue(chunk);
      bytes[bytes.length / 2] ^= 1;
      replace(chunk, bytes);
      assertCorrupt("chunk");
      replace(chunk, CellUtil.cloneValue(chunk));
      assertHolds(table.get(get("chunk")), CHUNKED);
    }
  }

  @Test
  void twoChunksSwapped() throws IOException {
    Cell[] cells = write("swap", CHUNKED);
    replace(cells[2], CellUtil.cloneValue(cells[3]));
    replace(cells[3], CellUtil.cloneValue(cells[2]));
    assertCorrupt("swap");
  }

  @Test
  void aCellCutShortAfterItsMagic() throws IOException {
    for (byte[] value : List.of(INLINE, CHUNKED)) {
      Cell envelope = write("cut", value)[0];
      int whole = envelope.getValueLength();
      for (int length : new int[] {MAGIC_END, MAGIC_END + 1, 109, 110, 120, whole - 1}) {
        replace(envelope, Arrays.copyOf(CellUtil.cloneValue(envelope), length));
        assertCorrupt("cut");
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3, 5})
  void aMissingChunk(int number) throws IOException {
    String row = "missing-" + number;
    Cell chunk = write(row, CHUNKED)[number];
    stock.delete(new Delete(Bytes.toBytes(row)).addColumns(FAMILY, CellUtil.cloneQualifier(chunk)));

    assertCorrupt(row);
    assertThatThrownBy(() -> table.get(get(row)))
        .hasMessageContaining("chunk " + number + " of 5 is missing");
    table.delete(new Delete(Bytes.toBytes(row)));
    assertThat(table.get(get(row)).isEmpty()).isTrue();
  }

  @Test
  void aValueThatHasLostEveryCellButItsEnvelopeBesideOthersReceipts() throws IOException {
    try (Connection sweeping = connect("cellguard.threshold=10k")) {
      for (long timestamp : new long[] {1, 2, 2}) {
        Put put = new Put(Bytes.toBytes("parted")).addColumn(FAMILY, COLUMN, timestamp, CHUNKED);
        sweeping.getTable(scratch.name()).put(put);
      }
    }
    ReservedNames names = Envelope.parse(storedCell(scratch.name(), "parted")).names();
    Delete all = new Delete(Bytes.toBytes("parted")).addColumns(FAMILY, names.label);
    Arrays.stream(names.chunks).forEach(name -> all.addColumns(FAMILY, name));
    stock.delete(all);

    assertCorrupt("parted");
  }

  @Test
  void aScannerDoesNotSkipTheRowThatItFailedOn() throws IOException {
    replace(write("scan-1", CHUNKED)[1], new byte[1]);
    write("scan-2", CHUNKED);
    try (ResultScanner scanner =
        table.getScanner(new Scan().withStartRow(Bytes.toBytes("scan-")))) {
      assertThatThrownBy(scanner::next).hasMessageContaining("row scan-1");
      assertThatThrownBy(scanner::next).hasMessageContaining("row scan-1");
    }
  }

  @Test
  void aForgedLengthIsRefusedBeforeAnythingIsAllocated() throws IOException {
    int blocks = 500;
    ByteBuffer header = ByteBuffer.allocate(146 + 9 * blocks);
    Cell envelope = write("forged", CHUNKED)[0];
    header.put(CellUtil.cloneValue(envelope), 0, 82).putLong(blocks * 64L * MIB);
    header.put(new byte[16]).putInt(64 * MIB);
    for (int i = 0; i < blocks; i++) {
      header.put((byte) 1).putInt(100).putInt(0);
    }
    header.put(new byte[32]);
    CRC32 crc = new CRC32();
    crc.update(header.array(), 0, header.position());
    replace(envelope, header.putInt((int) crc.getValue()).array());

    assertThatThrownBy(() -> table.get(get("forged")))
        .isInstanceOf(RefusedException.class)
        .hasMessageContainingAll("row forged", "cellguard.value.max");
  }

  @Test
  void aLaterFormatAsksForAnUpgrade() throws IOException {
    Cell envelope = write("later", INLINE)[0];
    byte[] bytes = Arrays.copyOf(CellUtil.cloneValue(envelope), 90);
    bytes[MAGIC_END] = 3;
    replace(envelope, bytes);

    assertThatThrownBy(() -> table.get(get("later")))
        .isInstanceOf(RefusedException.class)
        .hasMessageContainingAll("row later", "format version 3", "upgrade");
  }

  /** Returns the stored cells: the envelope, then any chunks. */
  private static Cell[] write(String row, byte[] value) throws IOException {
    table.put(put(row, value));
    return stock.get(get(row)).listCells().stream()
        .filter(cell -> !Marks.isReserved(cell) || cell.getQualifierLength() == CHUNK_NAME_BYTES)
        .toArray(Cell[]::new);
  }

  private static void replace(Cell cell, byte[] bytes) throws IOException {
    stock.put(
        new Put(CellUtil.cloneRow(cell))
            .addColumn(FAMILY, CellUtil.cloneQualifier(cell), cell.getTimestamp(), bytes));
  }

  private static void assertCorrupt(String row) throws IOException {
    String where = "table " + scratch.name() + ", row " + row + ", column f:doc";
    assertThatThrownBy(() -> table.get(get(row)))
        .isInstanceOf(CorruptValueException.class)
        .hasMessageContaining(where);
    try (ResultScanner scanner = table.getScanner(new Scan(get(row)))) {
      assertThatThrownBy(scanner::next)
          .isInstanceOf(CorruptValueException.class)
          .hasMessageContaining(where);
    }
  }
}
