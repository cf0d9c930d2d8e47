package dev.cellguard.internal.spool;

import dev.cellguard.internal.spool.Spool.Entry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.filter.FilterList;
import org.apache.hadoop.hbase.filter.KeyOnlyFilter;
import org.apache.hadoop.hbase.filter.MultiRowRangeFilter;
import org.apache.hadoop.hbase.filter.MultiRowRangeFilter.RowRange;
import org.apache.hadoop.hbase.util.Bytes;

/** Searches the rows of spooled Puts for delete markers that cover their cells. */
final class DeleteMarkers {
  private static final int CELLS_PER_RESULT = 1_000;

  private DeleteMarkers() {}

  /** Returns the Puts that a marker covers, some more than once. All are of one table. */
  static List<Entry> deletedSince(Connection stock, List<Entry> puts) throws IOException {
    List<Entry> deleted = new ArrayList<>();
    if (puts.isEmpty()) {
      return deleted;
    }
    NavigableMap<byte[], List<Entry>> rows = new TreeMap<>(Bytes.BYTES_COMPARATOR);
    long oldest = Long.MAX_VALUE;
    for (Entry put : puts) {
      rows.computeIfAbsent(put.mutation.getRow(), row -> new ArrayList<>()).add(put);
      for (Cell cell : Payloads.cellsOf(put.mutation)) {
        oldest = Math.min(oldest, cell.getTimestamp());
      }
    }
    List<RowRange> ranges = new ArrayList<>();
    rows.keySet().forEach(row -> ranges.add(new RowRange(row, true, row, true)));
    Scan scan =
        new Scan()
            .withStartRow(rows.firstKey())
            .withStopRow(rows.lastKey(), true)
            .setRaw(true)
            .readAllVersions()
            .setTimeRange(oldest, Long.MAX_VALUE)
            .setFilter(new FilterList(new MultiRowRangeFilter(ranges), new KeyOnlyFilter()))
            .setBatch(CELLS_PER_RESULT)
            .setCacheBlocks(false);
    try (Table table = stock.getTable(puts.get(0).table);
        ResultScanner scanner = table.getScanner(scan)) {
      for (Result part = scanner.next(); part != null; part = scanner.next()) {
        for (Entry put : rows.getOrDefault(part.getRow(), new ArrayList<>())) {
          if (anyCovers(part.rawCells(), put)) {
            deleted.add(put);
          }
        }
      }
    }
    return deleted;
  }

  private static boolean anyCovers(Cell[] stored, Entry put) {
    List<Cell> cells = Payloads.cellsOf(put.mutation);
    for (Cell marker : stored) {
      if (CellUtil.isDelete(marker) && cells.stream().anyMatch(cell -> covers(marker, cell))) {
        return true;
      }
    }
    return false;
  }

  private static boolean covers(Cell marker, Cell cell) {
    Cell.Type type = marker.getType();
    boolean ofFamily = type == Cell.Type.DeleteFamily || type == Cell.Type.DeleteFamilyVersion;
    boolean ofVersion = type == Cell.Type.Delete || type == Cell.Type.DeleteFamilyVersion;
    return CellUtil.matchingFamily(marker, cell)
        && (ofFamily || CellUtil.matchingQualifier(marker, cell))
        && (ofVersion
            ? marker.getTimestamp() == cell.getTimestamp()
            : marker.getTimestamp() >= cell.getTimestamp());
  }
}
