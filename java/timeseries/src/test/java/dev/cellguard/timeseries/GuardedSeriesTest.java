package dev.cellguard.timeseries;

import static dev.cellguard.timeseries.Server.ADMIN;
import static dev.cellguard.timeseries.Server.COLUMN;
import static dev.cellguard.timeseries.Server.FAMILY;
import static dev.cellguard.timeseries.Server.GUARDED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cellguard.testing.SampleData;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Large values and the outage-proof mutator, through both layouts. */
@Timeout(300)
class GuardedSeriesTest {
  private static final byte[] LARGE = SampleData.random(11 << 20, 1);
  private static final int SMALL_EVENTS = 200;

  private final long now = System.currentTimeMillis();

  @Test
  void cyclic() throws Exception {
    CyclicLayout layout = CyclicLayout.of(Duration.ofDays(1)).withBuckets(2);
    TimeSeries series =
        CyclicTable.create(GUARDED, Server.table("guarded", layout.period()), layout, 2);
    writeThroughAnOutage(series, TableName.valueOf("guarded"));
  }

  @Test
  void daily() throws Exception {
    DailyLayout layout = DailyLayout.in(ZoneOffset.UTC).withBuckets(2);
    TimeSeries series = Server.daily(GUARDED, "guarded", layout, layout.dayOf(now));
    writeThroughAnOutage(
        series, new DailyAdmin(GUARDED, "guarded", layout).tableOf(layout.dayOf(now)));
  }

  private void writeThroughAnOutage(TimeSeries series, TableName table) throws Exception {
    RegionInfo away = ADMIN.getRegions(table).get(0);
    List<EventKey> keys = new ArrayList<>();
    for (int i = 0; i < SMALL_EVENTS; i++) {
      keys.add(EventKey.of(now, Bytes.toBytes(i)));
    }
    EventKey large = first(series, keys, away, true);
    EventKey healthy = first(series, keys, away, false);
    ADMIN.unassign(away.getRegionName());
    try (EventWriter writer = series.writer(params -> params.writeBufferSize(1))) {
      for (EventKey key : keys) {
        writer.write(Server.put(series, key, key.equals(large) ? LARGE : key.suffix()));
      }
      // The other region's events arrive while this one is away.
      while (series.get(healthy).isEmpty()) {
        Thread.sleep(20);
      }
      ADMIN.assign(away.getRegionName());
    }
    assertThat(Arrays.equals(series.get(large).getValue(FAMILY, COLUMN), LARGE)).isTrue();
    try (EventScanner events = series.scan(now, now + 1, new Scan().setReversed(true))) {
      for (int i = keys.size() - 1; i >= 0; i--) {
        Event event = events.next();
        byte[] value = keys.get(i).equals(large) ? LARGE : keys.get(i).suffix();
        assertThat(event.key()).isEqualTo(keys.get(i));
        assertThat(event.result().size()).isEqualTo(1);
        assertThat(Arrays.equals(event.result().getValue(FAMILY, COLUMN), value)).isTrue();
      }
      assertThat(events.next()).isNull();
    }
  }

  private static EventKey first(
      TimeSeries series, List<EventKey> keys, RegionInfo region, boolean inside) {
    return keys.stream()
        .filter(key -> region.containsRow(series.newPut(key).getRow()) == inside)
        .findFirst()
        .orElseThrow();
  }
}
