package dev.cellguard.timeseries;

import dev.cellguard.errors.RefusedException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * The stored row key: {@code lane | time % period | time | suffix}.
 *
 * <p>A lane is a run of rows in time order. It is named by nothing, by a bucket's byte, or by two
 * bytes of a prefix's hash, the prefix's length and the prefix. Only a cyclic key has the second
 * part. The whole time follows it so that two cycles never share a row, whatever any clock says.
 */
final class RowKeys {
  private static final int MAX_BUCKETS = 256;
  private static final int PREFIX_HASHES = 1 << 16;
  private static final int MAX_REGIONS = 10_000;
  private static final int TIME_BYTES = 6;

  private final long periodMillis;
  private final int buckets;
  private final boolean prefixed;

  private RowKeys(long periodMillis, int buckets, boolean prefixed) {
    if (buckets < 1 || buckets > MAX_BUCKETS) {
      throw new IllegalArgumentException(
          "A layout has 1 to " + MAX_BUCKETS + " buckets, and not " + buckets);
    }
    if (prefixed && buckets > 1) {
      throw new IllegalArgumentException("A layout has buckets or prefixes, and not both");
    }
    this.periodMillis = periodMillis;
    this.buckets = buckets;
    this.prefixed = prefixed;
  }

  static RowKeys cyclic(long periodMillis) {
    return new RowKeys(periodMillis, 1, false);
  }

  static RowKeys linear() {
    return new RowKeys(0, 1, false);
  }

  RowKeys withBuckets(int count) {
    return new RowKeys(periodMillis, count, prefixed);
  }

  RowKeys withPrefixes() {
    return new RowKeys(periodMillis, buckets, true);
  }

  int buckets() {
    return buckets;
  }

  boolean prefixed() {
    return prefixed;
  }

  byte[] row(EventKey key) {
    byte[] timed = Bytes.add(sixBytes(key.timeMillis()), key.suffix());
    List<byte[]> lanes = lanes(key.prefix());
    byte[] lane = lanes.get(hash(timed, lanes.size()));
    return Bytes.add(periodMillis == 0 ? lane : bound(lane, key.timeMillis(), 0), timed);
  }

  /** The key in a row, which must be exactly what {@link #row} makes of that key. */
  EventKey parse(byte[] row) throws RefusedException {
    int prefixBytes = prefixed && row.length > 2 ? Byte.toUnsignedInt(row[2]) : 0;
    int laneBytes = prefixed ? 3 + prefixBytes : buckets > 1 ? 1 : 0;
    int timeAt = laneBytes + (periodMillis == 0 ? 0 : TIME_BYTES);
    if (row.length >= timeAt + TIME_BYTES && prefixed == (prefixBytes > 0)) {
      EventKey key =
          EventKey.of(
              Arrays.copyOfRange(row, laneBytes - prefixBytes, laneBytes),
              Bytes.toLong(Bytes.padHead(Bytes.copy(row, timeAt, TIME_BYTES), 2)),
              Arrays.copyOfRange(row, timeAt + TIME_BYTES, row.length));
      if (Arrays.equals(row(key), row)) {
        return key;
      }
    }
    throw new RefusedException(
        "The row "
            + Bytes.toStringBinary(row)
            + " is not of this time series' layout; make requests with newPut and newGet, and"
            + " keep other rows in another table");
  }

  /** The lanes that hold a prefix's events, or all events in a layout without prefixes. */
  List<byte[]> lanes(byte[] prefix) {
    if (prefixed != (prefix.length > 0)) {
      throw new IllegalArgumentException(
          prefixed
              ? "This layout needs a prefix in every key and scan"
              : "This layout takes no prefix; only one made with withPrefixes() does");
    }
    List<byte[]> lanes = new ArrayList<>(buckets);
    if (prefixed) {
      lanes.add(
          ByteBuffer.allocate(3 + prefix.length)
              .putShort((short) hash(prefix, PREFIX_HASHES))
              .put((byte) prefix.length)
              .put(prefix)
              .array());
    } else {
      for (int bucket = 0; bucket < buckets; bucket++) {
        lanes.add(bucketLane(bucket));
      }
    }
    return lanes;
  }

  /** Where a lane's rows start that are {@code laterMillis} after a time, within its cycle. */
  byte[] bound(byte[] lane, long timeMillis, long laterMillis) {
    long position = (periodMillis == 0 ? timeMillis : timeMillis % periodMillis) + laterMillis;
    return Bytes.add(lane, sixBytes(position));
  }

  /** The keys that cut the events of a span of time into equal parts. */
  byte[][] splitKeys(long startMillis, long spanMillis, int regions) {
    if (regions < 1 || regions > Math.min(MAX_REGIONS, spanMillis)) {
      throw new IllegalArgumentException(
          "A table has 1 to " + Math.min(MAX_REGIONS, spanMillis) + " regions, and not " + regions);
    }
    byte[][] keys = new byte[regions - 1][];
    for (int region = 1; region < regions; region++) {
      long share = (long) region * buckets;
      keys[region - 1] =
          prefixed
              ? Bytes.toBytes((short) (region * PREFIX_HASHES / regions))
              : bound(
                  bucketLane((int) (share / regions)),
                  startMillis,
                  share % regions * spanMillis / regions);
    }
    return keys;
  }

  /** How lanes are named, as a table's descriptor records it. */
  @Override
  public String toString() {
    return prefixed ? "prefixes" : "buckets=" + buckets;
  }

  private byte[] bucketLane(int bucket) {
    return buckets == 1 ? HConstants.EMPTY_BYTE_ARRAY : new byte[] {(byte) bucket};
  }

  /** A CRC is linear, so regular times would favour some buckets without the multiplication. */
  private static int hash(byte[] bytes, int range) {
    CRC32 crc = new CRC32();
    crc.update(bytes, 0, bytes.length);
    return (int) ((((crc.getValue() * 0x9E3779B1L) & 0xFFFFFFFFL) * range) >>> Integer.SIZE);
  }

  private static byte[] sixBytes(long number) {
    return Bytes.copy(Bytes.toBytes(number), Long.BYTES - TIME_BYTES, TIME_BYTES);
  }
}
