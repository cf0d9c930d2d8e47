package dev.cellguard.it.differential;

import dev.cellguard.internal.backend.RawGet;
import dev.cellguard.internal.codec.Envelope;
import dev.cellguard.internal.codec.Marks;
import dev.cellguard.internal.codec.ReservedNames;
import dev.cellguard.internal.filter.StoredFilters;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellComparator;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * Finds the versions in the guarded table that HBase shows although their chunks are gone, and has
 * both tables drop them. HBase was free to drop each when it was reclaimed, so a read may answer as
 * the plain table does before that or after.
 */
final class ReturnedVersions {
  private final Tables tables;
  private final Transcript names;
  private final byte[] row;

  /** The versions whose chunks a reader does not get, and any reclaimed ones below them. */
  private final Set<String> reclaimed = new HashSet<>();

  /** The versions below those that a read of the present does not show. */
  private final Set<String> surplus = new HashSet<>();

  ReturnedVersions(Tables tables, byte[] row) throws IOException {
    this.tables = tables;
    this.names = new Transcript(tables.timeline());
    this.row = row;
    Get anyReceipt = RawGet.of(new Get(row).setFilter(StoredFilters.labels()));
    if (read(tables.guarded(), anyReceipt).stream().noneMatch(ReturnedVersions::isReceipt)) {
      return;
    }
    List<Cell> stored = cells(tables.guarded(), true);
    Map<byte[], Cell> reserved = new TreeMap<>(Bytes.BYTES_COMPARATOR);
    stored.stream()
        .filter(cell -> Marks.isReserved(cell) && cell.getType() == Cell.Type.Put)
        .forEach(cell -> reserved.putIfAbsent(CellUtil.cloneQualifier(cell), cell));
    Set<String> current =
        cells(tables.guarded(), false).stream().map(names::key).collect(Collectors.toSet());
    Cell above = null;
    for (Cell cell : stored) {
      Envelope envelope = Envelope.parse(cell);
      boolean hasReceipt = envelope != null && reserved.containsKey(envelope.names().receipt);
      boolean isBelow = above != null && CellUtil.matchingColumn(above, cell);
      if (hasReceipt
          && (isBelow || current.contains(names.key(cell)) || lacksChunks(envelope, reserved))) {
        reclaimed.add(version(cell));
        above = cell;
      } else if (isBelow && cell.getType() == Cell.Type.Put && !current.contains(names.key(cell))) {
        surplus.add(version(cell));
      }
    }
  }

  boolean isEmpty() {
    return reclaimed.isEmpty();
  }

  void dropReclaimed() throws IOException {
    drop(reclaimed);
  }

  void dropSurplus() throws IOException {
    drop(surplus);
  }

  /** A reader may have put a marker on a version, which goes with it. */
  private void drop(Set<String> versions) throws IOException {
    for (Side side :
        versions.isEmpty() ? List.<Side>of() : List.of(tables.plain(), tables.guarded())) {
      List<Cell> doomed =
          cells(side, true).stream()
              .filter(cell -> cell.getType() == Cell.Type.Put || cell.getType() == Cell.Type.Delete)
              .filter(cell -> versions.contains(version(cell)))
              .toList();
      side.stock().get(Housekeeper.droppingOnly(row, doomed));
    }
  }

  private String version(Cell cell) {
    return names.key(cell).replaceAll("/\\w+$", "");
  }

  private List<Cell> cells(Side side, boolean raw) throws IOException {
    if (!raw) {
      return read(side, new Get(row).readAllVersions());
    }
    Set<Cell> cells = new TreeSet<>(CellComparator.getInstance());
    cells.addAll(read(side, RawGet.of(new Get(row))));
    // Under MIN_VERSIONS an expired version shows only in a range that leaves out the newer ones.
    for (long timestamp : Timeline.expired()) {
      cells.addAll(read(side, RawGet.of(new Get(row).setTimestamp(timestamp))));
    }
    return List.copyOf(cells);
  }

  private static List<Cell> read(Side side, Get get) throws IOException {
    Result result = side.stock().get(get);
    return result.isEmpty() ? List.of() : result.listCells();
  }

  private static boolean isReceipt(Cell cell) {
    ReservedNames names = ReservedNames.of(cell, 0);
    return names != null && CellUtil.matchingQualifier(cell, names.receipt);
  }

  private static boolean lacksChunks(Envelope envelope, Map<byte[], Cell> reserved) {
    return Arrays.stream(envelope.names().chunks)
        .map(reserved::get)
        .anyMatch(chunk -> chunk == null || chunk.getValueLength() == 0);
  }
}
