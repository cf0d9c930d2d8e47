package dev.cellguard.internal.codec;

import static java.nio.charset.StandardCharsets.US_ASCII;

import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.util.Bytes;

/** The checks that every cell gets. They stay in Java so that a small cell never crosses JNI. */
public final class Marks {
  /** How many true bytes an envelope starts with. The magic follows them. */
  public static final int PREVIEW_BYTES = 64;

  private static final byte[] MAGIC = Native.magic();
  private static final long MAGIC_FIRST_HALF = Bytes.toLong(MAGIC, 0);
  private static final long MAGIC_SECOND_HALF = Bytes.toLong(MAGIC, Long.BYTES);
  private static final int MARKED_BYTES = PREVIEW_BYTES + MAGIC.length;
  private static final byte[] RESERVED_PREFIX = Native.reservedPrefix();

  private Marks() {}

  /** Whether either half of the magic is in place. Only {@link Envelope#parse} can say more. */
  public static boolean mayBeEnvelope(Cell cell) {
    return cell.getValueLength() >= MARKED_BYTES
        && hasHalfMagic(cell.getValueArray(), cell.getValueOffset());
  }

  /** The same question about a value that is not in a cell. */
  public static boolean mayBeEnvelope(byte[] value) {
    return value.length >= MARKED_BYTES && hasHalfMagic(value, 0);
  }

  /** Whether the cell's qualifier is in the range that chunks use. */
  public static boolean isReserved(Cell cell) {
    int length = RESERVED_PREFIX.length;
    return cell.getQualifierLength() >= length
        && Bytes.equals(
            cell.getQualifierArray(),
            cell.getQualifierOffset(),
            length,
            RESERVED_PREFIX,
            0,
            length);
  }

  /** The same question about a qualifier that is not in a cell. */
  public static boolean isReserved(byte[] qualifier) {
    return Bytes.startsWith(qualifier, RESERVED_PREFIX);
  }

  /** The first qualifier of the range that chunks use. The range has no end. */
  public static byte[] firstReservedQualifier() {
    return RESERVED_PREFIX.clone();
  }

  /** Labels and receipts sort below this qualifier, and chunks above it. */
  public static byte[] firstChunkQualifier() {
    return Bytes.add(RESERVED_PREFIX, new byte[] {1});
  }

  /** The magic, whose characters have no special meaning in a regular expression. */
  public static String magic() {
    return new String(MAGIC, US_ASCII);
  }

  private static boolean hasHalfMagic(byte[] array, int valueOffset) {
    return Bytes.toLong(array, valueOffset + PREVIEW_BYTES) == MAGIC_FIRST_HALF
        || Bytes.toLong(array, valueOffset + PREVIEW_BYTES + Long.BYTES) == MAGIC_SECOND_HALF;
  }
}
