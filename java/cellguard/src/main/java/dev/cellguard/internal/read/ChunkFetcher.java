package dev.cellguard.internal.read;

import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.codec.Envelope;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Query;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.filter.ColumnRangeFilter;
import org.apache.hadoop.hbase.util.Bytes;

/** Finds an envelope's chunks, as the caller of one read and with that read's options. */
final class ChunkFetcher {
  private final Backend backend;
  private final Query query;
  private final Map<byte[], Cell> atHand = new TreeMap<>(Bytes.BYTES_COMPARATOR);

  ChunkFetcher(Backend backend, Query query) {
    this.backend = backend;
    this.query = query;
  }

  /** Keeps a chunk that came with the row, so that it is not fetched a second time. */
  void offer(Cell chunk) {
    keep(chunk, atHand);
  }

  /** The stored blocks from {@code from} up to {@code to}. Safe on several threads at once. */
  List<ByteBuffer> fetch(Envelope envelope, int from, int to) throws IOException {
    List<byte[]> names = new ArrayList<>();
    Map<byte[], Cell> found = new TreeMap<>(Bytes.BYTES_COMPARATOR);
    for (int index = from; index < to; index++) {
      byte[] name = envelope.id().chunkQualifier(index);
      names.add(name);
      found.computeIfAbsent(name, atHand::get);
    }
    Cell cell = envelope.cell();
    // Under KEEP_DELETED_CELLS, only a read that ends before a later delete sees what it masks.
    get(cell, names, cell.getTimestamp() + 1, found);
    // A write that the stock client replayed may have kept only its newer chunks.
    get(cell, names, HConstants.LATEST_TIMESTAMP, found);
    if (query instanceof Scan && ((Scan) query).isRaw()) {
      scanRaw(cell, names, found);
    }
    List<ByteBuffer> blocks = new ArrayList<>();
    for (byte[] name : names) {
      Cell chunk = found.get(name);
      if (chunk == null) {
        throw new MissingChunkException(envelope, from + blocks.size());
      }
      blocks.add(
          ByteBuffer.wrap(chunk.getValueArray(), chunk.getValueOffset(), chunk.getValueLength()));
    }
    return blocks;
  }

  private void get(Cell cell, List<byte[]> names, long before, Map<byte[], Cell> found)
      throws IOException {
    if (found.size() == names.size()) {
      return;
    }
    Get get = asCaller(new Get(CellUtil.cloneRow(cell))).setTimeRange(0, before);
    get.setCacheBlocks(
        query instanceof Get ? ((Get) query).getCacheBlocks() : ((Scan) query).getCacheBlocks());
    byte[] family = CellUtil.cloneFamily(cell);
    names.stream().filter(name -> !found.containsKey(name)).forEach(n -> get.addColumn(family, n));
    keepAll(backend.get(get), found);
  }

  /** A raw scan shows deleted envelopes, whose chunks only a raw scan shows too. */
  private void scanRaw(Cell cell, List<byte[]> names, Map<byte[], Cell> found) throws IOException {
    if (found.size() == names.size()) {
      return;
    }
    byte[] row = CellUtil.cloneRow(cell);
    Scan scan =
        asCaller(new Scan())
            .withStartRow(row)
            .withStopRow(row, true)
            .addFamily(CellUtil.cloneFamily(cell))
            .setRaw(true)
            .readAllVersions()
            .setFilter(
                new ColumnRangeFilter(names.get(0), true, names.get(names.size() - 1), true));
    keepAll(backend.scanRow(scan), found);
  }

  private <Q extends Query> Q asCaller(Q read) {
    query.getAttributesMap().forEach(read::setAttribute);
    read.setAttribute("_raw_", null);
    read.setAttribute("scan.attributes.metrics.enable", null);
    read.setConsistency(query.getConsistency()).setReplicaId(query.getReplicaId());
    read.setPriority(query.getPriority());
    return read;
  }

  private static void keepAll(Result result, Map<byte[], Cell> chunks) {
    if (!result.isEmpty()) {
      result.listCells().forEach(chunk -> keep(chunk, chunks));
    }
  }

  /** No block is empty: an empty cell is a delete marker, or a chunk that was reclaimed. */
  private static void keep(Cell chunk, Map<byte[], Cell> chunks) {
    if (chunk.getValueLength() > 0) {
      chunks.putIfAbsent(CellUtil.cloneQualifier(chunk), chunk);
    }
  }
}
