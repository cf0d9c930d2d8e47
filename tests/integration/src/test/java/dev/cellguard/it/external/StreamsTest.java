package dev.cellguard.it.external;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cellguard.Cellguard;
import dev.cellguard.StoredForm.Placement;
import dev.cellguard.ValueStream;
import dev.cellguard.ValueStreams;
import dev.cellguard.errors.CorruptValueException;
import dev.cellguard.errors.RefusedException;
import dev.cellguard.testing.PatternStream;
import dev.cellguard.testing.SampleData;
import dev.cellguard.testing.ScratchTable;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.commons.io.input.BrokenInputStream;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Append;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Values written from streams and read as streams or ranges. */
class StreamsTest extends ExternalFixture {
  private static final byte[] ROW = Bytes.toBytes("r");

  private ScratchTable scratch;
  private TableName name;
  private ValueStreams streams;

  @BeforeEach
  void createTable() throws IOException {
    scratch = tableWith(family -> family.setMaxVersions(3));
    name = scratch.name();
    streams = Cellguard.streams(guarded, name);
  }

  @AfterEach
  void dropTable() throws IOException {
    scratch.close();
  }

  @Test
  void everyPlacementGivesAnyRangeWithAndWithoutATail() throws IOException {
    Map<Placement, byte[]> values =
        Map.of(
            Placement.PLAIN, SampleData.random(5000, 1),
            Placement.INLINE, SampleData.logs(CHUNKED_BYTES, 1),
            Placement.CHUNKS, SampleData.random(CHUNKED_BYTES, 1),
            Placement.EXTERNAL, Bytes.add(SampleData.logs(9 << 20, 1), external(1)));
    for (Placement placement : Placement.values()) {
      byte[] value = values.get(placement);
      assertThat(stream(streams, value)).isEqualTo(value.length);
      assertThat(form(name, "r").placement()).isEqualTo(placement);
      assertSame(read(guarded, name, get("r")), value);
      assertRanges(value);
      byte[] tail = SampleData.random(700, 2);
      try (Table table = stock.getTable(name)) {
        table.append(new Append(ROW).addColumn(FAMILY, COLUMN, tail));
      }
      assertRanges(Bytes.add(value, tail));
    }
  }

  @Test
  void aStreamIsPlacedAsAPutIsAtEveryBoundary() throws IOException {
    int plainBytes = (32 << 10) - 20 - ROW.length - FAMILY.length - COLUMN.length;
    Path file = temp.resolve("value");
    for (int bytes : List.of(0, 1, 128, plainBytes, plainBytes + 1, 4 * BLOCK_BYTES, 8 << 20)) {
      byte[] value = SampleData.random(bytes, bytes);
      write(guarded, name, put("p", value));
      stream(streams, value);
      streams.write(new Put(Bytes.toBytes("f")), FAMILY, COLUMN, Files.write(file, value));
      for (String row : List.of("r", "f")) {
        assertThat(form(name, row).placement()).isEqualTo(form(name, "p").placement());
        assertThat(form(name, row).storedBytes()).isEqualTo(form(name, "p").storedBytes());
        try (InputStream in = streams.open(get(row)).orElseThrow()) {
          assertSame(in.readAllBytes(), value);
        }
      }
    }
  }

  @Test
  void thePutLendsItsTimestampAndCellsAndStaysUnchanged() throws IOException {
    Put put = new Put(ROW, 7).addColumn(FAMILY, ROW, ROW);
    streams.write(put, FAMILY, COLUMN, new ByteArrayInputStream(external(1)));
    stream(streams, external(2));
    assertThat(put.size()).isEqualTo(1);
    try (ValueStream old = streams.open(get("r").setTimestamp(7)).orElseThrow();
        Table table = guarded.getTable(name)) {
      assertThat(old.timestamp()).isEqualTo(7);
      assertSame(old.readAllBytes(), external(1));
      assertThat(table.get(new Get(ROW)).getValue(FAMILY, ROW)).isEqualTo(ROW);
    }
    assertThat(streams.open(get("absent"))).isEmpty();
    assertThatThrownBy(() -> streams.open(new Get(ROW)))
        .isInstanceOf(IllegalArgumentException.class);
    assertThatThrownBy(() -> Cellguard.streams(stock, name)).hasMessageContaining("not guarded");
  }

  @Test
  void aRangeReadsOnlyItsBlocks() throws IOException {
    byte[] value = external(1);
    stream(streams, value);
    flipByte(objectOf(name, "r"), 2 * (BLOCK_BYTES + TAG_BYTES) - 1);
    flipByte(objectOf(name, "r"), 4 * (BLOCK_BYTES + TAG_BYTES));
    assertOnlyBlocksTwoAndThreeRead(value);

    value = SampleData.random(CHUNKED_BYTES, 1);
    stream(streams, value);
    try (Table table = stock.getTable(name)) {
      var chunks =
          table.get(new Get(ROW)).listCells().stream()
              .filter(cell -> cell.getQualifierLength() == 52)
              .toList();
      for (int block : List.of(1, 4)) {
        table.delete(
            new Delete(ROW).addColumns(FAMILY, CellUtil.cloneQualifier(chunks.get(block))));
      }
    }
    assertOnlyBlocksTwoAndThreeRead(value);
  }

