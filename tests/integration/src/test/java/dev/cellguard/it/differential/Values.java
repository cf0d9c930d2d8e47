package dev.cellguard.it.differential;

import dev.cellguard.it.differential.Schema.Slot;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.hbase.util.Bytes;

/** Values of every placement, many of which differ only beyond their first 64 bytes. */
final class Values {
  /** Words that filters look for. */
  static final List<String> WORDS = List.of("north", "south", "QUIZ");

  private static final List<byte[]> OPENINGS =
      List.of(
          Bytes.toBytes("k".repeat(80)),
          Bytes.toBytes("k".repeat(63) + "l" + "k".repeat(16)),
          Bytes.toBytes("k".repeat(64) + "z".repeat(16)),
          Bytes.toBytes("x\n".repeat(40)));

  private Values() {}

  static byte[] forSlot(Dice dice, Slot slot) {
    if (slot.holds(Schema.COUNTER)) {
      return Bytes.toBytes((long) dice.below(5));
    }
    int kind = dice.below(100);
    if (kind < 45) {
      return small(dice, slot);
    }
    if (kind < 52) {
      return decorate(dice, dice.noise(slot.room() + dice.between(-6, 6)));
    }
    int length = dice.between(Schema.LIMIT_BYTES, 3 * Schema.LIMIT_BYTES);
    if (kind < 72) {
      return decorate(dice, text(dice, length));
    }
    byte[] value = dice.noise(length);
    if (kind < 80) {
      Arrays.fill(value, length / 2, length, (byte) '-');
    }
    return decorate(dice, value);
  }

  static byte[] small(Dice dice, Slot slot) {
    int length =
        slot.holds(Schema.DOCUMENT)
            ? Schema.DOCUMENT_MIN_BYTES + dice.below(50)
            : dice.oneOf(List.of(0, 1, 5, 12, 63, 64, 65, 90, 200));
    return decorate(dice, text(dice, length));
  }

  /** Something to compare with: mostly the given value, or all but a byte of it. */
  static byte[] near(Dice dice, byte[] value) {
    return switch (dice.below(10)) {
      case 0, 1, 2, 3 -> value.clone();
      case 4, 5 ->
          Arrays.copyOf(value, Math.min(value.length, dice.oneOf(List.of(1, 63, 64, 65, 70, 200))));
      case 6 -> Bytes.add(value, new byte[] {'!'});
      case 7 -> {
        byte[] changed = value.clone();
        int change = dice.coin() ? 1 : -1;
        if (changed.length > 1) {
          changed[changed.length - 1] += (byte) change;
        }
        yield changed;
      }
      default -> Arrays.copyOf(dice.oneOf(OPENINGS), dice.oneOf(List.of(0, 3, 64, 65, 80)));
    };
  }

  private static byte[] text(Dice dice, int length) {
    byte[] line = Bytes.toBytes("line " + dice.below(1_000_000) + "\n");
    byte[] value = new byte[length];
    for (int at = 0; at < length; at += line.length) {
      overwrite(value, at, line);
    }
    return value;
  }

  private static byte[] decorate(Dice dice, byte[] value) {
    if (dice.percent(70)) {
      overwrite(value, 0, dice.oneOf(OPENINGS));
    }
    for (String word : WORDS) {
      if (dice.percent(35)) {
        int at = dice.oneOf(List.of(0, 61, value.length / 2, value.length - word.length()));
        overwrite(value, Math.max(0, at), Bytes.toBytes(word));
      }
    }
    return value;
  }

  private static void overwrite(byte[] value, int at, byte[] part) {
    if (at < value.length) {
      System.arraycopy(part, 0, value, at, Math.min(part.length, value.length - at));
    }
  }
}
