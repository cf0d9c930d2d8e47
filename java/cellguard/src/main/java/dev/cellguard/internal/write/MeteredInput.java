package dev.cellguard.internal.write;

import dev.cellguard.errors.RefusedException;
import java.io.IOException;
import java.io.InputStream;

/** Holds a caller's stream to its stated length and to the largest value. It never closes it. */
final class MeteredInput extends InputStream {
  private final InputStream in;
  private final long statedBytes;
  private final long maxBytes;
  private long readBytes;
  private boolean ended;

  /** A negative {@code statedBytes} is a length that is not known. */
  MeteredInput(InputStream in, long statedBytes, long maxBytes) throws RefusedException {
    this.in = in;
    this.statedBytes = statedBytes;
    this.maxBytes = maxBytes;
    checkMax(statedBytes);
  }

  /** Reads until the array is full or the stream ends, and returns how much the array holds. */
  static int fill(InputStream in, byte[] array, int heldBytes) throws IOException {
    int filled = heldBytes;
    while (filled < array.length) {
      int count = in.read(array, filled, array.length - filled);
      if (count < 0) {
        break;
      }
      filled += count;
    }
    return filled;
  }

  long readBytes() {
    return readBytes;
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return fill(this, one, 0) == 0 ? -1 : one[0] & 0xFF;
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    int count = ended ? -1 : in.read(target, offset, length);
    ended = count < 0;
    readBytes += Math.max(count, 0);
    checkMax(readBytes);
    if (statedBytes >= 0 && (ended ? readBytes != statedBytes : readBytes > statedBytes)) {
      throw new RefusedException(
          "the input should have "
              + statedBytes
              + " bytes but "
              + (ended ? "ends after " + readBytes : "has more")
              + "; write it again once it has stopped changing");
    }
    return count;
  }

  private void checkMax(long bytes) throws RefusedException {
    if (bytes > maxBytes) {
      throw new RefusedException(
          "the value has more than "
              + maxBytes
              + " bytes, which is cellguard.value.max; store less, or raise that limit");
    }
  }
}