  @Test
  void aStreamWhoseBlocksGoWithTheirCellSaysSo() throws IOException {
    try (Connection rowsOnly = connect("cellguard.external.root=", "cellguard.threshold=1m")) {
      ValueStreams chunked = Cellguard.streams(rowsOnly, name);
      stream(chunked, SampleData.random(16 << 20, 1));
      try (InputStream in = chunked.open(get("r")).orElseThrow();
          Table table = stock.getTable(name)) {
        table.delete(new Delete(ROW));
        assertThatThrownBy(in::readAllBytes).hasMessageContaining("replaced or deleted");
      }
    }
  }

  @Test
  void aBrokenOrMisstatedInputWritesNothing() throws IOException {
    stream(streams, ROW);
    InputStream broken =
        new SequenceInputStream(
            new PatternStream(0, 20 << 20), new BrokenInputStream(new IOException("disk gone")));
    assertThatThrownBy(() -> streams.write(new Put(ROW), FAMILY, COLUMN, broken))
        .hasMessage("disk gone");
    for (long length : List.of(10L, 20L << 20)) {
      for (long stated : List.of(length - 1, length + 1)) {
        InputStream in = new PatternStream(0, length);
        assertThatThrownBy(() -> streams.write(new Put(ROW), FAMILY, COLUMN, in, stated))
            .isInstanceOf(RefusedException.class)
            .hasMessageContaining("should have " + stated);
      }
    }
    assertSame(read(guarded, name, get("r")), ROW);
    assertThat(files(".*")).isEmpty();
  }

  @Test
  void anEndlessStreamIsRefusedByWhicheverLimitItMeets() throws IOException {
    Map<String, String> remedies =
        Map.of(
            "cellguard.external.root=", "cellguard.external.root",
            "cellguard.value.max=1m", "cellguard.value.max",
            "cellguard.write.tables=none", "cellguard.write.tables",
            "cellguard.threshold=2k", "cellguard.chunk.size");
    for (var limit : remedies.entrySet()) {
      try (Connection limited = connect("cellguard.inrow.max=1m", limit.getKey())) {
        InputStream endless = new PatternStream(0, Long.MAX_VALUE);
        assertThatThrownBy(
                () -> Cellguard.streams(limited, name).write(new Put(ROW), FAMILY, COLUMN, endless))
            .isInstanceOf(RefusedException.class)
            .hasMessageContaining(limit.getValue());
      }
    }
    assertThat(files(".*")).isEmpty();
  }

  @Test
  void anEnvelopeIsRefusedAsInput() throws IOException {
    stream(streams, external(1));
    byte[] envelope = CellUtil.cloneValue(storedCell(name, "r"));
    for (byte[] copy : List.of(envelope, Bytes.add(envelope, external(2)))) {
      assertThatThrownBy(() -> stream(streams, copy)).hasMessageContaining("itself a Cellguard");
    }
  }

  @Test
  void aStreamSurvivesLearningTheServersLimit() throws IOException {
    byte[] value = Bytes.add(SampleData.logs(11 << 20, 1), external(1));
    try (ScratchTable strict =
            ScratchTable.create(
                stock, table -> table.setValue("hbase.server.keyvalue.maxsize", "65536"));
        Connection defaults = Cellguard.connect(server().configuration())) {
      stream(Cellguard.streams(defaults, strict.name()), value);
      assertThat(form(strict.name(), "r").placement()).isEqualTo(Placement.CHUNKS);
      assertSame(read(defaults, strict.name(), get("r")), value);
    }
  }

  private static long stream(ValueStreams to, byte[] value) throws IOException {
    return to.write(new Put(ROW), FAMILY, COLUMN, new ByteArrayInputStream(value));
  }

  private byte[] range(long offset, long length) throws IOException {
    try (InputStream in = streams.open(get("r"), offset, length).orElseThrow()) {
      return in.readAllBytes();
    }
  }

  private void assertOnlyBlocksTwoAndThreeRead(byte[] value) throws IOException {
    int from = 2 * BLOCK_BYTES;
    assertSame(range(from, from), Arrays.copyOfRange(value, from, 2 * from));
    assertThatThrownBy(() -> range(from - 1, from)).isInstanceOf(CorruptValueException.class);
    assertThatThrownBy(() -> range(from, from + 1)).isInstanceOf(CorruptValueException.class);
  }

  private void assertRanges(byte[] value) throws IOException {
    assertSame(range(0, Long.MAX_VALUE), value);
    assertSame(range(value.length - 701, 9999), Bytes.tail(value, 701));
    assertSame(range(value.length - 5, 9999), Bytes.tail(value, 5));
    assertThat(range(Long.MAX_VALUE, Long.MAX_VALUE)).isEmpty();
    assertThat(range(1, 0)).isEmpty();
    Random random = new Random(value.length);
    for (int i = 0; i < 12; i++) {
      int from = random.nextInt(value.length);
      int to = random.nextInt(from + 1, value.length + 1);
      int skipped = random.nextInt(to - from);
      try (ValueStream in = streams.open(get("r"), from, to - from).orElseThrow()) {
        assertThat(in.valueBytes()).isEqualTo(value.length);
        assertThat(in.read()).isEqualTo(value[from] & 0xFF);
        assertThat(in.skip(skipped)).isEqualTo(skipped);
        ByteArrayOutputStream rest = new ByteArrayOutputStream();
        assertThat(in.transferTo(rest)).isEqualTo(rest.size());
        assertSame(rest.toByteArray(), Arrays.copyOfRange(value, from + 1 + skipped, to));
      }
    }
  }
}
