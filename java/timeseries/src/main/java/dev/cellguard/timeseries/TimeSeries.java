package dev.cellguard.timeseries;

import dev.cellguard.errors.RefusedException;
import java.io.IOException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.BufferedMutatorParams;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * Events that are written and read by their real time. Each event is one row, and its time is its
 * cells' timestamp.
 *
 * <pre>{@code
 * series.put(series.newPut(EventKey.of(now, id)).addColumn(family, qualifier, value));
 * try (EventScanner events = series.scan(now - 60_000, now + 1)) {
 *   for (Event event : events) { ... }
 * }
 * }</pre>
 *
 * <p>A series is safe for many threads, and lasts as long as its connection.
 */
public abstract class TimeSeries {
  final Connection connection;
  final RowKeys keys;
  final Clock clock;

  TimeSeries(Connection connection, RowKeys keys, Clock clock) {
    this.connection = connection;
    this.keys = keys;
    this.clock = clock;
  }

  /** Starts the Put of an event. Add columns to it without timestamps of their own. */
  public final Put newPut(EventKey key) {
    return new Put(keys.row(key), key.timeMillis());
  }

  /** Starts the Get of an event, which may be given columns and a filter. */
  public final Get newGet(EventKey key) {
    return new Get(keys.row(key)).setTimestamp(key.timeMillis());
  }

  /** The key behind a stored row, such as that of a Put which a mutator reports as failed. */
  public final EventKey keyOf(byte[] row) throws RefusedException {
    return keys.parse(row);
  }

  /**
   * Writes an event that {@link #newPut} started.
   *
   * @throws RefusedException if it has expired already, or its time has no table
   */
  public final void put(Put event) throws IOException {
    put(Collections.singletonList(event));
  }

  /** Writes events. If one is refused for its time or its key, none is written. */
  public final void put(List<Put> events) throws IOException {
    Map<TableName, List<Put>> byTable = new LinkedHashMap<>();
    for (Put event : events) {
      byTable.computeIfAbsent(admit(event), table -> new ArrayList<>()).add(event);
    }
    for (Map.Entry<TableName, List<Put>> batch : byTable.entrySet()) {
      send(batch.getKey(), batch.getValue());
    }
  }

  /** Reads an event. The result is empty if there is none. */
  public final Result get(EventKey key) throws IOException {
    return get(newGet(key));
  }

  /** Reads what a Get from {@link #newGet} asks for. */
  public abstract Result get(Get get) throws IOException;

  /** Reads the events from one time up to but not including another, oldest first. */
  public final EventScanner scan(long fromMillis, long toMillis) throws IOException {
    return scan(fromMillis, toMillis, new Scan());
  }

  /**
   * Reads the events from one time up to but not including another.
   *
   * @param options the columns, filter, direction and limit; reversed, the range stays the same
   */
  public final EventScanner scan(long fromMillis, long toMillis, Scan options) throws IOException {
    return scan(HConstants.EMPTY_BYTE_ARRAY, fromMillis, toMillis, options);
  }

  /** Reads the events of one prefix, in a layout that has prefixes. */
  public final EventScanner scan(byte[] prefix, long fromMillis, long toMillis, Scan options)
      throws IOException {
    if (fromMillis > toMillis) {
      throw new IllegalArgumentException(
          "The range ends before it begins; give the earlier time first, also for a reversed scan");
    }
    EventScanner.check(options);
    List<byte[]> lanes = keys.lanes(prefix);
    long from = Math.max(0, fromMillis);
    long to = Math.min(EventKey.END_OF_TIME - 1, toMillis);
    return new EventScanner(
        this, lanes, from < to ? slices(from, to) : Collections.emptyList(), new Scan(options));
  }

  /** Opens a writer that buffers events in the connection's mutators. */
  public final EventWriter writer() {
    return writer(UnaryOperator.identity());
  }

  /** Opens a writer whose mutators get a listener, a buffer size or other parameters. */
  public final EventWriter writer(UnaryOperator<BufferedMutatorParams> adjust) {
    return new EventWriter(this, adjust);
  }

  /** The table that takes an event, which exists once this returns. */
  abstract TableDescriptor tableFor(EventKey key) throws IOException;

  /** Cuts a range that is not empty into slices, oldest first. */
  abstract List<Slice> slices(long fromMillis, long toMillis) throws IOException;

  /** Notes that a table has gone, and says whether that is a normal end for it. */
  abstract boolean forget(TableName table);

  void send(TableName name, List<Put> events) throws IOException {
    try (Table table = connection.getTable(name)) {
      if (events.size() == 1) {
        table.put(events.get(0));
      } else {
        table.put(events);
      }
    }
  }

  /** Returns the table for an event, after refusing one that no read would ever return. */
  final TableName admit(Put event) throws IOException {
    EventKey key = keys.parse(event.getRow());
    TableDescriptor table = tableFor(key);
    long ageSeconds = TimeUnit.MILLISECONDS.toSeconds(clock.millis() - key.timeMillis());
    for (Map.Entry<byte[], List<Cell>> cells : event.getFamilyCellMap().entrySet()) {
      for (Cell cell : cells.getValue()) {
        if (cell.getTimestamp() != key.timeMillis()) {
          throw refuse(
              key,
              "a cell's timestamp is not the event's time; start with newPut, and add columns"
                  + " without timestamps");
        }
      }
      ColumnFamilyDescriptor family = table.getColumnFamily(cells.getKey());
      if (family != null && family.getMinVersions() == 0 && ageSeconds >= family.getTimeToLive()) {
        throw refuse(
            key,
            ("it is " + ageSeconds + " s old and family " + Bytes.toStringBinary(cells.getKey()))
                + (" keeps cells for " + family.getTimeToLive() + " s, so it has expired already;")
                + " drop such events, or check that the time is in milliseconds");
      }
    }
    return table.getTableName();
  }

  static RefusedException refuse(EventKey key, String why) {
    return new RefusedException("Cannot write the event " + key + ": " + why);
  }
}
