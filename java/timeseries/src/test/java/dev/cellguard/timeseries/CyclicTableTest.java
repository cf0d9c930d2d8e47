package dev.cellguard.timeseries;

import static dev.cellguard.timeseries.Server.ADMIN;
import static dev.cellguard.timeseries.Server.COLUMN;
import static dev.cellguard.timeseries.Server.FAMILY;
import static dev.cellguard.timeseries.Server.STOCK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cellguard.errors.RefusedException;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class CyclicTableTest {
  private static final Duration PERIOD = Duration.ofHours(1);
  private static final CyclicLayout LAYOUT = CyclicLayout.of(PERIOD);
  private static final TableName NAME = TableName.valueOf("cyclic");
  private static final byte[] ID = {1};

  private static CyclicTable series;

  private final long now = System.currentTimeMillis();

  @BeforeAll
  static void create() throws IOException {
    series = CyclicTable.create(STOCK, Server.table("cyclic", PERIOD), LAYOUT, 1);
  }

  @Test
  void aFamilyThatOutlivesThePeriodIsRefused() throws IOException {
    TableDescriptor keepsOne =
        TableDescriptorBuilder.newBuilder(TableName.valueOf("refused"))
            .setColumnFamily(
                ColumnFamilyDescriptorBuilder.newBuilder(FAMILY)
                    .setTimeToLive(60)
                    .setMinVersions(1)
                    .build())
            .build();
    for (TableDescriptor table :
        List.of(
            Server.table("refused", PERIOD.plusSeconds(1)),
            Server.table("refused", Duration.ofSeconds(HConstants.FOREVER)),
            keepsOne)) {
      assertThatThrownBy(() -> CyclicTable.create(STOCK, table, LAYOUT, 1))
          .isInstanceOf(RefusedException.class)
          .hasMessageContaining("a TTL of at most the period, 3600 s");
    }
    assertThat(ADMIN.tableExists(keepsOne.getTableName())).isFalse();
  }

  @Test
  void aLimitIsFilledEvenIfOneBucketHasEveryEvent() throws IOException {
    CyclicTable skewed =
        CyclicTable.create(STOCK, Server.table("skewed", PERIOD), LAYOUT.withBuckets(8), 1);
    List<EventKey> keys = new ArrayList<>();
    for (long time = now; keys.size() < 50; time--) {
      Put put = Server.put(skewed, EventKey.of(time, ID), ID);
      if (put.getRow()[0] == 3) {
        skewed.put(put);
        keys.add(EventKey.of(time, ID));
      }
    }

    try (EventScanner events = skewed.scan(0, now + 1, new Scan().setReversed(true).setLimit(40))) {
      List<EventKey> newest = new ArrayList<>();
      events.forEach(event -> newest.add(event.key()));
      assertThat(newest).isEqualTo(keys.subList(0, 40));
    }
  }

  @Test
  void aClientWithAnotherLayoutIsRefused() {
    for (CyclicLayout other :
        List.of(
            CyclicLayout.of(Duration.ofHours(2)), LAYOUT.withBuckets(2), LAYOUT.withPrefixes())) {
      assertThatThrownBy(() -> CyclicTable.open(STOCK, NAME, other))
          .isInstanceOf(RefusedException.class)
          .hasMessageContaining("has the layout 'cyclic v1 period=3600s buckets=1'");
    }
    assertThatThrownBy(() -> CyclicTable.open(STOCK, TableName.NAMESPACE_TABLE_NAME, LAYOUT))
        .hasMessageContaining("was not created as a time series");
  }

  @Test
  void lateAndFutureEventsLeaveLiveOnesAloneEvenWithAWrongClock() throws IOException {
    EventKey live = EventKey.of(now, new byte[] {'l'});
    series.put(Server.put(series, live, ID));
    for (int cycles : new int[] {-1, 2}) {
      Duration shift = PERIOD.multipliedBy(cycles);
      EventKey key = EventKey.of(now + shift.toMillis(), live.suffix());
      Put stray = Server.put(series, key, new byte[] {2});
      assertThatThrownBy(() -> series.put(stray))
          .isInstanceOf(RefusedException.class)
          .hasMessageContaining(cycles < 0 ? "expired already" : "more than a period ahead");
      new CyclicTable(STOCK, NAME, LAYOUT, Clock.offset(Clock.systemUTC(), shift)).put(stray);
    }
    ADMIN.flush(NAME);
    assertThat(series.get(live).getValue(FAMILY, COLUMN)).isEqualTo(ID);
    try (EventScanner events = series.scan(now, now + 1)) {
      assertThat(events.next().key()).isEqualTo(live);
      assertThat(events.next()).isNull();
    }
  }

  @Test
  void aPutThatNoReadWouldFindIsRefusedWithItsWholeList() throws IOException {
    EventKey key = EventKey.of(now - 600_000, ID);
    for (Put bad :
        List.of(
            new Put(ID).addColumn(FAMILY, COLUMN, ID),
            new Put(series.newPut(key).getRow()).addColumn(FAMILY, COLUMN, ID))) {
      assertThatThrownBy(() -> series.put(List.of(Server.put(series, key, ID), bad)))
          .isInstanceOf(RefusedException.class)
          .hasMessageContaining("newPut");
    }
    assertThat(series.get(key).isEmpty()).isTrue();
  }

  @Test
  void aRowOfAnotherCycleWithAWrongStampEndsTheScan() throws IOException {
    long time = now - 1_200_000;
    byte[] row = series.newPut(EventKey.of(time - PERIOD.toMillis(), ID)).getRow();
    try (Table table = STOCK.getTable(NAME)) {
      table.put(new Put(row, time).addColumn(FAMILY, COLUMN, ID));
    }
    try (EventScanner events = series.scan(time, time + 1)) {
      assertThatThrownBy(events::next).hasMessageContaining("stamped with another time");
      assertThatThrownBy(events::next).hasMessageContaining("has failed");
    }
  }

  @Test
  void optionsThatWouldBeIgnoredAreRefused() throws IOException {
    for (Scan options :
        List.of(
            new Scan().withStartRow(ID), new Scan().setTimeRange(1, 2), new Scan().setBatch(1))) {
      assertThatIllegalArgumentException().isThrownBy(() -> series.scan(0, now, options));
    }
    assertThatIllegalArgumentException().isThrownBy(() -> series.scan(now, 0));
  }
}
