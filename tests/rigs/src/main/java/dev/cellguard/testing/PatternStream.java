package dev.cellguard.testing;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

/** Any number of bytes that do not compress, made as fast as they can be copied. */
public final class PatternStream extends InputStream {
  /** A prime above any usual block size, so that no two blocks are alike. */
  private static final int PERIOD = 4_194_319;

  private static final byte[] PATTERN = SampleData.random(PERIOD, 0);

  private final long end;
  private long position;

  /** Creates the stream of the pattern's bytes from {@code offset} on. */
  public PatternStream(long offset, long length) {
    this.position = offset;
    this.end = offset + length;
  }

  /** Reads both streams to their ends, and returns whether they held the same bytes. */
  public boolean matches(InputStream other) throws IOException {
    byte[] theirs = new byte[256 << 10];
    while (position < end) {
      int at = (int) (position % PERIOD);
      int count = other.read(theirs, 0, run(theirs.length));
      if (count < 0 || !Arrays.equals(PATTERN, at, at + count, theirs, 0, count)) {
        return false;
      }
      position += count;
    }
    return other.read() < 0;
  }

  @Override
  public int read() {
    return position < end ? PATTERN[(int) (position++ % PERIOD)] & 0xFF : -1;
  }

  @Override
  public int read(byte[] target, int offset, int length) {
    if (position == end) {
      return length == 0 ? 0 : -1;
    }
    int count = run(length);
    System.arraycopy(PATTERN, (int) (position % PERIOD), target, offset, count);
    position += count;
    return count;
  }

  private int run(int wanted) {
    return (int) Math.min(wanted, Math.min(end - position, PERIOD - position % PERIOD));
  }
}
