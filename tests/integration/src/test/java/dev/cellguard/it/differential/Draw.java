package dev.cellguard.it.differential;

import dev.cellguard.internal.backend.RawGet;
import dev.cellguard.it.differential.Schema.Slot;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.io.TimeRange;
import org.jspecify.annotations.Nullable;

/**
 * What an operation is built from. Each step is drawn twice from one seed, once for each table; the
 * two differ only in timestamps that were taken from cells the server stamped.
 *
 * @param focus a column that most choices fall on, if there is one
 */
record Draw(
    Dice dice,
    Timeline timeline,
    Tables tables,
    Side side,
    Findings findings,
    @Nullable Slot focus) {
  byte[] row() {
    return focus == null ? dice.oneOf(Schema.ROWS) : focus.row();
  }

  byte[] family() {
    return focus != null && dice.percent(80) ? focus.family() : dice.oneOf(Schema.FAMILIES);
  }

  byte[] qualifier() {
    return focus != null && dice.percent(80) ? focus.qualifier() : dice.oneOf(Schema.QUALIFIERS);
  }

  Slot slot(byte[] row) {
    return new Slot(row, family(), qualifier());
  }

  Slot valueSlot(byte[] row) {
    return new Slot(
        row,
        family(),
        focus != null && dice.percent(80)
            ? focus.qualifier()
            : dice.oneOf(Schema.VALUE_QUALIFIERS));
  }

  /** An operand that is equal or close to what the slot holds now. */
  byte[] operand(Slot slot) throws IOException {
    return Values.near(dice, value(slot));
  }

  /** What the slot holds now, which is empty if nothing. */
  byte[] value(Slot slot) throws IOException {
    return findings.next(
        () -> {
          Cell current = tables.plain().stored(slot);
          return current == null ? new byte[0] : CellUtil.cloneValue(current);
        });
  }

  /** An explicit timestamp, or that of the slot's newest version. It suits only the slot's row. */
  long timestamp(Slot slot) throws IOException {
    long explicit = timeline.explicit(dice);
    Cell current = dice.percent(60) ? newest(slot) : null;
    return current == null ? explicit : current.getTimestamp();
  }

  /** With a focus, the tables may store different versions, and the plain one's newest counts. */
  private @Nullable Cell newest(Slot slot) throws IOException {
    if (focus == null) {
      return side.stored(slot);
    }
    String name =
        findings.next(
            () -> {
              Cell plain = tables.plain().stored(slot);
              return plain == null ? "" : timeline.name(plain.getTimestamp());
            });
    Result versions = side.stock().get(RawGet.of(new Get(slot.row()).addFamily(slot.family())));
    return versions.getColumnCells(slot.family(), slot.qualifier()).stream()
        .filter(cell -> cell.getType() == Cell.Type.Put)
        .filter(cell -> timeline.name(cell.getTimestamp()).equals(name))
        .findFirst()
        .orElse(null);
  }

  TimeRange timeRange() {
    long one = dice.oneOf(List.of(0L, timeline.boundary(dice)));
    long other = dice.percent(25) ? Long.MAX_VALUE : timeline.boundary(dice);
    return TimeRange.between(Math.min(one, other), Math.max(one, other));
  }

  /** Like {@link #timeRange()}, but it may also end on or next to a version in the row. */
  TimeRange timeRangeIn(byte[] row) throws IOException {
    return switch (dice.below(6)) {
      case 0 -> TimeRange.at(timestamp(slot(row)));
      case 1 -> TimeRange.until(timestamp(slot(row)) + dice.below(2));
      default -> timeRange();
    };
  }
}
