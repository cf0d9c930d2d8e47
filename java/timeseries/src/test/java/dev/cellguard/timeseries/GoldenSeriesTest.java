package dev.cellguard.timeseries;

import static dev.cellguard.timeseries.Server.ADMIN;
import static dev.cellguard.timeseries.Server.COLUMN;
import static dev.cellguard.timeseries.Server.FAMILY;
import static dev.cellguard.timeseries.Server.GUARDED;
import static dev.cellguard.timeseries.Server.STOCK;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.exceptions.DeserializationException;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Opens tables whose descriptors and row keys Cellguard 0.1.0 made. */
class GoldenSeriesTest {
  private static final Path VECTORS =
      Path.of(System.getProperty("cellguard.test.root"), "tests", "golden", "v1", "timeseries");
  private static final CyclicLayout CYCLIC = CyclicLayout.of(Duration.ofDays(7));
  private static final DailyLayout DAILY = DailyLayout.in(ZoneId.of("Europe/Berlin"));

  @ParameterizedTest
  @ValueSource(strings = {"cyclic", "cyclic_buckets", "cyclic_prefixes"})
  void aCyclicTableOpensAndKeepsItsKeys(String name) throws Exception {
    CyclicLayout layout =
        name.endsWith("buckets")
            ? CYCLIC.withBuckets(8)
            : name.endsWith("prefixes") ? CYCLIC.withPrefixes() : CYCLIC;

    TimeSeries series = CyclicTable.open(GUARDED, create(name).getTableName(), layout);

    for (Map.Entry<EventKey, byte[]> event : rows(name).entrySet()) {
      assertThat(series.newGet(event.getKey()).getRow()).isEqualTo(event.getValue());
      assertThat(series.keyOf(event.getValue())).isEqualTo(event.getKey());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"daily", "daily_buckets", "daily_prefixes"})
  void aDailyTableIsReadAndServesAsTheNextDaysModel(String name) throws Exception {
    DailyLayout layout =
        name.endsWith("buckets")
            ? DAILY.withBuckets(8)
            : name.endsWith("prefixes") ? DAILY.withPrefixes() : DAILY;
    Map<EventKey, byte[]> rows = rows(name);
    try (Table table = STOCK.getTable(create(name).getTableName())) {
      for (Map.Entry<EventKey, byte[]> event : rows.entrySet()) {
        byte[] row = event.getValue();
        table.put(new Put(row, event.getKey().timeMillis()).addColumn(FAMILY, COLUMN, row));
      }
    }

    TimeSeries series = DailyTables.open(GUARDED, "golden_" + name, layout);
    DailyAdmin admin = new DailyAdmin(STOCK, "golden_" + name, layout);
    LocalDate nextDay = LocalDate.of(2023, 11, 15);
    admin.create(nextDay);

    for (Map.Entry<EventKey, byte[]> event : rows.entrySet()) {
      assertThat(series.get(event.getKey()).value()).isEqualTo(event.getValue());
      assertThat(series.keyOf(event.getValue())).isEqualTo(event.getKey());
    }
    assertThat(ADMIN.getRegions(admin.tableOf(nextDay))).hasSize(2);
  }

  private static TableDescriptor create(String name) throws IOException, DeserializationException {
    TableDescriptor table =
        TableDescriptorBuilder.parseFrom(Files.readAllBytes(VECTORS.resolve(name + ".descriptor")));
    ADMIN.createTable(table);
    return table;
  }

  private static Map<EventKey, byte[]> rows(String layout) throws IOException {
    Map<EventKey, byte[]> rows = new TreeMap<>();
    for (String line : Files.readAllLines(VECTORS.resolve("keys.tsv"))) {
      String[] fields = line.split("\t");
      if (fields[0].equals(layout)) {
        byte[] prefix = Bytes.toBytesBinary(fields[1]);
        rows.put(
            EventKey.of(prefix, Long.parseLong(fields[2]), Bytes.toBytesBinary(fields[3])),
            Bytes.fromHex(fields[4]));
      }
    }
    assertThat(rows).hasSize(5);
    return rows;
  }
}
