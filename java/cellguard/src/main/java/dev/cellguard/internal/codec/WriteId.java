package dev.cellguard.internal.codec;

import java.security.SecureRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.jspecify.annotations.Nullable;

/** Names one attempt to write one value, and so the chunks that belong to it. */
public final class WriteId {
  private static final int RANDOM_BYTES = 10;
  private static final int HOLD_INDEX = -1;
  private static final AtomicLong EARLIEST_MS = new AtomicLong();
  private static final SecureRandom RANDOM = new SecureRandom();
  private static final Pattern TEXT = Pattern.compile("[0-9a-f]{32}");

  final long high;
  final long low;

  /** The id with these halves. */
  public WriteId(long high, long low) {
    this.high = high;
    this.low = low;
  }

  /** Makes an id that has never been used. */
  public static WriteId fresh() {
    byte[] random = new byte[RANDOM_BYTES];
    RANDOM.nextBytes(random);
    long[] halves = Format.newId(Math.max(System.currentTimeMillis(), EARLIEST_MS.get()), random);
    return new WriteId(halves[0], halves[1]);
  }

  /**
   * A time that this JVM's ids so far are before, even within a millisecond, and no later id is.
   */
  public static long cutoffMs() {
    return EARLIEST_MS.accumulateAndGet(System.currentTimeMillis() + 1, Math::max);
  }

  /** The write that a chunk belongs to, or null if the cell is not named like a chunk. */
  public static @Nullable WriteId ofChunk(Cell cell) {
    long[] fields = Format.parseChunkQualifier(CellUtil.cloneQualifier(cell));
    return fields == null ? null : new WriteId(fields[0], fields[1]);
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
    return Format.idCreatedMs(high, low);
  }

  /** The qualifier of the chunk that holds one block. */
  public byte[] chunkQualifier(int index) {
    return Format.chunkQualifier(high, low, index);
  }

  /** The qualifier of the empty cell that marks a write which may arrive a second time. */
  public byte[] holdQualifier() {
    return chunkQualifier(HOLD_INDEX);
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
