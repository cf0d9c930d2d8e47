package dev.cellguard.internal.codec;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The native calls behind envelopes, write ids and chunk names. */
final class Format {
  private Format() {}

  static native byte[] magic();

  static native byte[] reservedPrefix();

  static native long @Nullable [] parseHeader(byte[] cell, int offset, int length)
      throws IOException;

  static native byte[] writeHeader(
      byte[] preview,
      int placement,
      long valueBytes,
      int blockBytes,
      long[] entries,
      long idHigh,
      long idLow,
      long ownerHigh,
      long ownerLow);

  static native long[] newId(long createdMs, byte[] random);

  static native long idCreatedMs(long high, long low);

  static native byte[] chunkQualifier(long idHigh, long idLow, int index);

  static native long @Nullable [] parseChunkQualifier(byte[] qualifier);
}
