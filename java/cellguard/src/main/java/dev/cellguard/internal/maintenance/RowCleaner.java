package dev.cellguard.internal.maintenance;

import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.backend.Request;
import dev.cellguard.internal.codec.Envelope;
import dev.cellguard.internal.codec.Marks;
import dev.cellguard.internal.codec.Placement;
import dev.cellguard.internal.codec.WriteId;
import dev.cellguard.internal.filter.StoredFilters;
import dev.cellguard.internal.reclaim.RowSweeper;
import dev.cellguard.internal.support.Futures;
import dev.cellguard.internal.table.TableOperations;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.filter.ColumnRangeFilter;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.filter.FilterList;
import org.apache.hadoop.hbase.filter.KeyOnlyFilter;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * Applies the library's rule for dead chunks to single rows of one table, for a user who sees every
 * cell. A row with an envelope that cannot be parsed is refused and keeps its chunks. One thread
 * uses a cleaner, for one region.
 */
public final class RowCleaner {
  private final Backend backend;
  private final RowSweeper sweeper;
  private final boolean hasMob;

  RowCleaner(TableOperations table, TableDescriptor schema) {
    this.backend = table.backend();
    this.sweeper = new RowSweeper(backend, table.settings(), () -> {});
    this.hasMob =
        Arrays.stream(schema.getColumnFamilies()).anyMatch(ColumnFamilyDescriptor::isMobEnabled);
  }

  /** What {@link #sweep} would return now. It changes nothing. */
  public long deadBytes(byte[] row) throws IOException {
    return sweeper.deadBytes(row);
  }

  /** Removes a row's dead chunks, and returns their bytes. */
  public long sweep(byte[] row) throws IOException {
    return sweeper.sweep(row, Collections.emptyList());
  }

  /**
   * Sweeps a row that should have no envelope left, and removes what a sweep leaves behind.
   *
   * @return whether a stock client now sees none of Cellguard's own cells in it
   */
  public boolean clear(byte[] row) throws IOException {
    sweep(row);
    Filter lengths =
        new FilterList(
            new ColumnRangeFilter(Marks.firstReservedQualifier(), true, null, false),
            new KeyOnlyFilter(true));
    // Under KEEP_DELETED_CELLS a sweep only empties chunks. No chunk in use is empty.
    Delete emptied = new Delete(row);
    for (Cell chunk : read(row, lengths)) {
      if (Bytes.toInt(chunk.getValueArray(), chunk.getValueOffset()) > 0) {
        return false;
      }
      emptied.addColumn(
          CellUtil.cloneFamily(chunk), CellUtil.cloneQualifier(chunk), chunk.getTimestamp());
    }
    if (!emptied.isEmpty()) {
      Futures.await(backend.send(Request.of(emptied)));
    }
    return true;
  }

  /**
   * The envelopes that are newer than their chunks. An Append gives a cell a new timestamp, so a
   * TTL would take the chunks before it, unless it is {@linkplain CellEditor#renew renewed}.
   */
  public List<Cell> newerThanTheirChunks(byte[] row) throws IOException {
    List<Envelope> envelopes = new ArrayList<>();
    Map<WriteId, Long> chunkTimes = new HashMap<>();
    for (Cell cell : read(row, StoredFilters.inventory(!hasMob))) {
      WriteId id = Marks.isReserved(cell) ? WriteId.ofChunk(cell) : null;
      Envelope envelope = Envelope.parse(cell);
      if (id != null) {
        chunkTimes.merge(id, cell.getTimestamp(), Math::max);
      } else if (envelope != null && envelope.placement() == Placement.CHUNKS) {
        envelopes.add(envelope);
      }
    }
    return envelopes.stream()
        .filter(e -> chunkTimes.getOrDefault(e.id(), Long.MAX_VALUE) < e.cell().getTimestamp())
        .map(Envelope::cell)
        .collect(Collectors.toList());
  }

  private List<Cell> read(byte[] row, Filter filter) throws IOException {
    Result found =
        backend.scanRow(
            new Scan()
                .withStartRow(row)
                .withStopRow(row, true)
                .readAllVersions()
                .setCacheBlocks(false)
                .setFilter(filter));
    return found.isEmpty() ? Collections.emptyList() : found.listCells();
  }
}
