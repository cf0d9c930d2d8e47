package dev.cellguard.internal.codec;

import java.io.IOException;

/** The core's size rules. A limit of zero or less is one that is off or not known. */
public final class SizeRules {
  private SizeRules() {}

  /** The largest cell that is written as it is, as {@code Cell.getSerializedSize} counts. */
  public static native long cellBytes(
      long thresholdBytes, long clientBytes, long serverBytes, long requestBytes);

  /** How many bytes of cells fit in a request. */
  public static native long requestPayloadBytes(long requestBytes);

  /** The block size for a cell that weighs {@code keyBytes} without qualifier and value. */
  public static native int blockBytes(long limitBytes, int keyBytes, long wantedBytes)
      throws IOException;

  /** The smallest block size at which an object's table fits in its cell, or 0 if none does. */
  public static native int objectBlockBytes(
      long limitBytes, int keyBytes, int qualifierBytes, long valueBytes);

  /** Whether a value with this many stored bytes leaves its row. Throws if it fits nowhere. */
  public static native boolean isExternal(
      long inRowMaxBytes, long externalAboveBytes, long storedBytes) throws IOException;

  /** Where a value's coded blocks go. Throws if they, or their envelope, fit nowhere. */
  public static Placement placement(
      long limitBytes,
      int keyBytes,
      int qualifierBytes,
      long inRowMaxBytes,
      long externalAboveBytes,
      int blockCount,
      long storedBytes)
      throws IOException {
    return Placement.of(
        placementCode(
            limitBytes,
            keyBytes,
            qualifierBytes,
            inRowMaxBytes,
            externalAboveBytes,
            blockCount,
            storedBytes));
  }

  private static native int placementCode(
      long limitBytes,
      int keyBytes,
      int qualifierBytes,
      long inRowMaxBytes,
      long externalAboveBytes,
      int blockCount,
      long storedBytes)
      throws IOException;
}
