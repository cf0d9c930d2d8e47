package dev.cellguard.internal.codec;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.regex.Pattern;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/** Names one attempt to write one value, and so the chunks that belong to it. */
public final class WriteId {
  private static final Pattern TEXT = Pattern.compile("[0-9a-f]{32}");

  private final long high;
  private final long low;

  /** The id with these halves. */
  public WriteId(long high, long low) {
    this.high = high;
    this.low = low;
  }

  WriteId(byte[] bytes) {
    this(Bytes.toLong(bytes, 0), Bytes.toLong(bytes, Long.BYTES));
  }

  /** Makes an id that has never been used. */
  public static WriteId fresh() {
    try {
      return new WriteId(Native.newWriteId(System.currentTimeMillis()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The id that {@link #toString} spells this way, or null if the text is anything else. */
  public static @Nullable WriteId parse(String text) {
    return TEXT.matcher(text).matches()
        ? new WriteId(
            Long.parseUnsignedLong(text.substring(0, 16), 16),
            Long.parseUnsignedLong(text.substring(16), 16))
        : null;
  }

  /** The first eight bytes. */
  public long high() {
    return high;
  }

  /** The last eight bytes, which are random. */
  public long low() {
    return low;
  }

  /** When the id was made, by its writer's clock. */
  public long createdMs() {
    return high >>> Short.SIZE;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof WriteId
        && high == ((WriteId) other).high
        && low == ((WriteId) other).low;
  }

  @Override
  public int hashCode() {
    return Long.hashCode(high ^ low);
  }

  @Override
  public String toString() {
    return String.format("%016x%016x", high, low);
  }
}
