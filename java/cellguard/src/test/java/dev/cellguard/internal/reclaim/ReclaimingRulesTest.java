package dev.cellguard.internal.reclaim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cellguard.ValueCodec;
import dev.cellguard.errors.CorruptValueException;
import dev.cellguard.internal.codec.Envelope;
import dev.cellguard.internal.codec.Label;
import dev.cellguard.internal.codec.Marks;
import dev.cellguard.internal.codec.ReservedNames;
import dev.cellguard.internal.requests.Copies;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Durability;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Put;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** From what reads show of a column to the mutations that reclaim a value, with no server. */
class ReclaimingRulesTest {
  private static final byte[] ROW = {'r'};
  private static final byte[] FAMILY = {'f'};
  private static final byte[] COLUMN = {'q'};

  private final Evidence evidence = new Evidence();
  private Cell envelope;
  private BlockSet set;

  @BeforeEach
  void writeTwoChunksAtTen() throws IOException {
    Configuration conf = new Configuration(false);
    conf.set("cellguard.threshold", "1k");
    conf.set("cellguard.compression", "none");
    try (ValueCodec codec = ValueCodec.create(conf, TableName.valueOf("t"))) {
      Put put = new Put(ROW).addColumn(FAMILY, COLUMN, 10, new byte[1500]);
      List<Cell> stored = Copies.cellsOf(codec.encode(put));
      envelope = stored.get(0);
      set = BlockSet.of(stored.subList(1, 2)).values().iterator().next();
    }
  }

  @Test
  void aVisibleValueIsLeftAloneWhereverAnAppendHasMovedIt() throws IOException {
    evidence.addVisible(List.of(Copies.withValue(envelope, 50, CellUtil.cloneValue(envelope))));

    assertThat(evidence.fateOf(set)).isEqualTo(Evidence.Fate.LIVE);
    assertThat(removal().ids()).isEmpty();
  }

  @Test
  void seeingNothingOfTheColumnIsNoEvidence() throws IOException {
    evidence.addStored(List.of(new KeyValue(ROW, FAMILY, new byte[] {'x'}, 10, new byte[1])));

    assertThat(evidence.showsColumnOf(set)).isFalse();
  }

  @Test
  void aSurplusValueIsHiddenAndGetsAReceipt() throws IOException {
    evidence.addStored(List.of(plain(20), envelope, plain(5)));

    assertThat(changes())
        .containsExactly(
            "receipt Put 10",
            "label DeleteColumn 11",
            "chunk DeleteColumn 11",
            "chunk DeleteColumn 11");
    assertThat(removal().bytes()).isEqualTo(1500 + 2 * 16);
    Label receipt = Label.parse(Copies.cellsOf(removal().mutations().getMutations().get(0)).get(0));
    assertThat(receipt.outlived(plain(5))).isTrue();
    assertThat(receipt.outlived(plain(6))).isFalse();
  }

  @Test
  void aDeletedValueIsHiddenFromTheTimeOfItsFirstDelete() throws IOException {
    evidence.addStored(List.of(deleteUpTo(90), deleteUpTo(30), envelope));

    assertThat(changes())
        .contains("chunk DeleteColumn 30")
        .noneMatch(it -> it.startsWith("chunk Put"));
  }

  @Test
  void aShadowedValueIsOnlyEmptiedSoThatItCanArriveAgain() throws IOException {
    evidence.addStored(List.of(plain(10)));

    assertThat(changes())
        .containsExactly("label Put 10", "chunk Put 10", "chunk Put 10", "receipt Put 10");
  }

  @Test
  void theReceiptOfAValueThatHBaseHasDroppedOutlastsTheMarkers() throws IOException {
    evidence.addStored(List.of(plain(20)));
    assertThat(changes()).contains("chunk Put 10", "chunk DeleteColumn 11", "receipt Put 10");

    ReservedNames names = set.names();
    List<Cell> receipt =
        List.of(new KeyValue(ROW, FAMILY, names.receipt, 10, set.label.toReceipt(1, null)));
    set = BlockSet.of(receipt).get(names.id);
    set.addRawLabel(new KeyValue(ROW, FAMILY, names.label, 11, KeyValue.Type.DeleteColumn));
    assertThat(removal().ids()).isEmpty();

    set = BlockSet.of(receipt).get(names.id);
    assertThat(changes()).containsExactly("receipt DeleteColumn 11");
  }

  @Test
  void nothingIsLoggedAndNoUserColumnIsTouched() throws IOException {
    evidence.addStored(List.of(plain(20), envelope));

    assertThat(removal().mutations().getMutations())
        .hasSize(2)
        .allMatch(it -> it.getDurability() == Durability.SKIP_WAL)
        .allMatch(it -> Copies.cellsOf(it).stream().allMatch(Marks::isReserved));
  }

  @Test
  void anUnreadableEnvelopeStopsTheSweep() {
    byte[] damaged = CellUtil.cloneValue(envelope);
    damaged[95] ^= 1;

    assertThatThrownBy(() -> evidence.addVisible(List.of(Copies.withValue(envelope, 10, damaged))))
        .isInstanceOf(CorruptValueException.class);
  }

  private Removal removal() {
    Removal removal = new Removal(ROW, FAMILY);
    removal.add(set, evidence.fateOf(set), evidence, 1000);
    return removal;
  }

  private List<String> changes() throws IOException {
    ReservedNames names = Envelope.parse(envelope).names();
    List<String> changes = new ArrayList<>();
    for (Mutation mutation : removal().mutations().getMutations()) {
      for (Cell cell : Copies.cellsOf(mutation)) {
        String role =
            CellUtil.matchingQualifier(cell, names.label)
                ? "label"
                : CellUtil.matchingQualifier(cell, names.receipt) ? "receipt" : "chunk";
        changes.add(role + " " + cell.getType() + " " + cell.getTimestamp());
      }
    }
    return changes;
  }

  private static Cell plain(long timestamp) {
    return new KeyValue(ROW, FAMILY, COLUMN, timestamp, new byte[1]);
  }

  private static Cell deleteUpTo(long timestamp) {
    return new KeyValue(ROW, FAMILY, COLUMN, timestamp, KeyValue.Type.DeleteColumn);
  }
}
