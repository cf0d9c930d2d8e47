package dev.cellguard.timeseries;

import dev.cellguard.errors.RefusedException;
import java.io.IOException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptor;

/**
 * A time series in one table whose keys start with {@code time % period}. Writes come back to each
 * region once its earlier events have expired, so the regions neither grow nor split.
 *
 * <p>It takes events that have not expired and are at most one period ahead of the clock.
 */
public final class CyclicTable extends TimeSeries {
  private static final long MIN_CLOCK_SLACK_MILLIS = TimeUnit.MINUTES.toMillis(1);

  private final TableDescriptor descriptor;
  private final long periodMillis;

  CyclicTable(Connection connection, TableName name, CyclicLayout layout, Clock clock)
      throws IOException {
    super(connection, layout.keys(), clock);
    try (Admin admin = connection.getAdmin()) {
      descriptor = admin.getDescriptor(name);
    }
    layout.check(descriptor);
    periodMillis = layout.period().toMillis();
  }

  /**
   * Creates a table with this many regions, records the layout in it, and opens it.
   *
   * @throws RefusedException if a family may keep cells for longer than the period
   */
  public static CyclicTable create(
      Connection connection, TableDescriptor table, CyclicLayout layout, int regions)
      throws IOException {
    try (Admin admin = connection.getAdmin()) {
      admin.createTable(layout.applyTo(table), layout.splitKeys(regions));
    }
    return open(connection, table.getTableName(), layout);
  }

  /**
   * Opens a table that {@link #create} or {@code cellguard presplit} made.
   *
   * @throws RefusedException if it has another layout, or keeps cells for longer than the period
   */
  public static CyclicTable open(Connection connection, TableName table, CyclicLayout layout)
      throws IOException {
    return new CyclicTable(connection, table, layout, Clock.systemUTC());
  }

  @Override
  public Result get(Get get) throws IOException {
    keyOf(get.getRow());
    try (Table table = connection.getTable(descriptor.getTableName())) {
      return table.get(get);
    }
  }

  @Override
  TableDescriptor tableFor(EventKey key) throws RefusedException {
    if (key.timeMillis() > clock.millis() + periodMillis) {
      throw refuse(
          key, "it is more than a period ahead of this machine's clock; check the time and clock");
    }
    return descriptor;
  }

  /** Live events are within a period of now, and the slack allows for clocks that disagree. */
  @Override
  List<Slice> slices(long fromMillis, long toMillis) {
    long now = clock.millis();
    long reach = periodMillis + Math.max(periodMillis, MIN_CLOCK_SLACK_MILLIS);
    long end = Math.min(toMillis, now + reach);
    List<Slice> slices = new ArrayList<>();
    for (long start = Math.max(fromMillis, now - reach); start < end; ) {
      long nextCycle = start - start % periodMillis + periodMillis;
      slices.add(new Slice(descriptor.getTableName(), start, Math.min(end, nextCycle)));
      start = nextCycle;
    }
    return slices;
  }

  @Override
  boolean forget(TableName table) {
    return false;
  }
}
