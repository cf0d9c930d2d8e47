package dev.cellguard.internal.read;

import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.codec.Envelope;
import dev.cellguard.internal.codec.Placement;
import dev.cellguard.internal.codec.ValueInput;
import dev.cellguard.internal.config.Settings;
import dev.cellguard.internal.external.ObjectReader;
import dev.cellguard.internal.external.ObjectStore;
import dev.cellguard.internal.support.Locations;
import dev.cellguard.internal.support.Workers;
import java.io.IOException;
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
  private static final int MAX_ARRAY_BYTES = Integer.MAX_VALUE - 16;

  private final TableName table;
  private final Settings settings;
  private final Workers workers;
  private final FetchBudget budget;
  private final ObjectStore objects;
  private volatile boolean hasChunks;

  /** Creates the reader that all of a connection's handles on a table share. */
  public TableReader(
      TableName table,
      Settings settings,
      Workers workers,
      FetchBudget budget,
      ObjectStore objects) {
    this.table = table;
    this.settings = settings;
    this.workers = workers;
    this.budget = budget;
    this.objects = objects;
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

  /**
   * Opens up to {@code length} bytes of an envelope's value, from {@code offset} on. A read throws
   * {@link ReplacedException} if the blocks have gone with their cell.
   */
  public ValueInput open(Backend backend, Query query, Envelope envelope, long offset, long length)
      throws IOException {
    BlockReader blocks = blocks(envelope, new ChunkFetcher(backend, query), length);
    return new ValueInput(
        envelope,
        new StreamedBlocks(backend, query, envelope.cell(), blocks),
        offset,
        length,
        workers.blocking());
  }

  Cell decode(Envelope envelope, ChunkFetcher chunks) throws IOException {
    Cell stored = envelope.cell();
    checkCap(stored, envelope.valueBytes());
    KeyValue cell = allocate(stored, envelope.valueBytes());
    try (BlockReader blocks = blocks(envelope, chunks, envelope.valueBytes())) {
      blocks.read(0, envelope.blockCount(), cell.getValueArray(), cell.getValueOffset());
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
              + "; read fewer columns or versions at once, use Cellguard.streams, or raise that"
              + " limit");
    }
  }

  TableName table() {
    return table;
  }

  Settings settings() {
    return settings;
  }

  private BlockReader blocks(Envelope envelope, ChunkFetcher chunks, long wantedBytes)
      throws RefusedException {
    ObjectReader object = null;
    if (envelope.placement() == Placement.CHUNKS) {
      metChunks();
    } else if (envelope.placement() == Placement.EXTERNAL) {
      if (!objects.canRead()) {
        throw Locations.cannotRead(
            table,
            envelope.cell(),
            "the value is in an external store; set cellguard.external.root as its writer did");
      }
      long storedBytes = envelope.storedOffsets()[envelope.blockCount()];
      object = objects.open(envelope, Math.min(wantedBytes, storedBytes));
    }
    return new BlockReader(table, envelope, chunks, object, workers, budget);
  }

  /** A KeyValue, as a stock read returns, with the stored cell's key and room for the value. */
  private KeyValue allocate(Cell key, long valueBytes) throws RefusedException {
    long cellBytes = key.getSerializedSize() - key.getValueLength() + valueBytes;
    if (cellBytes > Math.min(MAX_ARRAY_BYTES, Runtime.getRuntime().maxMemory())) {
      throw Locations.cannotRead(
          table,
          key,
          "its "
              + valueBytes
              + " bytes do not fit in this JVM's heap or in one array; use Cellguard.streams");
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
