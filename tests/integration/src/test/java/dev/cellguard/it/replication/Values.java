package dev.cellguard.it.replication;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.hadoop.hbase.util.Bytes;

/** Values that say which writes they are made of, so that any answer can be checked. */
final class Values {
  static final int LARGE_ABOVE_BYTES = 1024;
  static final int EXTERNAL_ABOVE_BYTES = 5000;
  private static final int HEADER_BYTES = 2 * Integer.BYTES;

  private Values() {}

  /** Draws a length: most values are chunked, and some plain or external. */
  static int length(Random random) {
    int kind = random.nextInt(10);
    return kind < 2 ? 20 : kind < 9 ? 1100 + random.nextInt(2500) : EXTERNAL_ABOVE_BYTES + 500;
  }

  /** The bytes of one write. Every tenth compresses, and so stays in its cell. */
  static byte[] of(int serial, int length) {
    byte[] value = new byte[length];
    if (serial % 10 != 0) {
      new Random(serial).nextBytes(value);
    }
    return ByteBuffer.wrap(value).putInt(serial).putInt(length).array();
  }

  /** The writes that a put and any appends have joined in a value. It throws for anything else. */
  static List<Integer> serialsIn(byte[] value) {
    List<Integer> serials = new ArrayList<>();
    int at = 0;
    do {
      int left = value.length - at;
      int length = left < HEADER_BYTES ? 0 : Bytes.toInt(value, at + Integer.BYTES);
      if (length < HEADER_BYTES
          || length > left
          || !Arrays.equals(
              value, at, at + length, of(Bytes.toInt(value, at), length), 0, length)) {
        throw new AssertionError(
            "nobody wrote byte " + at + " onwards of a value of " + value.length);
      }
      serials.add(Bytes.toInt(value, at));
      at += length;
    } while (at < value.length);
    return serials;
  }
}
