package dev.cellguard.timeseries;

import dev.cellguard.errors.RefusedException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.TableDescriptor;

/** The keys of a {@link CyclicTable}. By default there is one bucket and no prefix. Immutable. */
public final class CyclicLayout {
  private final Duration period;
  private final RowKeys keys;

  private CyclicLayout(Duration period, RowKeys keys) {
    this.period = period;
    this.keys = keys;
  }

  /** A layout whose keys come round after a whole number of seconds, which is at least the TTL. */
  public static CyclicLayout of(Duration period) {
    long seconds = TimeUnit.MILLISECONDS.toSeconds(period.toMillis());
    boolean whole = period.equals(Duration.ofSeconds(seconds));
    if (!whole || seconds < 1 || seconds >= HConstants.FOREVER) {
      throw new IllegalArgumentException(
          "A period is a whole number of seconds, from 1 s to 68 years, and not " + period);
    }
    return new CyclicLayout(period, RowKeys.cyclic(period.toMillis()));
  }

  /** Spreads each moment's writes over up to 256 hash buckets, which every scan then merges. */
  public CyclicLayout withBuckets(int buckets) {
    return new CyclicLayout(period, keys.withBuckets(buckets));
  }

  /** Spreads writes by a prefix in every key. A scan then reads one prefix. */
  public CyclicLayout withPrefixes() {
    return new CyclicLayout(period, keys.withPrefixes());
  }

  /** The time after which keys come round. */
  public Duration period() {
    return period;
  }

  /** The keys at which a table is cut into this many regions of equal load. */
  public byte[][] splitKeys(int regions) {
    return keys.splitKeys(0, period.toMillis(), regions);
  }

  /**
   * Returns the descriptor with this layout recorded in it.
   *
   * @throws RefusedException if a family may keep cells for longer than the period
   */
  public TableDescriptor applyTo(TableDescriptor table) throws RefusedException {
    TableDescriptor marked = Descriptors.withLayout(table, toString());
    check(marked);
    return marked;
  }

  /** The layout as a table's descriptor records it. */
  @Override
  public String toString() {
    return "cyclic v1 period=" + TimeUnit.MILLISECONDS.toSeconds(period.toMillis()) + "s " + keys;
  }

  RowKeys keys() {
    return keys;
  }

  void check(TableDescriptor table) throws RefusedException {
    if (!toString().equals(Descriptors.layoutOf(table))) {
      throw Descriptors.otherLayout(table, toString());
    }
    long periodSeconds = TimeUnit.MILLISECONDS.toSeconds(period.toMillis());
    for (ColumnFamilyDescriptor family : table.getColumnFamilies()) {
      int ttl = family.getTimeToLive();
      if (ttl > periodSeconds || family.getMinVersions() > 0) {
        throw new RefusedException(
            ("Family " + family.getNameAsString() + " of " + table.getTableName() + " has ")
                + (ttl == HConstants.FOREVER ? "no TTL" : "a TTL of " + ttl + " s")
                + (" and MIN_VERSIONS " + family.getMinVersions())
                + ", so cells would outlive their cycle and its regions would grow; set"
                + (" MIN_VERSIONS to 0 and a TTL of at most the period, " + periodSeconds + " s"));
      }
    }
  }
}
