package dev.cellguard.internal.table;

import dev.cellguard.internal.codec.Marks;
import dev.cellguard.internal.read.MissingChunkException;
import dev.cellguard.internal.requests.Copies;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.client.Append;
import org.jspecify.annotations.Nullable;

/**
 * Lets an Append through whose cell would pass the server's limit, where no Put can stand in for
 * it: under a condition, among other mutations, or with several such cells.
 *
 * <p>A server builds that cell, so the cell that it starts from must shrink. That version is stored
 * again as an envelope, with its value and timestamp unchanged, and the action is then sent as it
 * is, as one atomic step. Afterwards a version that was plain is made plain again.
 */
final class AppendRoom {
  private final TableOperations table;
  private final StoredTable cells;
  private final List<Cell> plainBefore = new ArrayList<>();

  AppendRoom(TableOperations table) {
    this.table = table;
    this.cells = new StoredTable(table);
  }

  /** The cells of an Append that would take their columns past the limit. */
  List<Cell> overflowing(Append append) throws IOException {
    List<Cell> deltas = new ArrayList<>();
    for (Cell delta : Copies.cellsOf(append)) {
      if (overflows(table, append, delta, cells.readNewest(delta, append.getTimeRange()))) {
        deltas.add(delta);
      }
    }
    return deltas;
  }

  /** Whether a server would refuse the cell that it builds from a tagged one, or from none. */
  static boolean overflows(
      TableOperations table, Append append, Cell delta, @Nullable Cell tagged) {
    long builtBytes =
        tagged == null
            ? delta.getSerializedSize()
            : tagged.getSerializedSize() + delta.getValueLength();
    return builtBytes + tagBytes(append) > table.encoder().limits().serverCellBytes();
  }

  /** Shrinks each cell that the Append would take past the limit. */
  void make(Append append) throws IOException {
    for (Cell delta : Copies.cellsOf(append)) {
      Cell tagged = cells.readNewest(delta, append.getTimeRange());
      if (tagged != null && overflows(table, append, delta, tagged)) {
        long roomBytes =
            table.encoder().limits().serverCellBytes() - delta.getValueLength() - tagBytes(append);
        try {
          if (new Rewrite(table, tagged).wrap(Math.max(1, roomBytes))
              && table.reader().parse(tagged) == null) {
            plainBefore.add(tagged);
          }
        } catch (MissingChunkException replacedMeanwhile) {
          // The Append goes again, and comes back here if the new cell has no room either.
        }
      }
    }
  }

  boolean hasBorrowed() {
    return !plainBefore.isEmpty();
  }

  /** Gives stock clients back the versions that they could read, unless those have changed. */
  void restore() throws IOException {
    for (Cell plain : plainBefore) {
      Cell now = cells.readVersion(plain);
      if (now != null
          && Marks.mayBeEnvelope(now)
          && !cells.isGone(now)
          && CellUtil.matchingValue(cells.decode(now), plain)) {
        new Rewrite(table, now).unwrap();
      }
    }
    plainBefore.clear();
  }

  /** At least what the Append's own TTL, ACL or label adds to the cell. */
  static long tagBytes(Append append) {
    return append.getAttributesMap().values().stream()
        .mapToLong(value -> value.length + Long.BYTES)
        .sum();
  }
}
