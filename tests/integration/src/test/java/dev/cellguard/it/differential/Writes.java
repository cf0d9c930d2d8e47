package dev.cellguard.it.differential;

import dev.cellguard.it.differential.Schema.Slot;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hbase.CompareOperator;
import org.apache.hadoop.hbase.client.Append;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Durability;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Increment;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.RowMutations;
import org.apache.hadoop.hbase.io.TimeRange;

/** Random mutations, alone, combined and under conditions. */
final class Writes {
  private final Draw draw;
  private final Dice dice;

  Writes(Draw draw) {
    this.draw = draw;
    this.dice = draw.dice();
  }

  Put put(byte[] row) throws IOException {
    return put(row, dice.percent(30));
  }

  private Put put(byte[] row, boolean stamped) throws IOException {
    Put put = stamped ? new Put(row, draw.timestamp(draw.slot(row))) : new Put(row);
    for (Slot slot : dice.repeat(1, 4, () -> draw.slot(row))) {
      byte[] value = Values.forSlot(dice, slot);
      if (stamped && dice.coin()) {
        put.addColumn(slot.family(), slot.qualifier(), draw.timestamp(slot), value);
      } else {
        put.addColumn(slot.family(), slot.qualifier(), value);
      }
    }
    if (dice.percent(8)) {
      put.setTTL(Timeline.HALF_HOUR_MS);
    }
    if (dice.percent(10)) {
      put.setDurability(Durability.ASYNC_WAL);
    }
    return put;
  }

  Delete delete(byte[] row) throws IOException {
    if (dice.percent(8)) {
      return dice.coin() ? new Delete(row) : new Delete(row, draw.timestamp(draw.slot(row)));
    }
    Delete delete = new Delete(row);
    for (Slot slot : dice.repeat(1, 2, () -> draw.slot(row))) {
      switch (dice.below(14)) {
        case 0 -> delete.addFamily(slot.family());
        case 1 -> delete.addFamily(slot.family(), draw.timestamp(slot));
        case 2, 3 -> delete.addFamilyVersion(slot.family(), draw.timestamp(slot));
        case 4, 5, 6 -> delete.addColumns(slot.family(), slot.qualifier());
        case 7, 8 -> delete.addColumns(slot.family(), slot.qualifier(), draw.timestamp(slot));
        case 9, 10 -> delete.addColumn(slot.family(), slot.qualifier(), draw.timestamp(slot));
        default -> delete.addColumn(slot.family(), slot.qualifier());
      }
    }
    return delete;
  }

  Append append(byte[] row) {
    Append append = new Append(row);
    for (Slot slot : dice.repeat(1, 2, () -> draw.valueSlot(row))) {
      byte[] tail = dice.percent(10) ? Values.forSlot(dice, slot) : Values.small(dice, slot);
      append.addColumn(slot.family(), slot.qualifier(), tail);
    }
    if (dice.percent(10)) {
      TimeRange range = draw.timeRange();
      append.setTimeRange(range.getMin(), range.getMax());
    }
    if (dice.percent(5)) {
      append.setTTL(Timeline.HALF_HOUR_MS);
    }
    return append.setReturnResults(dice.percent(70));
  }

  Increment increment(byte[] row) {
    return new Increment(row)
        .addColumn(draw.family(), Schema.COUNTER, dice.between(-1, 2))
        .setReturnResults(dice.percent(80));
  }

  /** An Increment that HBase refuses if the column exists, for it is then too long. */
  Increment incrementOfDocument(byte[] row) throws IOException {
    Slot slot = new Slot(row, draw.family(), Schema.DOCUMENT);
    return draw.value(slot).length == 0
        ? increment(row)
        : new Increment(row).addColumn(slot.family(), slot.qualifier(), 1);
  }

  Mutation putOrDelete(byte[] row) throws IOException {
    return dice.percent(70) ? put(row) : delete(row);
  }

  Mutation mutation(byte[] row) throws IOException {
    return switch (dice.below(8)) {
      case 0, 1 -> append(row);
      case 2 -> increment(row);
      default -> putOrDelete(row);
    };
  }

  RowMutations rowMutations(byte[] row) throws IOException {
    List<Mutation> parts = new ArrayList<>();
    for (int left = dice.between(1, 3); left > 0; left--) {
      parts.add(mutation(row));
    }
    return RowMutations.of(parts);
  }

  /**
   * Under a condition the server reads its clock once for the Puts and again for the rest, so only
   * one of the two groups may leave its timestamps to the server.
   */
  private RowMutations conditionalRowMutations(byte[] row) throws IOException {
    if (dice.coin()) {
      Mutation other = dice.coin() ? delete(row) : dice.coin() ? append(row) : increment(row);
      return RowMutations.of(List.of(put(row, true), other));
    }
    return RowMutations.of(List.of(put(row), put(row)));
  }

  /** Two mutations of one row, whose outcome depends on their order but on no tie of the clock. */
  List<Mutation> sequence(byte[] row) throws IOException {
    return switch (dice.below(4)) {
      case 0 -> List.of(new Delete(row), put(row, false));
      case 1 -> List.of(put(row, false), new Delete(row));
      case 2 -> List.of(put(row, true), delete(row));
      // Of two cells with one key, HBase keeps both or the last, by whether they share a request.
      // The first would show once the last had expired.
      default -> List.of(put(row, true), put(row, true).setTTL(Long.MAX_VALUE));
    };
  }

  CheckAndMutate conditional(byte[] row) throws IOException {
    CheckAndMutate.Builder condition = condition(row);
    return switch (dice.below(10)) {
      case 0, 1 -> condition.build(delete(row));
      case 2 -> condition.build(append(row));
      case 3 -> condition.build(increment(row));
      case 4, 5 -> condition.build(conditionalRowMutations(row));
      default -> condition.build(put(row));
    };
  }

  /** One that the interfaces older than {@link CheckAndMutate} can express. */
  CheckAndMutate olderConditional(byte[] row) throws IOException {
    CheckAndMutate.Builder condition = condition(row);
    return switch (dice.below(4)) {
      case 0 -> condition.build(delete(row));
      case 1 -> condition.build(RowMutations.of(List.of(put(row), put(row))));
      default -> condition.build(put(row));
    };
  }

  CheckAndMutate.Builder condition(byte[] row) throws IOException {
    CheckAndMutate.Builder builder = CheckAndMutate.newBuilder(row);
    Slot slot = draw.slot(row);
    int shape = dice.below(10);
    if (shape < 4) {
      builder.ifMatches(new Filters(draw, row, new Get(row)).harmless());
    } else if (shape < 5) {
      builder.ifNotExists(slot.family(), slot.qualifier());
    } else {
      CompareOperator op = dice.coin() ? CompareOperator.EQUAL : dice.oneOf(Filters.OPERATORS);
      builder.ifMatches(slot.family(), slot.qualifier(), op, draw.operand(slot));
    }
    return dice.percent(15) ? builder.timeRange(draw.timeRangeIn(row)) : builder;
  }
}
