package dev.cellguard.internal.read;

import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.codec.Envelope;
import dev.cellguard.internal.codec.Marks;
import dev.cellguard.internal.codec.Placement;
import dev.cellguard.internal.codec.ValueInput;
import dev.cellguard.internal.concurrent.Workers;
import dev.cellguard.internal.config.Settings;
import dev.cellguard.internal.external.ObjectReader;
import dev.cellguard.internal.external.ObjectStore;
import dev.cellguard.internal.messages.ReadFailures;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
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
  private static final int MAX_REMEMBERED_ROWS = 1000;

  private final TableName table;
  private final Settings settings;
  private final Workers workers;
  private final FetchBudget budget;
  private final ObjectStore objects;

  /** Rows in which a read has met a reclaimed version that HBase still shows. */
  private final Set<ByteBuffer> rowsWithReclaimed = ConcurrentHashMap.newKeySet();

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
    return ReadPlan.of(get, settings);
  }

  /**
   * Whether a read has met a reclaimed version in this row that HBase still shows. The server's own
   * verdicts on such a row would contradict that read, and so are checked.
   */
  public boolean mayShowReclaimed(byte[] row) {
    return !rowsWithReclaimed.isEmpty() && rowsWithReclaimed.contains(ByteBuffer.wrap(row));
  }

  void noteReclaimedVersionIn(byte[] row) {
    if (rowsWithReclaimed.size() >= MAX_REMEMBERED_ROWS) {
      rowsWithReclaimed.clear();
    }
    rowsWithReclaimed.add(ByteBuffer.wrap(row.clone()));
  }

  /** Whether a cell is an envelope whose blocks were reclaimed, and can no longer be read. */
  public boolean isGone(Backend backend, Query query, Cell stored) throws IOException {
    Envelope envelope = parse(stored);
    return envelope != null
        && receiptIfGone(new SideReads(backend, query), new ReservedCells(), envelope) != null;
  }

  /** Whether a read of the present returns an envelope that has a receipt. */
  public boolean isBack(Backend backend, Envelope envelope) throws IOException {
    SideReads reads = new SideReads(backend, new Scan());
    return reads.receiptOf(envelope) != null && reads.isCurrent(envelope);
  }

  /**
   * A receipt alone is not enough: objects outlast it, and so do deleted cells in some families.
   */
  @Nullable Cell receiptIfGone(SideReads reads, ReservedCells atHand, Envelope envelope)
      throws IOException {
    Cell receipt = envelope.placement() == Placement.INLINE ? null : reads.receiptOf(envelope);
    if (receipt == null) {
      return null;
    }
    int bytes = (int) envelope.blockStart(1);
    try (BlockReader blocks = blocks(envelope, new ChunkFetcher(reads, atHand), bytes)) {
      blocks.read(0, 1, new byte[bytes], 0);
      return null;
    } catch (MissingChunkException gone) {
      return receipt;
    }
  }

  /** The true cells of a whole stored row. It reads nothing from HBase. */
  public List<Cell> decodeRow(List<Cell> stored) throws IOException {
    ReservedCells reserved = new ReservedCells().addAll(stored);
    List<Cell> cells = new ArrayList<>();
    long decodedBytes = 0;
    for (Cell cell : stored) {
      if (Marks.isReserved(cell)) {
        continue;
      }
      Envelope envelope = parse(cell);
      if (envelope == null) {
        cells.add(cell);
        continue;
      }
      try {
        checkCap(cell, decodedBytes + envelope.valueBytes());
        cells.add(decode(envelope, reserved));
        decodedBytes += envelope.valueBytes();
      } catch (MissingChunkException miss) {
        Cell receipt = reserved.receiptOf(envelope);
        if (receipt == null) {
          throw ReadFailures.recordCorruption(
              table, cell, miss.getMessage() + ", unless the row was read with only some columns");
        }
        Cell appended = ReturnedVersions.appendedIn(table, stored, envelope, receipt);
        if (appended != null) {
          cells.add(appended);
        }
      }
    }
    return cells;
  }

  /** The envelope in a cell, or null if the cell is plain. */
  public @Nullable Envelope parse(Cell cell) throws IOException {
    try {
      return Envelope.parse(cell);
    } catch (IOException e) {
      throw ReadFailures.recordFromCore(table, cell, e);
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
        new StreamedBlocks(blocks, new MissingBlocks(this, backend, query)),
        offset,
        length,
        workers.blocking());
  }

  Cell decode(Envelope envelope, ChunkSource chunks) throws IOException {
    Cell stored = envelope.cell();
    checkCap(stored, envelope.valueBytes());
    KeyValue cell;
    int taken = budget.acquire(envelope.valueBytes());
    try (BlockReader blocks = blocks(envelope, chunks, envelope.valueBytes())) {
      cell = allocate(stored, envelope.valueBytes());
      blocks.read(0, envelope.blockCount(), cell.getValueArray(), cell.getValueOffset());
    } finally {
      budget.release(taken);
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
      throw ReadFailures.recordRefusal(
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

  private BlockReader blocks(Envelope envelope, ChunkSource chunks, long wantedBytes)
      throws RefusedException {
    ObjectReader object = null;
    if (envelope.placement() == Placement.EXTERNAL) {
      if (!objects.canRead()) {
        throw ReadFailures.recordRefusal(
            table,
            envelope.cell(),
            "the value is in an external store; set cellguard.external.root as its writer did");
      }
      object = objects.open(envelope, Math.min(wantedBytes, envelope.storedBytes()));
    }
    return new BlockReader(table, envelope, chunks, object, workers);
  }

  /** A KeyValue, as a stock read returns, with the stored cell's key and room for the value. */
  private KeyValue allocate(Cell key, long valueBytes) throws RefusedException {
    long cellBytes = key.getSerializedSize() - key.getValueLength() + valueBytes;
    if (cellBytes > Math.min(MAX_ARRAY_BYTES, Runtime.getRuntime().maxMemory())) {
      throw ReadFailures.recordRefusal(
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
