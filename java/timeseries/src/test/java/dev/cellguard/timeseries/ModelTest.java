package dev.cellguard.timeseries;

import static dev.cellguard.timeseries.Server.COLUMN;
import static dev.cellguard.timeseries.Server.FAMILY;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.LongPredicate;
import org.apache.hadoop.hbase.CompareOperator;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.filter.SingleColumnValueFilter;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Both layouts on a real server, against a sorted map. */
class ModelTest {
  private static final int SCANS = Integer.getInteger("cellguard.test.scans", 150);
  private static final long HOUR = Duration.ofHours(1).toMillis();
  private static final long DAY = Duration.ofDays(1).toMillis();
  private static final byte[][] SUFFIXES = {{}, {0}, {'a'}, {'a', 0}, {-1, -1}};
  private static final byte[][] NO_PREFIX = {{}};
  private static final byte[][] PREFIXES = {{'a'}, {'a', 0}, {'a', 'b'}};

  private final Random random = new Random(Long.getLong("cellguard.test.seed", 8));
  private final NavigableMap<EventKey, Integer> model = new TreeMap<>();

  /** The times at which something changes: cycles, days and regions begin there. */
  private final List<Long> edges = new ArrayList<>();

  private byte[][] prefixes = NO_PREFIX;

  @ParameterizedTest
  @ValueSource(strings = {"plain", "buckets", "prefixes"})
  void aCyclicTableAgreesWithASortedMap(String kind) throws IOException {
    CyclicLayout layout = CyclicLayout.of(Duration.ofDays(1));
    Connection connection = Server.STOCK;
    if (kind.equals("buckets")) {
      layout = layout.withBuckets(3);
      connection = Server.GUARDED;
    } else if (kind.equals("prefixes")) {
      layout = layout.withPrefixes();
      prefixes = PREFIXES;
    }
    TimeSeries series =
        CyclicTable.create(connection, Server.table("model_" + kind, layout.period()), layout, 4);
    long now = System.currentTimeMillis();
    for (long edge = now - now % DAY - DAY; edge <= now + 2 * DAY; edge += 6 * HOUR) {
      edges.add(edge);
    }
    fill(series, time -> time > now - DAY + HOUR && time < now + DAY);
    assertThat(model.keySet())
        .as("events whose keys differ only in their cycle")
        .anyMatch(
            key ->
                model.containsKey(EventKey.of(key.prefix(), key.timeMillis() + DAY, key.suffix())));
    compare(series);
  }

  /** Havana changes its clocks at midnight: one of these days has none, and another has two. */
  @Test
  void dailyTablesAgreeWithASortedMapAcrossClockChanges() throws IOException {
    ZoneId zone = ZoneId.of("America/Havana");
    DailyLayout layout = DailyLayout.in(zone).withBuckets(2);
    DailyAdmin admin = new DailyAdmin(Server.STOCK, "model", layout);
    List<LocalDate> days = new ArrayList<>();
    for (String day : List.of("2025-03-08", "2025-03-09", "2025-11-01", "2025-11-02")) {
      days.add(LocalDate.parse(day));
      admin.create(LocalDate.parse(day), Server.FAMILIES, 3);
      long start = LocalDate.parse(day).atStartOfDay(zone).toInstant().toEpochMilli();
      for (int hours : new int[] {0, 1, 8, 16, 23, 24, 25}) {
        edges.add(start + hours * HOUR);
      }
    }
    TimeSeries series = DailyTables.open(Server.GUARDED, "model", layout);
    fill(series, time -> days.contains(localDate(time, zone)));
    compare(series);
    for (LocalDate day : days) {
      TableName name = TableName.valueOf("model_" + day.toString().replace("-", ""));
      List<EventKey> stored = new ArrayList<>();
      try (Table table = Server.STOCK.getTable(name);
          ResultScanner rows = table.getScanner(new Scan())) {
        for (Result row : rows) {
          stored.add(series.keyOf(row.getRow()));
        }
      }
      assertThat(stored)
          .isNotEmpty()
          .containsExactlyInAnyOrderElementsOf(
              model.keySet().stream()
                  .filter(key -> localDate(key.timeMillis(), zone).equals(day))
                  .toList());
    }
  }

