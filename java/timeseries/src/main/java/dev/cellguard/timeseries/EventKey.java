package dev.cellguard.timeseries;

import java.time.Instant;
import java.util.Arrays;
import java.util.Objects;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/** Names one event. Keys are ordered by prefix, then time, then suffix, as scans return them. */
public final class EventKey implements Comparable<EventKey> {
  /** A row key gives a time six bytes, which last until the year 10889. */
  static final long END_OF_TIME = 1L << 48;

  private static final int MAX_PREFIX_BYTES = 255;

  private final byte[] prefix;
  private final long timeMillis;
  private final byte[] suffix;

  private EventKey(byte[] prefix, long timeMillis, byte[] suffix) {
    if (timeMillis < 0 || timeMillis >= END_OF_TIME) {
      throw new IllegalArgumentException(
          timeMillis + " is no event time; give milliseconds since 1970");
    }
    if (prefix.length > MAX_PREFIX_BYTES) {
      throw new IllegalArgumentException(
          "A prefix has at most " + MAX_PREFIX_BYTES + " bytes, and this has " + prefix.length);
    }
    this.prefix = prefix.clone();
    this.timeMillis = timeMillis;
    this.suffix = suffix.clone();
  }

  /** The key of an event whose suffix tells it from others of the same millisecond. */
  public static EventKey of(long timeMillis, byte[] suffix) {
    return new EventKey(HConstants.EMPTY_BYTE_ARRAY, timeMillis, suffix);
  }

  /** The key of an event in a layout with prefixes, such as one for each device. */
  public static EventKey of(byte[] prefix, long timeMillis, byte[] suffix) {
    return new EventKey(prefix, timeMillis, suffix);
  }

  /** The prefix, which is empty in a layout without prefixes. */
  public byte[] prefix() {
    return prefix.clone();
  }

  /** The event's time, in milliseconds since 1970. */
  public long timeMillis() {
    return timeMillis;
  }

  /** The suffix, which may be empty. */
  public byte[] suffix() {
    return suffix.clone();
  }

  @Override
  public int compareTo(EventKey other) {
    int order = Bytes.compareTo(prefix, other.prefix);
    if (order == 0) {
      order = Long.compare(timeMillis, other.timeMillis);
    }
    return order == 0 ? Bytes.compareTo(suffix, other.suffix) : order;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof EventKey && compareTo((EventKey) other) == 0;
  }

  @Override
  public int hashCode() {
    return Objects.hash(Arrays.hashCode(prefix), timeMillis, Arrays.hashCode(suffix));
  }

  @Override
  public String toString() {
    return (prefix.length == 0 ? "" : Bytes.toStringBinary(prefix) + "/")
        + Instant.ofEpochMilli(timeMillis)
        + (suffix.length == 0 ? "" : "/" + Bytes.toStringBinary(suffix));
  }
}
