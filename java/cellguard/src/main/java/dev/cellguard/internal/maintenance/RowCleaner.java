package dev.cellguard.internal.maintenance;

import dev.cellguard.internal.reclaim.RowSweeper;
import dev.cellguard.internal.table.SweepAccess;
import dev.cellguard.internal.table.TableOperations;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.TableDescriptor;

/**
 * Applies the library's rule for dead chunks to single rows of one table, for a user who sees every
 * cell. A row with an envelope that cannot be parsed is refused and keeps its chunks. One thread
 * uses a cleaner, for one region.
 */
public final class RowCleaner {
  /** A compaction settles only what had been flushed. By default HBase flushes within an hour. */
  private static final long FLUSHED_WITHIN_MS = TimeUnit.DAYS.toMillis(1);

  private final SweepAccess table;
  private final ColumnFamilyDescriptor[] families;
  private long settledMs;

  RowCleaner(TableOperations table, TableDescriptor schema) {
    this.table = new SweepAccess(table);
    this.families = schema.getColumnFamilies();
  }

  /** Takes the time of the region's last major compaction, which lets older receipts go. */
  public void noteMajorCompaction(long atMs) {
    settledMs = atMs - FLUSHED_WITHIN_MS;
  }

  /** What {@link #sweep} would return now. It changes nothing. */
  public long deadBytes(byte[] row) throws IOException {
    return sweep(row, settledMs, false);
  }

  /** Removes a row's dead chunks, and returns their bytes. */
  public long sweep(byte[] row) throws IOException {
    return sweep(row, settledMs, true);
  }

  /**
   * Sweeps a row that should have no envelope left, and its receipts too. Only for when the table
   * has been flushed and major-compacted since, so that none can come back.
   */
  public void clear(byte[] row) throws IOException {
    sweep(row, Long.MAX_VALUE, true);
  }

  /**
   * The envelopes that are newer than their chunks. An Append gives a cell a new timestamp, so a
   * TTL would take the chunks before it, unless it is {@linkplain CellEditor#renew renewed}.
   */
  public List<Cell> newerThanTheirChunks(byte[] row) throws IOException {
    List<Cell> moved = new ArrayList<>();
    for (ColumnFamilyDescriptor family : families) {
      moved.addAll(new RowSweeper(table, row, family.getName()).movedEnvelopes(family));
    }
    return moved;
  }

  private long sweep(byte[] row, long settledMs, boolean execute) throws IOException {
    long bytes = 0;
    for (ColumnFamilyDescriptor family : families) {
      bytes += new RowSweeper(table, row, family.getName()).sweepAll(family, settledMs, execute);
    }
    return bytes;
  }
}
