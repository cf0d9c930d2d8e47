package dev.cellguard.internal.codec;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Codes single blocks. A block's table entry is a long whose layout the native side sets. */
public final class Blocks {
  private static final int STORED_BYTES_MASK = 0x0FFF_FFFF;

  private Blocks() {}

  /** The length of the stored bytes that an entry describes. */
  public static int storedBytes(long entry) {
    return (int) (entry >> Integer.SIZE) & STORED_BYTES_MASK;
  }

  /**
   * Codes a block and puts its entry in {@code entryOut[0]}.
   *
   * @return the stored bytes, or null if they are the block itself
   */
  public static native byte @Nullable [] encodeBlock(
      byte[] source, int offset, int length, boolean compress, long[] entryOut) throws IOException;

  static native void decodeBlock(
      long entry,
      byte @Nullable [] preview,
      byte[] stored,
      int storedOffset,
      int storedLength,
      byte[] target,
      int targetOffset,
      int targetLength)
      throws IOException;
}
