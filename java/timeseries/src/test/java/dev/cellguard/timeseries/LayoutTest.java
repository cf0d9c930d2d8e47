package dev.cellguard.timeseries;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.zip.CRC32;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("unit")
class LayoutTest {
  private static final CyclicLayout HOURLY = CyclicLayout.of(Duration.ofHours(1));
  private static final long TIME = 1_735_689_600_007L;

  /** Tables in use depend on these bytes. */
  @Test
  void storedKeysStayAsTheyAre() {
    byte[] suffix = {'s'};
    String timed = "01941f297c07" + "73";
    EventKey key = EventKey.of(TIME, suffix);
    assertThat(hex(RowKeys.linear().row(key))).isEqualTo(timed);
    assertThat(hex(HOURLY.keys().row(key))).isEqualTo("000000000007" + timed);
    assertThat(hex(HOURLY.withBuckets(256).keys().row(key)))
        .isEqualTo(mixed(HexFormat.of().parseHex(timed)).substring(0, 2) + "000000000007" + timed);
    assertThat(hex(HOURLY.withPrefixes().keys().row(EventKey.of(new byte[] {'p'}, TIME, suffix))))
        .isEqualTo(mixed(new byte[] {'p'}).substring(0, 4) + "0170" + "000000000007" + timed);
    assertThat(HOURLY.withBuckets(8)).hasToString("cyclic v1 period=3600s buckets=8");
  }

  @Test
  void regularEventsLoadAllRegionsAlike() {
    for (CyclicLayout layout :
        List.of(HOURLY, HOURLY.withBuckets(16), HOURLY.withBuckets(3), HOURLY.withPrefixes())) {
      for (int regions : new int[] {1, 7, 16}) {
        byte[][] splits = layout.splitKeys(regions);
        int[] load = new int[regions];
        for (int event = 0; event < 36_000; event++) {
          byte[] prefix = layout.keys().prefixed() ? Bytes.toBytes("host" + event) : new byte[0];
          byte[] row = layout.keys().row(EventKey.of(prefix, TIME + event * 100L, new byte[0]));
          load[-Arrays.binarySearch(splits, row, Bytes.BYTES_COMPARATOR) - 1]++;
        }
        assertThat(Arrays.stream(load).max().orElseThrow())
            .as("%s in %d regions", layout, regions)
            .isLessThan(36_000 / regions * 11 / 10);
      }
    }
  }

  @Test
  void everyMomentAroundEveryClockChangeLiesInItsDay() {
    Instant end = Instant.parse("2030-01-01T00:00:00Z");
    for (String id : ZoneId.getAvailableZoneIds()) {
      DailyLayout layout = DailyLayout.in(ZoneId.of(id));
      ZoneRules rules = layout.zone().getRules();
      for (ZoneOffsetTransition change = rules.nextTransition(Instant.EPOCH);
          change != null && change.getInstant().isBefore(end);
          change = rules.nextTransition(change.getInstant())) {
        for (long step : new long[] {-3_600_000, -1, 0, 1, 3_599_999, 3_600_000}) {
          long time = change.getInstant().toEpochMilli() + step;
          LocalDate day = layout.dayOf(time);
          assertThat(time >= layout.startOf(day) && time < layout.startOf(day.plusDays(1)))
              .as("%d in %s", time, id)
              .isTrue();
        }
      }
    }
  }

  @Test
  void impossibleLayoutsAndKeysAreRefused() {
    List<Runnable> attempts =
        List.of(
            () -> CyclicLayout.of(Duration.ZERO),
            () -> CyclicLayout.of(Duration.ofMillis(1500)),
            () -> HOURLY.withBuckets(257),
            () -> HOURLY.withBuckets(2).withPrefixes(),
            () -> HOURLY.splitKeys(0),
            () -> EventKey.of(-1, new byte[0]),
            () -> EventKey.of(TIME * 1000, new byte[0]),
            () -> HOURLY.keys().row(EventKey.of(new byte[1], TIME, new byte[0])),
            () -> HOURLY.withPrefixes().keys().row(EventKey.of(TIME, new byte[0])));
    attempts.forEach(attempt -> assertThatIllegalArgumentException().isThrownBy(attempt::run));
  }

  private static String mixed(byte[] bytes) {
    CRC32 crc = new CRC32();
    crc.update(bytes);
    return HexFormat.of().toHexDigits((int) crc.getValue() * 0x9E3779B1);
  }

  private static String hex(byte[] bytes) {
    return HexFormat.of().formatHex(bytes);
  }
}
