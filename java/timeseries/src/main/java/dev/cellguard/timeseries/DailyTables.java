package dev.cellguard.timeseries;

import dev.cellguard.errors.RefusedException;
import java.io.IOException;
import java.time.Clock;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.TableNotFoundException;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.RetriesExhaustedWithDetailsException;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.jspecify.annotations.Nullable;

/**
 * A time series with one table for each day, named like {@code logs_20250131}.
 *
 * <p>A day without a table has no events. A write creates the table, like the newest one, if the
 * day is within a week of today, and is refused otherwise, since its time is probably wrong.
 */
public final class DailyTables extends TimeSeries {
  private static final int MAX_DAYS_AWAY_TO_CREATE = 7;
  private static final int MAX_DAYS_TO_ASK_FOR = 31;

  private final DailyLayout layout;
  private final DailyAdmin admin;
  private final Map<LocalDate, TableDescriptor> known = new ConcurrentHashMap<>();

  DailyTables(Connection connection, String prefix, DailyLayout layout, Clock clock)
      throws IOException {
    super(connection, layout.keys(), clock);
    this.layout = layout;
    this.admin = new DailyAdmin(connection, prefix, layout);
    admin.newest();
  }

  /**
   * Opens the tables that {@link DailyAdmin} or {@code cellguard daily} began.
   *
   * @throws RefusedException if there is none yet, or they have another layout
   */
  public static DailyTables open(Connection connection, String prefix, DailyLayout layout)
      throws IOException {
    return new DailyTables(connection, prefix, layout, Clock.systemUTC());
  }

  @Override
  public Result get(Get get) throws IOException {
    LocalDate day = layout.dayOf(keyOf(get.getRow()).timeMillis());
    TableDescriptor found = find(day);
    if (found != null) {
      try (Table table = connection.getTable(found.getTableName())) {
        return table.get(get);
      } catch (TableNotFoundException dropped) {
        known.remove(day);
      }
    }
    return Result.create(new ArrayList<>(), get.isCheckExistenceOnly() ? false : null);
  }

  @Override
  TableDescriptor tableFor(EventKey key) throws IOException {
    LocalDate day = layout.dayOf(key.timeMillis());
    TableDescriptor table = find(day);
    if (table != null) {
      return table;
    }
    String missing = "there is no table " + admin.tableOf(day);
    long daysAway = Math.abs(ChronoUnit.DAYS.between(layout.dayOf(clock.millis()), day));
    if (daysAway > MAX_DAYS_AWAY_TO_CREATE) {
      throw refuse(
          key,
          (missing + ", and the day is " + daysAway + " days from today;")
              + " check the time, or create the table with DailyAdmin");
    }
    try {
      admin.create(day);
    } catch (IOException e) {
      throw new IOException(
          ("The event " + key + " was not written: " + missing)
              + (", and creating it failed; run cellguard daily. Cause: " + e.getMessage()),
          e);
    }
    table = find(day);
    if (table == null) {
      throw refuse(key, missing + ", which was dropped as soon as it was created");
    }
    return table;
  }

  /** A Put keeps its timestamp, so sending it again after a partial failure changes nothing. */
  @Override
  void send(TableName name, List<Put> events) throws IOException {
    try {
      super.send(name, events);
    } catch (TableNotFoundException | RetriesExhaustedWithDetailsException e) {
      if (!EventWriter.isMissingTable(e)) {
        throw e;
      }
      forget(name);
      super.send(admit(events.get(0)), events);
    }
  }

  @Override
  List<Slice> slices(long fromMillis, long toMillis) throws IOException {
    List<Slice> slices = new ArrayList<>();
    for (LocalDate day : days(layout.dayOf(fromMillis), layout.dayOf(toMillis - 1))) {
      slices.add(
          new Slice(
              admin.tableOf(day),
              Math.max(fromMillis, layout.startOf(day)),
              Math.min(toMillis, layout.startOf(day.plusDays(1)))));
    }
    return slices;
  }

  @Override
  boolean forget(TableName table) {
    known.values().removeIf(descriptor -> descriptor.getTableName().equals(table));
    return true;
  }

  /** The days with tables. A short range of known days does not need the master. */
  private Collection<LocalDate> days(LocalDate first, LocalDate last) throws IOException {
    if (ChronoUnit.DAYS.between(first, last) >= MAX_DAYS_TO_ASK_FOR) {
      return admin.days().subSet(first, true, last, true);
    }
    List<LocalDate> days = new ArrayList<>();
    for (LocalDate day = first; !day.isAfter(last); day = day.plusDays(1)) {
      if (find(day) != null) {
        days.add(day);
      }
    }
    return days;
  }

  private @Nullable TableDescriptor find(LocalDate day) throws IOException {
    TableDescriptor table = known.get(day);
    if (table == null) {
      table = admin.find(day);
      if (table != null) {
        known.put(day, table);
      }
    }
    return table;
  }
}
