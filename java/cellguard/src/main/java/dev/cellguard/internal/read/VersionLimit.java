package dev.cellguard.internal.read;

import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;

/** Counts versions as a server does for a read with no filter, which leaves delete markers out. */
final class VersionLimit {
  private VersionLimit() {}

  /** The cells of a row, in order, without those from each column's surplus put on. */
  static List<Cell> apply(List<Cell> cells, int maxVersions) {
    List<Cell> kept = new ArrayList<>(cells.size());
    Cell previous = null;
    long puts = 0;
    for (Cell cell : cells) {
      puts = previous != null && CellUtil.matchingColumn(previous, cell) ? puts : 0;
      puts += cell.getType() == Cell.Type.Put ? 1 : 0;
      if (puts <= maxVersions) {
        kept.add(cell);
      }
      previous = cell;
    }
    return kept;
  }
}
