package dev.cellguard.timeseries;

import dev.cellguard.errors.RefusedException;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.hbase.client.TableDescriptor;

/** The days and keys of {@link DailyTables}. By default: one bucket and no prefix. Immutable. */
public final class DailyLayout {
  private static final Pattern RECORDED =
      Pattern.compile("daily v1 zone=(\\S+) (?:prefixes|buckets=(\\d{1,3}))");

  private final ZoneId zone;
  private final RowKeys keys;

  private DailyLayout(ZoneId zone, RowKeys keys) {
    this.zone = zone;
    this.keys = keys;
  }

  /** A layout whose days begin at midnight in a zone. */
  public static DailyLayout in(ZoneId zone) {
    return new DailyLayout(zone, RowKeys.linear());
  }

  /** Spreads each moment's writes over up to 256 hash buckets, which every scan then merges. */
  public DailyLayout withBuckets(int buckets) {
    return new DailyLayout(zone, keys.withBuckets(buckets));
  }

  /** Spreads writes by a prefix in every key. A scan then reads one prefix. */
  public DailyLayout withPrefixes() {
    return new DailyLayout(zone, keys.withPrefixes());
  }

  /** The zone whose days the tables hold. */
  public ZoneId zone() {
    return zone;
  }

  /** How many hash buckets there are. */
  public int buckets() {
    return keys.buckets();
  }

  /** Whether every key has a prefix. */
  public boolean hasPrefixes() {
    return keys.prefixed();
  }

  /** The day whose table holds the events of a time. */
  public LocalDate dayOf(long timeMillis) {
    LocalDate day = Instant.ofEpochMilli(timeMillis).atZone(zone).toLocalDate();
    // Where clocks go back across midnight, a day that has begun does not yield to the last one.
    return timeMillis >= startOf(day.plusDays(1)) ? day.plusDays(1) : day;
  }

  /** The keys at which a day's table is cut into this many regions of equal load. */
  public byte[][] splitKeys(LocalDate day, int regions) {
    long startMillis = Math.max(0, startOf(day));
    return keys.splitKeys(startMillis, startOf(day.plusDays(1)) - startMillis, regions);
  }

  /** The layout as a table's descriptor records it. */
  @Override
  public String toString() {
    return "daily v1 zone=" + zone.getId() + " " + keys;
  }

  static DailyLayout recordedIn(TableDescriptor table) throws RefusedException {
    Matcher recorded = RECORDED.matcher(String.valueOf(Descriptors.layoutOf(table)));
    if (!recorded.matches()) {
      throw Descriptors.otherLayout(table, "daily v1");
    }
    try {
      DailyLayout layout = in(ZoneId.of(recorded.group(1)));
      String buckets = recorded.group(2);
      return buckets == null
          ? layout.withPrefixes()
          : layout.withBuckets(Integer.parseInt(buckets));
    } catch (DateTimeException e) {
      throw new RefusedException(
          "This JVM does not know the zone of table " + table.getTableName() + "; update it", e);
    }
  }

  RowKeys keys() {
    return keys;
  }

  long startOf(LocalDate day) {
    return day.atStartOfDay(zone).toInstant().toEpochMilli();
  }

  /** Zones are compared by their rules, since UTC and many others have several names. */
  void check(TableDescriptor table) throws RefusedException {
    DailyLayout found = recordedIn(table);
    if (!found.zone.normalized().getRules().equals(zone.normalized().getRules())
        || found.buckets() != buckets()
        || found.hasPrefixes() != hasPrefixes()) {
      throw Descriptors.otherLayout(table, toString());
    }
  }
}
