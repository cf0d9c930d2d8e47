package dev.cellguard.internal.read;

import static java.util.stream.Collectors.toList;

import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.backend.RawGet;
import dev.cellguard.internal.codec.Envelope;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Query;
import org.apache.hadoop.hbase.filter.ColumnRangeFilter;

/** Fetches an envelope's chunks by name, so that nothing else in their row is transferred. */
final class ChunkFetcher implements ChunkSource {
  private final SideReads reads;
  private final ReservedCells atHand;

  /** {@code atHand} came with the row, and is not fetched a second time. */
  ChunkFetcher(SideReads reads, ReservedCells atHand) {
    this.reads = reads;
    this.atHand = atHand;
  }

  ChunkFetcher(Backend backend, Query query) {
    this(new SideReads(backend, query), new ReservedCells());
  }

  @Override
  public List<ByteBuffer> fetch(Envelope envelope, int from, int to) throws IOException {
    List<byte[]> names = Arrays.asList(envelope.names().chunks).subList(from, to);
    ReservedCells found = new ReservedCells();
    names.stream().map(atHand::get).filter(Objects::nonNull).forEach(found::add);
    Cell cell = envelope.cell();
    // Under KEEP_DELETED_CELLS, only a read that ends before a later delete sees what it masks.
    getMissing(cell, names, cell.getTimestamp() + 1, found);
    // A write that the stock client replayed may have kept only its newer chunks.
    getMissing(cell, names, HConstants.LATEST_TIMESTAMP, found);
    List<byte[]> missing = missing(names, found);
    if (!missing.isEmpty() && (reads.isRaw() || isJustReplaced(envelope))) {
      Get get = reads.inRowOf(cell).addFamily(CellUtil.cloneFamily(cell));
      get.setFilter(
          new ColumnRangeFilter(missing.get(0), true, missing.get(missing.size() - 1), true));
      found.addAll(reads.cells(RawGet.of(get)));
    }
    return found.fetch(envelope, from, to);
  }

  /**
   * Reclaimed chunks lie behind delete markers until a flush or compaction, which lets a reader
   * finish a value that was replaced under it. A version that HBase has brought back is not read
   * that way: it would be there one day and gone the next.
   */
  private boolean isJustReplaced(Envelope envelope) throws IOException {
    return reads.receiptOf(envelope) != null && !reads.isCurrent(envelope);
  }

  private void getMissing(Cell cell, List<byte[]> names, long before, ReservedCells found)
      throws IOException {
    List<byte[]> missing = missing(names, found);
    if (!missing.isEmpty()) {
      Get get = reads.inRowOf(cell).setTimeRange(0, before);
      byte[] family = CellUtil.cloneFamily(cell);
      missing.forEach(name -> get.addColumn(family, name));
      found.addAll(reads.cells(get));
    }
  }

  private static List<byte[]> missing(List<byte[]> names, ReservedCells found) {
    return names.stream().filter(name -> found.get(name) == null).collect(toList());
  }
}
