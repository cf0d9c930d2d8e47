package dev.cellguard.timeseries;

import dev.cellguard.errors.RefusedException;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.PriorityQueue;
import org.apache.hadoop.hbase.TableNotFoundException;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.jspecify.annotations.Nullable;

/**
 * Events in the order of their keys, or its reverse. It reads one cycle or day at a time, and
 * merges that one's buckets. It is for one thread, and must be closed.
 */
public final class EventScanner implements Closeable, Iterable<Event> {
  /** What all buckets together may fetch ahead, unless the caller has chosen a size for each. */
  private static final long READ_AHEAD_BYTES = 16 << 20;

  private static final long STOCK_RESULT_BYTES = 2 << 20;

  private final TimeSeries series;
  private final List<byte[]> lanes;
  private final Deque<Slice> slices;
  private final Scan options;
  private final PriorityQueue<Head> heads;
  private final List<BucketScanner> scanners = new ArrayList<>();
  private @Nullable Table table;
  private @Nullable Head taken;
  private long remaining;
  private boolean failed;

  EventScanner(TimeSeries series, List<byte[]> lanes, List<Slice> slices, Scan options) {
    this.series = series;
    this.lanes = lanes;
    this.slices = new ArrayDeque<>(slices);
    this.options = options;
    Comparator<Head> byKey = Comparator.comparing(head -> head.event.key());
    this.heads = new PriorityQueue<>(options.isReversed() ? byKey.reversed() : byKey);
    this.remaining = options.getLimit() > 0 ? options.getLimit() : Long.MAX_VALUE;
  }

  /** Returns the next event, or null after the last. Once it has thrown, it always throws. */
  public @Nullable Event next() throws IOException {
    if (failed) {
      throw new IOException("This scan has failed; start another from the last event's time");
    }
    failed = true;
    Event event = take();
    failed = false;
    return event;
  }

  /** Goes through the remaining events, and throws {@link UncheckedIOException} on failure. */
  @Override
  public Iterator<Event> iterator() {
    return new Iterator<Event>() {
      private @Nullable Event ahead;

      @Override
      public boolean hasNext() {
        try {
          ahead = ahead == null ? EventScanner.this.next() : ahead;
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
        return ahead != null;
      }

      @Override
      public Event next() {
        Event event = hasNext() ? ahead : null;
        if (event == null) {
          throw new NoSuchElementException();
        }
        ahead = null;
        return event;
      }
    };
  }

  @Override
  public void close() throws IOException {
    remaining = 0;
    closeSlice();
  }

  static void check(Scan options) {
    if (options.getStartRow().length > 0
        || options.getStopRow().length > 0
        || !options.getTimeRange().isAllTime()
        || !options.getColumnFamilyTimeRange().isEmpty()) {
      throw new IllegalArgumentException(
          "A series sets a scan's rows and time range itself; leave them out of the options");
    }
    if (options.getBatch() > 0
        || options.getAllowPartialResults()
        || options.isNeedCursorResult()
        || options.isRaw()) {
      throw new IllegalArgumentException(
          "A series returns whole events; leave batch, partial results, cursors and raw unset");
    }
  }

  /** A lane moves on only when another event is wanted, so a limit fetches nothing past it. */
  private @Nullable Event take() throws IOException {
    if (remaining == 0) {
      return null;
    }
    if (taken != null) {
      advance(taken.scanner, taken.slice);
      taken = null;
    }
    while (heads.isEmpty() && !slices.isEmpty()) {
      open(options.isReversed() ? slices.removeLast() : slices.removeFirst());
    }
    Head head = heads.poll();
    if (head == null) {
      return null;
    }
    taken = head;
    remaining--;
    return head.event;
  }

  private void open(Slice slice) throws IOException {
    closeSlice();
    Table opened = series.connection.getTable(slice.table);
    table = opened;
    try {
      for (byte[] lane : lanes) {
        scanners.add(new BucketScanner(opened, scanOf(lane, slice), lanes.size()));
      }
      scanners.stream().skip(1).forEach(BucketScanner::fetchAhead);
      for (BucketScanner scanner : scanners) {
        advance(scanner, slice);
      }
    } catch (TableNotFoundException e) {
      if (!series.forget(slice.table)) {
        throw e;
      }
      closeSlice();
    }
  }

  private Scan scanOf(byte[] lane, Slice slice) throws IOException {
    byte[] low = series.keys.bound(lane, slice.fromMillis, 0);
    byte[] high = series.keys.bound(lane, slice.fromMillis, slice.toMillis - slice.fromMillis);
    // Other cycles have rows between the same keys, and the time range leaves them on the server.
    Scan scan = new Scan(options).setTimeRange(slice.fromMillis, slice.toMillis);
    if (options.getLimit() > 0) {
      scan.setLimit((int) remaining);
    }
    if (options.getMaxResultSize() <= 0 && READ_AHEAD_BYTES / lanes.size() < STOCK_RESULT_BYTES) {
      scan.setMaxResultSize(READ_AHEAD_BYTES / lanes.size());
    }
    return options.isReversed()
        ? scan.withStartRow(high, false).withStopRow(low, true)
        : scan.withStartRow(low, true).withStopRow(high, false);
  }

  private void advance(BucketScanner scanner, Slice slice) throws IOException {
    Result row = scanner.next();
    if (row == null) {
      return;
    }
    EventKey key = series.keyOf(row.getRow());
    if (key.timeMillis() < slice.fromMillis || key.timeMillis() >= slice.toMillis) {
      throw new RefusedException(
          ("The event " + key + " in " + slice.table + " has a cell stamped with another time;")
              + " delete that cell, and write only through the series");
    }
    heads.add(new Head(new Event(key, row), scanner, slice));
  }

  private void closeSlice() throws IOException {
    heads.clear();
    scanners.forEach(BucketScanner::close);
    scanners.clear();
    if (table != null) {
      table.close();
      table = null;
    }
  }

  /** The earliest event that a lane has not yet given up. */
  private static final class Head {
    final Event event;
    final BucketScanner scanner;
    final Slice slice;

    Head(Event event, BucketScanner scanner, Slice slice) {
      this.event = event;
      this.scanner = scanner;
      this.slice = slice;
    }
  }
}
