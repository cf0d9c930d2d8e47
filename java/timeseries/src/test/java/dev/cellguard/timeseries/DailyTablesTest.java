package dev.cellguard.timeseries;

import static dev.cellguard.timeseries.Server.ADMIN;
import static dev.cellguard.timeseries.Server.COLUMN;
import static dev.cellguard.timeseries.Server.FAMILY;
import static dev.cellguard.timeseries.Server.GUARDED;
import static dev.cellguard.timeseries.Server.STOCK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cellguard.errors.RefusedException;
import java.io.IOException;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.RetriesExhaustedWithDetailsException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DailyTablesTest {
  private static final DailyLayout LAYOUT = DailyLayout.in(ZoneOffset.UTC);
  private static final byte[] ID = {1};

  private final long now = System.currentTimeMillis();
  private final LocalDate today = LAYOUT.dayOf(now);

  @Test
  void ofSeveralAtOnceExactlyOneCreatesAndOneDrops() throws Exception {
    DailyAdmin admin = new DailyAdmin(STOCK, "race", LAYOUT);
    assertThat(
            atOnce(
                () -> {
                  boolean created = admin.create(today, Server.FAMILIES, 3);
                  assertThat(ADMIN.isTableAvailable(admin.tableOf(today))).isTrue();
                  return created;
                }))
        .containsOnlyOnce(true);
    assertThat(ADMIN.getRegions(admin.tableOf(today))).hasSize(3);
    assertThat(atOnce(() -> admin.drop(today))).containsOnlyOnce(true);
    assertThat(admin.days()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aWriterCreatesAMissingTableOrSaysWhatItCouldNotWrite(boolean guarded) throws IOException {
    Connection connection = guarded ? GUARDED : STOCK;
    DailyTables series = Server.daily(connection, "missing" + guarded, LAYOUT, today.minusDays(1));
    DailyAdmin admin = new DailyAdmin(STOCK, "missing" + guarded, LAYOUT);
    EventKey key = EventKey.of(now, ID);
    Put event = Server.put(series, key, ID);
    assertThat(series.get(key).isEmpty()).isTrue();
    try (EventWriter writer = series.writer()) {
      writer.write(event);
      writer.flush();
      assertThat(ADMIN.getRegions(admin.tableOf(today))).hasSize(2);
      assertThat(series.get(key).getValue(FAMILY, COLUMN)).isEqualTo(ID);

      assertThatThrownBy(() -> writer.write(Server.put(series, EventKey.of(now / 1000, ID), ID)))
          .isInstanceOf(RefusedException.class)
          .hasMessageContaining("there is no table missing" + guarded + "_1970");

      admin.drop(today);
      assertThatThrownBy(
              () -> {
                writer.write(event);
                writer.flush();
              })
          .isInstanceOfSatisfying(
              RetriesExhaustedWithDetailsException.class,
              failure -> assertThat(failure.getRow(0)).isSameAs(event));
      writer.write(event);
    }
    assertThat(series.get(key).getValue(FAMILY, COLUMN)).isEqualTo(ID);

    DailyTables reader = DailyTables.open(connection, "missing" + guarded, LAYOUT);
    assertThat(reader.get(key).isEmpty()).isFalse();
    admin.drop(today);
    try (EventScanner events = reader.scan(now, now + 1)) {
      assertThat(events.next()).isNull();
    }
    series.put(event);
    assertThat(reader.get(key).getValue(FAMILY, COLUMN)).isEqualTo(ID);
  }

  @Test
  void otherLayoutsAndOtherPeoplesTablesAreRefused() throws IOException {
    assertThatThrownBy(() -> DailyTables.open(STOCK, "other", LAYOUT))
        .hasMessageContaining("There is no daily table named other_yyyyMMdd");
    Server.daily(STOCK, "other", LAYOUT, today);
    DailyTables.open(STOCK, "default:other", DailyLayout.in(ZoneId.of("Etc/UTC")));
    for (DailyLayout other :
        List.of(DailyLayout.in(ZoneId.of("Europe/London")), LAYOUT.withBuckets(2))) {
      assertThatThrownBy(() -> DailyTables.open(STOCK, "other", other))
          .isInstanceOf(RefusedException.class)
          .hasMessageContaining("has the layout 'daily v1 zone=Z buckets=1'");
    }
    ADMIN.createTable(Server.table("other_20200101", Duration.ofDays(1)));
    DailyAdmin admin = new DailyAdmin(STOCK, "other", LAYOUT);
    assertThat(admin.days()).containsExactly(today);
    assertThatThrownBy(() -> admin.drop(LocalDate.of(2020, 1, 1)))
        .hasMessageContaining("was not created as a time series");
  }

  private static List<Boolean> atOnce(Callable<Boolean> call) throws Exception {
    ExecutorService pool = Executors.newCachedThreadPool();
    try {
      List<Boolean> outcomes = new ArrayList<>();
      for (Future<Boolean> outcome : pool.invokeAll(Collections.nCopies(4, call))) {
        outcomes.add(outcome.get());
      }
      return outcomes;
    } finally {
      pool.shutdown();
    }
  }
}
