package dev.cellguard.internal.read;

import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.codec.Envelope;
import dev.cellguard.internal.codec.Placement;
import dev.cellguard.internal.config.Settings;
import dev.cellguard.internal.support.Locations;
import dev.cellguard.internal.support.Workers;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Query;
import org.apache.hadoop.hbase.client.Scan;
import org.jspecify.annotations.Nullable;

/** Decodes the envelopes of one table. */
public final class TableReader {
  /**
   * Several requests of this size overlap their transfer and decoding better than one large one.
   */
  private static final int REQUEST_BYTES = 4 << 20;

  private static final int PARALLEL_REQUESTS = 4;
  private static final int MAX_ARRAY_BYTES = Integer.MAX_VALUE - 16;

  private final TableName table;
  private final Settings settings;
  private final Workers workers;
  private final FetchBudget budget;
  private volatile boolean hasChunks;

  /** Creates the reader that all of a connection's handles on a table share. */
  public TableReader(TableName table, Settings settings, Workers workers, FetchBudget budget) {
    this.table = table;
    this.settings = settings;
    this.workers = workers;
    this.budget = budget;
  }

  /** Plans a Get. */
  public ReadPlan plan(Get get) {
    return ReadPlan.of(get, settings, hasChunks);
  }

  /** Plans a Scan. */
  public ReadPlan plan(Scan scan) {
    return ReadPlan.of(scan, settings, hasChunks);
  }

  /** Records that the table has chunks, so that later reads leave them on the server. */
  public void metChunks() {
    hasChunks = true;
  }

  /** The envelope in a cell, or null if the cell is plain. */
  public @Nullable Envelope parse(Cell cell) throws IOException {
    try {
      return Envelope.parse(cell);
    } catch (IOException e) {
      throw Locations.whileReading(table, cell, e);
    }
  }

  /** The cell with its true value. {@code query} lends its options to the fetch of any chunks. */
  public Cell decode(Backend backend, Query query, Cell stored) throws IOException {
    Envelope envelope = parse(stored);
    return envelope == null ? stored : decode(envelope, new ChunkFetcher(backend, query));
  }

  Cell decode(Envelope envelope, ChunkFetcher chunks) throws IOException {
    Cell stored = envelope.cell();
    checkCap(stored, envelope.valueBytes());
    if (envelope.placement() == Placement.EXTERNAL) {
      throw Locations.cannotRead(
          table, stored, "the value is in an external store; upgrade Cellguard to read it");
    }
    KeyValue cell = allocate(stored, envelope.valueBytes());
    long[] offsets = envelope.storedOffsets();
    if (envelope.placement() == Placement.INLINE) {
      int payloadAt = stored.getValueOffset() + envelope.headerBytes();
      IntFunction<ByteBuffer> block =
          index ->
              ByteBuffer.wrap(
                  stored.getValueArray(),
                  payloadAt + (int) offsets[index],
                  envelope.storedBytes(index));
      decodeBlocks(envelope, 0, envelope.blockCount(), block, cell);
    } else {
      metChunks();
      List<Integer> starts = requestStarts(offsets);
      workers.forEach(
          starts.size() - 1,
          PARALLEL_REQUESTS,
          request -> {
            int from = starts.get(request);
            int to = starts.get(request + 1);
            int taken = budget.acquire(offsets[to] - offsets[from]);
            try {
              List<ByteBuffer> blocks = chunks.fetch(envelope, from, to);
              decodeBlocks(envelope, from, to, index -> blocks.get(index - from), cell);
            } finally {
              budget.release(taken);
            }
          });
    }
    int tailBytes = envelope.tailBytes();
    System.arraycopy(
        stored.getValueArray(),
        stored.getValueOffset() + stored.getValueLength() - tailBytes,
        cell.getValueArray(),
        cell.getValueOffset() + cell.getValueLength() - tailBytes,
        tailBytes);
    return cell;
  }

  /** Refuses, before anything is allocated, to decode more than the cap for one row. */
  void checkCap(Cell cell, long decodedBytes) throws RefusedException {
    if (decodedBytes > settings.valueMaxBytes) {
      throw Locations.cannotRead(
          table,
          cell,
          "the row would decode to at least "
              + decodedBytes
              + " bytes and cellguard.value.max is "
              + settings.valueMaxBytes
              + "; read fewer columns or versions at once, or raise that limit");
    }
  }

  TableName table() {
    return table;
  }

  Settings settings() {
    return settings;
  }

  private void decodeBlocks(
      Envelope envelope, int from, int to, IntFunction<ByteBuffer> stored, Cell target)
      throws IOException {
    workers.forEach(
        to - from,
        Workers.CODERS,
        step -> {
          int index = from + step;
          int offset = target.getValueOffset() + (int) envelope.blockStart(index);
          try {
            envelope.decode(index, stored.apply(index), target.getValueArray(), offset);
          } catch (IOException e) {
            throw Locations.whileReading(table, envelope.cell(), e);
          }
        });
  }

  /** The first block of each request, and then the block count. */
  private static List<Integer> requestStarts(long[] offsets) {
    List<Integer> starts = new ArrayList<>(Collections.singleton(0));
    int blockCount = offsets.length - 1;
    for (int index = 1; index < blockCount; index++) {
      if (offsets[index + 1] - offsets[starts.get(starts.size() - 1)] > REQUEST_BYTES) {
        starts.add(index);
      }
    }
    starts.add(blockCount);
    return starts;
  }

  /** A KeyValue, as a stock read returns, with the stored cell's key and room for the value. */
  private KeyValue allocate(Cell key, long valueBytes) throws RefusedException {
    long cellBytes = key.getSerializedSize() - key.getValueLength() + valueBytes;
    if (cellBytes > Math.min(MAX_ARRAY_BYTES, Runtime.getRuntime().maxMemory())) {
      throw Locations.cannotRead(
          table, key, "its " + valueBytes + " bytes do not fit in this JVM's heap or in one array");
    }
    KeyValue cell =
        new KeyValue(
            key.getRowLength(),
            key.getFamilyLength(),
            key.getQualifierLength(),
            key.getTimestamp(),
            KeyValue.Type.Put,
            (int) valueBytes,
            key.getTagsLength());
    byte[] bytes = cell.getBuffer();
    CellUtil.copyRowTo(key, bytes, cell.getRowOffset());
    CellUtil.copyFamilyTo(key, bytes, cell.getFamilyOffset());
    CellUtil.copyQualifierTo(key, bytes, cell.getQualifierOffset());
    if (key.getTagsLength() > 0) {
      System.arraycopy(
          key.getTagsArray(),
          key.getTagsOffset(),
          bytes,
          cell.getTagsOffset(),
          key.getTagsLength());
    }
    return cell;
  }
}
