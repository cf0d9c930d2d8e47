package dev.cellguard.internal.read;

import static java.util.stream.Collectors.toList;

import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.codec.Envelope;
import dev.cellguard.internal.codec.Marks;
import dev.cellguard.internal.codec.Placement;
import dev.cellguard.internal.codec.WriteId;
import dev.cellguard.internal.filter.FilterReplay;
import dev.cellguard.internal.filter.StoredFilters;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellComparator;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Reads one row as the server would if it had dropped the versions whose blocks were reclaimed.
 *
 * <p>It asks for every version of the query's columns with no filter, leaves the reclaimed ones
 * out, and runs the query's filter and limits over the rest. For a reader that keeps losing races
 * it takes the newest chunks in the same scan, which sees one state of the row. Dead chunks stream
 * past in bounded parts and are dropped. This is slow, and only {@link MissingBlocks} asks for it.
 */
final class CarefulRead {
  /** Each further pass means that one more value was reclaimed during the last. */
  private static final int MAX_PASSES = 10;

  /** The reserved prefix and as much of a write id's time as changes once a minute. */
  private static final int SAME_MINUTE_BYTES = 36;

  private final TableReader reader;
  private final Backend backend;
  private final Scan sent;
  private final @Nullable Envelope contested;
  private final SideReads reads;
  private final ReturnedVersions returned;

  /** The receipt of each write whose blocks are known to be gone. */
  private final Map<WriteId, Cell> receipts = new HashMap<>();

  private final List<Cell> userCells = new ArrayList<>();
  private final List<Cell> chunks = new ArrayList<>();

  /**
   * Prepares a read.
   *
   * @param sent what the server was asked, for one row
   * @param contested an envelope from whose time on chunks are to come with the row
   */
  CarefulRead(TableReader reader, Backend backend, Scan sent, @Nullable Envelope contested) {
    this.reader = reader;
    this.backend = backend;
    this.sent = sent;
    this.contested = contested;
    this.reads = new SideReads(backend, sent);
    this.returned = new ReturnedVersions(reader, backend, sent);
  }

  /** The row as it is stored, with any chunks that came along. */
  Result run() throws IOException {
    while (true) {
      int before = returned.uncovered();
      Result row = read();
      if (returned.uncovered() == before || before >= MAX_PASSES) {
        return row;
      }
    }
  }

  private Result read() throws IOException {
    // Only a version that is there after its receipt was seen has come back. Any other was merely
    // replaced, and to leave it out would hide its successor.
    int passes = 0;
    do {
      scanRow();
    } while (findsReceipts() && ++passes < MAX_PASSES);
    if (passes == MAX_PASSES) {
      receipts.clear();
    }
    List<Cell> cells = new ArrayList<>();
    for (int from = 0, to; from < userCells.size(); from = to) {
      to = from + 1;
      while (to < userCells.size()
          && CellUtil.matchingColumn(userCells.get(from), userCells.get(to))) {
        to++;
      }
      List<Cell> left = returned.survivors(userCells.subList(from, to), receipts);
      cells.addAll(sent.hasFilter() ? left : VersionLimit.apply(left, sent.getMaxVersions()));
    }
    List<Cell> kept = cells.isEmpty() ? cells : filter(cells);
    kept.addAll(chunks);
    kept.sort(CellComparator.getInstance());
    return Result.create(kept);
  }

  private void scanRow() throws IOException {
    userCells.clear();
    chunks.clear();
    Set<byte[]> wantedChunks = new TreeSet<>(Bytes.BYTES_COMPARATOR);
    try (ResultScanner parts = backend.scan(rowScan())) {
      for (Result part = parts.next(); part != null; part = parts.next()) {
        for (Cell cell : part.rawCells()) {
          if (Marks.isReserved(cell)) {
            if (wantedChunks.contains(CellUtil.cloneQualifier(cell))) {
              // A copy, so that it does not keep the dead chunks of its reply alive.
              chunks.add(new KeyValue(cell));
            }
          } else if (isWanted(cell)) {
            userCells.add(cell);
            Envelope envelope = envelopeIn(cell);
            if (envelope != null) {
              wantedChunks.addAll(Arrays.asList(envelope.names().chunks));
            }
          }
        }
      }
    }
  }

  private Scan rowScan() throws IOException {
    Scan scan =
        reads
            .asCaller(new Scan())
            .withStartRow(sent.getStartRow())
            .withStopRow(sent.getStartRow(), true)
            .setRaw(sent.isRaw())
            .readAllVersions()
            .setTimeRange(sent.getTimeRange().getMin(), sent.getTimeRange().getMax())
            .setAllowPartialResults(true)
            .setMaxResultSize(BlockReader.REQUEST_BYTES);
    sent.getColumnFamilyTimeRange()
        .forEach((family, at) -> scan.setColumnFamilyTimeRange(family, at.getMin(), at.getMax()));
    sent.getFamilyMap().keySet().forEach(scan::addFamily);
    if (contested == null) {
      // Under MIN_VERSIONS a server shows one version more of a column that is asked for by name.
      scan.setFamilyMap(sent.getFamilyMap());
    }
    Filter columns =
        ReadPlan.namesOnlyUserColumns(sent.getFamilyMap())
            ? StoredFilters.columns(
                sent.getFamilyMap().values().stream().flatMap(Set::stream).collect(toList()))
            : StoredFilters.hidingChunks(null);
    return scan.setFilter(
        contested == null
            ? columns
            : StoredFilters.orChunksFrom(
                columns, Arrays.copyOf(contested.names().chunks[0], SAME_MINUTE_BYTES)));
  }

  private boolean isWanted(Cell cell) {
    NavigableSet<byte[]> named = sent.getFamilyMap().get(CellUtil.cloneFamily(cell));
    return named == null || named.isEmpty() || named.contains(CellUtil.cloneQualifier(cell));
  }

  private boolean findsReceipts() throws IOException {
    int known = receipts.size();
    ReservedCells atHand = new ReservedCells().addAll(chunks);
    for (Cell cell : userCells) {
      Envelope envelope = envelopeIn(cell);
      if (envelope != null && !receipts.containsKey(envelope.id())) {
        Cell receipt = reader.receiptIfGone(reads, atHand, envelope);
        if (receipt != null) {
          receipts.put(envelope.id(), receipt);
        }
      }
    }
    return receipts.size() > known;
  }

  private List<Cell> filter(List<Cell> cells) throws IOException {
    FilterReplay replay = new FilterReplay(sent);
    replay.startRow(cells.get(0));
    return replay.apply(cells);
  }

  /** A cell that cannot be parsed is left for the query to report, if it wants that cell. */
  static @Nullable Envelope envelopeIn(Cell cell) {
    try {
      Envelope envelope = Envelope.parse(cell);
      return envelope == null || envelope.placement() == Placement.INLINE ? null : envelope;
    } catch (IOException unreadable) {
      return null;
    }
  }
}
