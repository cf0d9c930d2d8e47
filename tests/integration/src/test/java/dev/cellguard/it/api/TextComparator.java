package dev.cellguard.it.api;

import org.apache.hadoop.hbase.filter.ByteArrayComparable;

/** Equals the texts that end with its byte. Like any parser, it fails on other data. */
public final class TextComparator extends ByteArrayComparable {
  TextComparator(byte last) {
    super(new byte[] {last});
  }

  /** How a server makes its copy. */
  public static TextComparator parseFrom(byte[] bytes) {
    return new TextComparator(bytes[0]);
  }

  @Override
  public byte[] toByteArray() {
    return getValue();
  }

  @Override
  public int compareTo(byte[] value, int offset, int length) {
    for (int i = offset; i < offset + length; i++) {
      if (value[i] < ' ') {
        throw new IllegalArgumentException("This is no text");
      }
    }
    return Byte.compare(getValue()[0], value[offset + length - 1]);
  }
}
