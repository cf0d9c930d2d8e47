package dev.cellguard.internal.reclaim;

import dev.cellguard.internal.codec.Envelope;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.client.Delete;

/** An acknowledged delete of a column, or of one version of it with a stated timestamp. */
public final class Erasure {
  private final Cell marker;
  private final long cutoffMs;
  private final long acknowledgedMs = System.currentTimeMillis();

  private Erasure(Cell marker, long cutoffMs) {
    this.marker = marker;
    this.cutoffMs = cutoffMs;
  }

  /**
   * The erasures in a Delete that has just been acknowledged. Family and row deletes take chunks
   * with them, and so give none.
   */
  public static List<Erasure> in(Delete delete, long cutoffMs) {
    List<Erasure> erasures = new ArrayList<>();
    for (List<Cell> markers : delete.getFamilyCellMap().values()) {
      for (Cell marker : markers) {
        if (marker.getType() == Cell.Type.DeleteColumn || marker.getType() == Cell.Type.Delete) {
          erasures.add(new Erasure(marker, cutoffMs));
        }
      }
    }
    return erasures;
  }

  /**
   * Whether the envelope was written before this delete and is masked by it. One that was written
   * behind an older tombstone is not: it may come back after a major compaction.
   */
  boolean killed(Envelope envelope, List<Cell> listedMarkers) {
    Cell cell = envelope.cell();
    boolean stampedByServer = marker.getTimestamp() == HConstants.LATEST_TIMESTAMP;
    if (stampedByServer && marker.getType() == Cell.Type.Delete) {
      // Only the server knows which version that was.
      return false;
    }
    return envelope.id().createdMs() < cutoffMs
        && masks(marker, cell)
        && (!stampedByServer || cell.getTimestamp() <= acknowledgedMs)
        && listedMarkers.stream().anyMatch(listed -> masks(listed, cell));
  }

  static boolean masks(Cell marker, Cell cell) {
    if (!CellUtil.matchingColumn(marker, cell)) {
      return false;
    }
    return marker.getType() == Cell.Type.DeleteColumn
        ? cell.getTimestamp() <= marker.getTimestamp()
        : marker.getType() == Cell.Type.Delete && cell.getTimestamp() == marker.getTimestamp();
  }
}
