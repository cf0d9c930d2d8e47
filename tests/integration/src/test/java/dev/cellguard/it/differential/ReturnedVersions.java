package dev.cellguard.it.differential;

import dev.cellguard.internal.backend.RawGet;
import dev.cellguard.internal.codec.Envelope;
import dev.cellguard.internal.codec.Label;
import dev.cellguard.internal.codec.Marks;
import dev.cellguard.internal.codec.ReservedNames;
import dev.cellguard.internal.filter.StoredFilters;
import dev.cellguard.it.differential.Schema.Slot;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellComparator;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Finds the versions in the guarded table that HBase shows although their chunks are gone. HBase
 * was free to drop each when it was reclaimed, so a first answer may be the plain table's before or
 * after that. Once a connection has read one as absent, all that it does must agree with a plain
 * table that has dropped it. So one version can be spared in the guarded table for writes to meet.
 */
final class ReturnedVersions {
  private final Tables tables;
  private final Transcript names;
  private final byte[] row;

  /** The versions whose chunks a reader does not get, and any reclaimed ones below them. */
  private final Set<String> reclaimed = new HashSet<>();

  /** The versions below those that a read of the present does not show. */
  private final Set<String> surplus = new HashSet<>();

  /** Those that stay until a write is at stake, since a program chose their timestamps. */
  private final List<Cell> lasting = new ArrayList<>();

  private @Nullable Cell anyOne;
  private @Nullable Cell spared;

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
        // A sweep may have deleted it from the guarded table by now.
        Stream.concat(
                cells(tables.guarded(), false).stream(), cells(tables.plain(), false).stream())
            .map(names::key)
            .collect(Collectors.toSet());
    Cell above = null;
    for (Cell cell : stored) {
      Envelope envelope = Envelope.parse(cell);
      boolean hasReceipt = envelope != null && reserved.containsKey(envelope.names().receipt);
      boolean isBelow = above != null && CellUtil.matchingColumn(above, cell);
      if (hasReceipt
          && (isBelow || current.contains(names.key(cell)) || lacksChunks(envelope, reserved))) {
        reclaimed.add(version(cell));
        above = cell;
        anyOne = cell;
        Label receipt = Label.parse(reserved.get(envelope.names().receipt));
        // A server stamps a write after the newest version that it has, even if that lies ahead.
        if (!receipt.stampedByServer && cell.getTimestamp() < System.currentTimeMillis()) {
          lasting.add(cell);
        }
      } else if (isBelow && cell.getType() == Cell.Type.Put && !current.contains(names.key(cell))) {
        surplus.add(version(cell));
      }
    }
  }

  boolean isEmpty() {
    return reclaimed.isEmpty();
  }

  /** The column of one of them. */
  Slot column() {
    return slotOf(anyOne);
  }

  /** Whether there is any but the one that {@code earlier} has spared. */
  boolean hasMoreThan(ReturnedVersions earlier) {
    return reclaimed.stream().anyMatch(it -> !it.equals(version(earlier.spared)));
  }

  /** Chooses a version for the guarded table to keep, and returns its column. */
  Optional<Slot> spareOne() throws IOException {
    for (Cell cell : lasting) {
      if (isPassedBy(cell)) {
        spared = cell;
        return Optional.of(slotOf(cell));
      }
    }
    return Optional.empty();
  }

  /** Has both guarded clients read the spared version, and says whether HBase still shows it. */
  boolean stillShowsSpared() throws IOException {
    return isPassedBy(spared);
  }

  /** Gives the plain table the markers that readers and sweeps wrote, which a raw scan shows. */
  void copyMarkers() throws IOException {
    Set<String> marked = new HashSet<>();
    for (Cell cell : cellsOf(tables.guarded(), reclaimed)) {
      if (cell.getType() == Cell.Type.Delete) {
        marked.add(version(cell));
      }
    }
    for (Cell cell : cellsOf(tables.plain(), marked)) {
      Slot slot = slotOf(cell);
      tables
          .plain()
          .stock()
          .delete(new Delete(row).addColumn(slot.family(), slot.qualifier(), cell.getTimestamp()));
    }
  }

  void dropReclaimed() throws IOException {
    drop(reclaimed, spared);
  }

  void dropSurplus() throws IOException {
    drop(surplus, null);
  }

  void dropSpared() throws IOException {
    boolean isReplaced =
        cells(tables.plain(), true).stream()
            .anyMatch(it -> names.key(it).equals(names.key(spared)));
    drop(Set.of(isReplaced ? "only what lies under a cell" : version(spared)), null);
  }

  private boolean isPassedBy(Cell version) throws IOException {
    Get all = slotOf(version).get().readAllVersions();
    Predicate<Result> shows =
        result ->
            !result.isEmpty()
                && result.listCells().stream()
                    .anyMatch(it -> it.getTimestamp() == version.getTimestamp());
    Side side = tables.guarded();
    return !shows.test(side.table().get(all))
        && !shows.test(side.async().get(all).join())
        && shows.test(side.stock().get(all));
  }

  private static Slot slotOf(Cell cell) {
    return new Slot(
        CellUtil.cloneRow(cell), CellUtil.cloneFamily(cell), CellUtil.cloneQualifier(cell));
  }

  /** A reader or a sweep may put a marker on a version, even meanwhile, and that goes with it. */
  private void drop(Set<String> versions, @Nullable Cell keptByGuarded) throws IOException {
    Set<String> ofGuarded = new HashSet<>(versions);
    if (keptByGuarded != null) {
      ofGuarded.remove(version(keptByGuarded));
    }
    for (boolean isLeft = !versions.isEmpty(); isLeft; ) {
      tables.plain().stock().get(Housekeeper.droppingOnly(row, cellsOf(tables.plain(), versions)));
      Side side = tables.guarded();
      side.stock().get(Housekeeper.droppingOnly(row, cellsOf(side, ofGuarded)));
      isLeft = !cellsOf(side, ofGuarded).isEmpty();
    }
  }

  private List<Cell> cellsOf(Side side, Set<String> versions) throws IOException {
    return cells(side, true).stream()
        .filter(cell -> cell.getType() == Cell.Type.Put || cell.getType() == Cell.Type.Delete)
        .filter(cell -> versions.contains(version(cell)))
        .toList();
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
