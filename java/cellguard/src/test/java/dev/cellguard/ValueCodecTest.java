package dev.cellguard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cellguard.errors.CorruptValueException;
import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.codec.Envelope;
import dev.cellguard.internal.codec.Label;
import dev.cellguard.internal.requests.Copies;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellComparator;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The value layer, from a Put to stored cells and back, with no server. */
class ValueCodecTest {
  private static final TableName TABLE = TableName.valueOf("t");
  private static final byte[] ROW = {'r'};
  private static final byte[] FAMILY = {'f'};
  private static final byte[] COLUMN = Bytes.toBytes("a secret name");
  private static final int LIMIT = 4096;

  private ValueCodec codec;

  @BeforeEach
  void open() throws IOException {
    Configuration conf = new Configuration(false);
    conf.setInt("hbase.server.keyvalue.maxsize", LIMIT);
    conf.set("cellguard.inrow.max", "100k");
    conf.set("cellguard.value.max", "1m");
    codec = ValueCodec.create(conf, TABLE);
  }

  @AfterEach
  void close() {
    codec.close();
  }

  @ParameterizedTest
  @CsvSource({
    "100, false, PLAIN",
    "4000, false, PLAIN",
    "5000, true, INLINE",
    "5000, false, CHUNKS",
    "102400, false, CHUNKS",
    "900000, true, CHUNKS"
  })
  void aValueComesBackFromCellsThatFit(int bytes, boolean zeros, StoredForm.Placement placement)
      throws IOException {
    byte[] value = zeros ? new byte[bytes] : noise(bytes);
    if (zeros && placement == StoredForm.Placement.CHUNKS) {
      System.arraycopy(noise(LIMIT), 0, value, 0, LIMIT);
    }
    List<Cell> stored = store(value);

    assertThat(stored).allMatch(cell -> cell.getSerializedSize() + Integer.BYTES <= LIMIT);
    assertThat(Cellguard.inspect(stored.get(0)).placement()).isEqualTo(placement);
    assertThat(ValueCodec.isEnvelope(stored.get(0))).isEqualTo(bytes > LIMIT);
    for (Cell cell : stored) {
      assertThat(ValueCodec.isChunk(cell)).isEqualTo(cell != stored.get(0));
    }
    Result decoded = codec.decode(Result.create(stored));
    assertThat(decoded.size()).isEqualTo(1);
    assertThat(decoded.getValue(FAMILY, COLUMN)).isEqualTo(value);
  }

  @Test
  void aPutThatFitsIsTheCallersOwn() throws IOException {
    Put put = new Put(ROW).addColumn(FAMILY, COLUMN, noise(100));

    assertThat(codec.encode(put)).isSameAs(put);
  }

  @Test
  void onlyTheEnvelopeTellsOfTheValueOrItsColumn() throws IOException {
    byte[] value = noise(20_000);
    List<Cell> stored = store(value);

    for (Cell cell : stored.subList(1, stored.size())) {
      byte[] all = Bytes.add(CellUtil.cloneQualifier(cell), CellUtil.cloneValue(cell));
      assertThat(Bytes.contains(all, COLUMN)).isFalse();
      for (int at = 0; at < value.length; at += 1000) {
        assertThat(Bytes.contains(all, Bytes.copy(value, at, 16))).isFalse();
      }
    }
    assertThat(CellUtil.cloneValue(store(value).get(2)))
        .isNotEqualTo(CellUtil.cloneValue(stored.get(2)));
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 4, 6})
  void aMissingChunkIsDamageThatNamesTheCellAndNotItsKey(int index) throws IOException {
    List<Cell> stored = store(noise(20_000));
    stored.remove(index);

    assertThatThrownBy(() -> codec.decode(Result.create(stored)))
        .isInstanceOf(CorruptValueException.class)
        .hasMessageStartingWith(
            "Corrupt value in table t, row r, column f:a secret name, timestamp 7: chunk "
                + (index - 1)
                + " of 5 is missing");
  }

  @Test
  void swappedChunksAreDamage() throws IOException {
    List<Cell> stored = store(noise(20_000));
    Cell first = stored.get(3);
    stored.set(3, Copies.withValue(first, 7, CellUtil.cloneValue(stored.get(4))));
    stored.set(4, Copies.withValue(stored.get(4), 7, CellUtil.cloneValue(first)));

    assertThatThrownBy(() -> codec.decode(Result.create(stored)))
        .isInstanceOf(CorruptValueException.class);
  }

  @Test
  void aReceiptCountsOnlyWithoutTheLabelAndTheChunks() throws IOException {
    byte[] value = noise(20_000);
    List<Cell> stored = store(value);
    Cell envelope = stored.get(0);
    Cell label = stored.get(1);
    byte[] receiptName = Envelope.parse(envelope).names().receipt;
    Cell receipt = new KeyValue(ROW, FAMILY, receiptName, 7, Label.parse(label).toReceipt(1, null));

    assertThat(codec.decode(Result.create(List.of(envelope, receipt))).isEmpty()).isTrue();
    assertThatThrownBy(() -> codec.decode(Result.create(List.of(envelope, label, receipt))))
        .isInstanceOf(CorruptValueException.class);
    stored.set(1, receipt);
    assertThat(codec.decode(Result.create(stored)).value()).isEqualTo(value);
  }

  @Test
  void whatCannotBeStoredIsRefusedWithItsRemedy() throws IOException {
    byte[] envelope = CellUtil.cloneValue(store(noise(5000)).get(0));

    assertThatThrownBy(() -> store(noise(102_401)))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("cellguard.inrow.max");
    assertThatThrownBy(() -> store(new byte[(1 << 20) + 1]))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("cellguard.value.max");
    assertThatThrownBy(() -> store(envelope)).isInstanceOf(RefusedException.class);
  }

  private List<Cell> store(byte[] value) throws IOException {
    List<Cell> cells =
        Copies.cellsOf(codec.encode(new Put(ROW).addColumn(FAMILY, COLUMN, 7, value)));
    cells.sort(CellComparator.getInstance());
    return cells;
  }

  private static byte[] noise(int bytes) {
    byte[] value = new byte[bytes];
    new Random(bytes).nextBytes(value);
    return value;
  }
}
