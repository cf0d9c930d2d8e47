package dev.cellguard.it.values;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cellguard.Cellguard;
import dev.cellguard.StoredForm;
import dev.cellguard.errors.RefusedException;
import dev.cellguard.testing.LogCapture;
import dev.cellguard.testing.SampleData;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The settings that decide what may be written, and what is said when something may not. */
class PolicyTest extends TableFixture {
  @Test
  void theThresholdIsTheLargestCellWritten() throws IOException {
    try (Connection connection = connect("cellguard.threshold=4k")) {
      Table table = connection.getTable(scratch.name());
      table.put(put("at", SampleData.random(valueBytesFor("at", 4096), 1)));
      table.put(put("up", SampleData.random(valueBytesFor("up", 4097), 1)));
    }
    assertThat(placement(scratch.name(), "at")).isEqualTo(StoredForm.Placement.PLAIN);
    assertThat(stock.get(get("up")).rawCells())
        .hasSize(4)
        .allSatisfy(cell -> assertThat(cell.getSerializedSize()).isLessThanOrEqualTo(4096));
  }

  @Test
  void compressionAndChunkSizeCanBeSet() throws IOException {
    byte[] value = SampleData.logs(100 << 10, 2);
    try (Connection connection =
        connect(
            "cellguard.threshold=64k", "cellguard.compression=none", "cellguard.chunk.size=10k")) {
      connection.getTable(scratch.name()).put(put("raw", value));
      assertHolds(connection.getTable(scratch.name()).get(get("raw")), value);
    }
    StoredForm form = Cellguard.inspect(storedCell(scratch.name(), "raw"));
    assertThat(form.blockCount()).isEqualTo(10);
    assertThat(form.storedBytes()).isGreaterThan(value.length);
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "other, another:*"})
  void aTableThatIsLeftOutIsReadButFailsAsBefore(String tables) throws IOException {
    byte[] value = SampleData.logs(12 * MIB, 3);
    try (Connection writer = connect("cellguard.write.tables=x," + scratch.name());
        Connection reader = connect("cellguard.write.tables=" + tables);
        LogCapture log = LogCapture.start()) {
      writer.getTable(scratch.name()).put(put("listed", value));
      Table table = reader.getTable(scratch.name());

      assertHolds(table.get(get("listed")), value);
      assertThatThrownBy(() -> table.put(put("unlisted", value)))
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessage("KeyValue size too large");
      assertThat(log.lines()).singleElement().asString().contains("cellguard.write.tables");
    }
  }

  @Test
  void aValueAboveTheCapIsRefusedAndLoggedWithoutItsBytes() throws IOException {
    byte[] secret = Bytes.toBytes("secret".repeat(MIB));
    try (Connection connection = connect("cellguard.value.max=1m");
        LogCapture log = LogCapture.start()) {
      Table table = connection.getTable(scratch.name());
      table.put(put("cap", new byte[MIB]));

      assertThatThrownBy(() -> table.put(List.of(put("with", new byte[1]), put("cap", secret))))
          .isInstanceOf(RefusedException.class)
          .hasMessageContainingAll("row cap", "column f:doc", "cellguard.value.max");
      assertThat(log.lines())
          .singleElement()
          .asString()
          .contains("row cap")
          .doesNotContain("secret");
      assertHolds(table.get(get("cap")), new byte[MIB]);
      assertThat(table.exists(get("with"))).isFalse();
    }
  }

  @Test
  void theCapBoundsWhatOneRowDecodesTo() throws IOException {
    byte[] other = Bytes.toBytes("other");
    try (Connection connection = connect("cellguard.value.max=1m", "cellguard.threshold=4k")) {
      Table table = connection.getTable(scratch.name());
      table.put(put("sum", new byte[MIB]).addColumn(FAMILY, other, new byte[MIB]));

      assertThatThrownBy(() -> table.get(get("sum"))).hasMessageContaining("cellguard.value.max");
      assertHolds(table.get(get("sum").addColumn(FAMILY, COLUMN)), new byte[MIB]);
    }
  }

  @Test
  void aCellNearTheLimitIsWarnedAboutOnce() throws IOException {
    try (Connection connection = connect("hbase.client.keyvalue.maxsize=10000");
        LogCapture log = LogCapture.start()) {
      Table table = connection.getTable(scratch.name());
      table.put(put("low", new byte[valueBytesFor("low", 7999)]));
      assertThat(log.lines()).isEmpty();

      table.put(put("near", new byte[valueBytesFor("near", 8000)]));
      table.put(put("nearer", new byte[9000]));
      assertThat(log.lines()).singleElement().asString().contains("WARN", "row near,", "80%");
    }
  }

  @Test
  void whatFitsNowhereIsRefusedWithItsRemedy() throws IOException {
    byte[] value = SampleData.random(2 * MIB, 4);
    assertRefused(
        put("big", value),
        "cellguard.inrow.max",
        "cellguard.threshold=64k",
        "cellguard.inrow.max=1m");
    assertRefused(put("k".repeat(2000), value), "shorten them", "cellguard.threshold=2k");
    assertRefused(put("big", value), "separate mutations", "hbase.ipc.max.request.size=" + MIB);
  }

  @Test
  void aRawCopyOfAnEnvelopeAndAReservedColumnAreRefused() throws IOException {
    try (Connection connection = connect("cellguard.threshold=4k")) {
      connection.getTable(scratch.name()).put(put("source", SampleData.random(9000, 5)));
    }
    Cell[] stored = stock.get(get("source")).rawCells();

    assertRefused(put("copy", CellUtil.cloneValue(stored[0])), "itself a Cellguard envelope");
    assertRefused(
        new Put(Bytes.toBytes("copy"))
            .addColumn(FAMILY, CellUtil.cloneQualifier(stored[1]), new byte[1]),
        "0xFF");
  }

  @Test
  void aValueWithHalfTheMagicIsPlain() throws IOException {
    byte[] value =
        Bytes.toBytes("x".repeat(64) + "CELLGUARD is only a word in this value".repeat(9));
    try (Connection connection = connect()) {
      connection.getTable(scratch.name()).put(put("half", value));
      assertHolds(connection.getTable(scratch.name()).get(get("half")), value);
    }
    assertHolds(stock.get(get("half")), value);
  }

  @Test
  void aBadSettingFailsTheConnectionByName() {
    assertThatThrownBy(() -> connect("cellguard.treshold=1m"))
        .rootCause()
        .hasMessageContaining("cellguard.treshold");
  }

  private static void assertRefused(Put put, String remedy, String... settings) throws IOException {
    try (Connection connection = connect(settings)) {
      assertThatThrownBy(() -> connection.getTable(scratch.name()).put(put))
          .isInstanceOf(RefusedException.class)
          .hasMessageContainingAll("table " + scratch.name(), remedy);
    }
    assertThat(stock.exists(new Get(put.getRow()))).isFalse();
  }
}