  private static LocalDate localDate(long time, ZoneId zone) {
    return LocalDate.ofInstant(Instant.ofEpochMilli(time), zone);
  }

  /** Writes in no order of time, and some keys more than once. */
  private void fill(TimeSeries series, LongPredicate writable) throws IOException {
    for (int batch = 0; batch < 4; batch++) {
      Map<EventKey, Put> puts = new TreeMap<>();
      while (puts.size() < 80) {
        EventKey key = key();
        if (writable.test(key.timeMillis())) {
          model.put(key, random.nextInt(1000));
          puts.put(key, Server.put(series, key, Bytes.toBytes(model.get(key))));
        }
      }
      if (batch % 2 == 0) {
        series.put(new ArrayList<>(puts.values()));
        continue;
      }
      try (EventWriter writer = series.writer()) {
        for (Put put : puts.values()) {
          writer.write(put);
        }
      }
    }
  }

  private void compare(TimeSeries series) throws IOException {
    long span = Collections.max(edges) - Collections.min(edges);
    compare(series, Long.MIN_VALUE, Long.MAX_VALUE);
    for (int round = 0; round < SCANS; round++) {
      long from = time();
      long other =
          switch (random.nextInt(6)) {
            case 0 -> from + random.nextInt(2);
            case 1 -> from + DAY + random.nextInt(3) - 1;
            case 2 -> from + span;
            default -> time();
          };
      compare(series, Math.min(from, other), Math.max(from, other));
      EventKey key = key();
      byte[] value = series.get(key).getValue(FAMILY, COLUMN);
      assertThat(value == null ? null : Bytes.toInt(value)).as("%s", key).isEqualTo(model.get(key));
    }
  }

  private void compare(TimeSeries series, long from, long to) throws IOException {
    byte[] prefix = prefixes[random.nextInt(prefixes.length)];
    Scan options = new Scan().setReversed(random.nextBoolean());
    int limit = random.nextBoolean() ? Integer.MAX_VALUE : 1 + random.nextInt(40);
    if (limit < Integer.MAX_VALUE) {
      options.setLimit(limit);
    }
    int least = random.nextInt(4) == 0 ? 500 : 0;
    if (least > 0) {
      options.setFilter(
          new SingleColumnValueFilter(
              FAMILY, COLUMN, CompareOperator.GREATER_OR_EQUAL, Bytes.toBytes(least)));
    }
    List<Map.Entry<EventKey, Integer>> expected =
        (options.isReversed() ? model.descendingMap() : model)
            .entrySet().stream()
                .filter(event -> Bytes.equals(event.getKey().prefix(), prefix))
                .filter(event -> event.getKey().timeMillis() >= from)
                .filter(event -> event.getKey().timeMillis() < to && event.getValue() >= least)
                .limit(limit)
                .toList();
    List<Map.Entry<EventKey, Integer>> found = new ArrayList<>();
    try (EventScanner events = series.scan(prefix, from, to, options)) {
      for (Event event : events) {
        found.add(Map.entry(event.key(), Bytes.toInt(event.result().getValue(FAMILY, COLUMN))));
      }
    }
    assertThat(found).as("%d to %d with %s", from, to, options).isEqualTo(expected);
  }

  private EventKey key() {
    return EventKey.of(
        prefixes[random.nextInt(prefixes.length)],
        time(),
        SUFFIXES[random.nextInt(SUFFIXES.length)]);
  }

  private long time() {
    long edge = edges.get(random.nextInt(edges.size()));
    return edge + (random.nextInt(4) == 0 ? random.nextLong(-HOUR, HOUR) : random.nextInt(-1, 2));
  }
}
