package dev.cellguard.internal.read;

import static dev.cellguard.internal.read.CarefulRead.envelopeIn;

import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.backend.Request;
import dev.cellguard.internal.codec.Envelope;
import dev.cellguard.internal.codec.Label;
import dev.cellguard.internal.codec.WriteId;
import dev.cellguard.internal.concurrent.Futures;
import dev.cellguard.internal.filter.StoredFilters;
import dev.cellguard.internal.messages.ReadFailures;
import dev.cellguard.internal.requests.Copies;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Durability;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Query;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.io.TimeRange;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * The rules for versions that HBase has brought back after their blocks were reclaimed.
 *
 * <p>Such a version counts as one that a compaction has dropped, but the server still counts it.
 * Only a delete marker ends that, and the marker also masks a later put at its timestamp. So one is
 * written only if the server chose the timestamp, or if a value or a write is at stake. Otherwise
 * the row is noted, and this connection checks the server's verdicts on it.
 */
public final class ReturnedVersions {
  private final TableReader reader;
  private final Backend backend;
  private final Query query;
  private final SideReads reads;
  private int uncovered;

  /** {@code query} lends its options and its time ranges to further reads. */
  public ReturnedVersions(TableReader reader, Backend backend, Query query) {
    this.reader = reader;
    this.backend = backend;
    this.query = query;
    this.reads = new SideReads(backend, query);
  }

  /** Those among the newest versions that a Get selects, from a light read. Notes their row. */
  public List<Cell> in(Get get) throws IOException {
    List<Cell> found = new ArrayList<>();
    for (Cell cell :
        reads.cells(
            new Get(get)
                .setFilter(StoredFilters.keysAndEnvelopes(StoredFilters.hidingChunks(null))))) {
      if (envelopeIn(cell) != null && reader.isGone(backend, query, cell)) {
        found.add(cell);
        reader.noteReclaimedVersionIn(get.getRow());
      }
    }
    return found;
  }

  /**
   * What a returned version holds once a server has appended to it: the tail, after the value that
   * readers saw.
   */
  public Cell appendedTo(Envelope envelope) throws IOException {
    Cell cell = envelope.cell();
    Cell receipt = reads.receiptOf(envelope);
    // Not just below this version: the tail has the bytes of every Append since the receipt's.
    long before =
        Math.min(
            cell.getTimestamp(), receipt == null ? Long.MAX_VALUE : receipt.getTimestamp() + 1);
    Get get = reads.columnOf(cell).setTimeRange(Math.min(earliest(cell), before), before);
    byte[] start = RowResolver.answer(reader, backend, reader.plan(get), backend.get(get)).value();
    byte[] tail = tailOf(envelope);
    byte[] value = start == null ? tail : Bytes.add(start, tail);
    return new KeyValue(Copies.withValue(cell, cell.getTimestamp(), value));
  }

  /** Whether a server has appended to the version since its blocks were reclaimed. */
  public boolean wasAppendedTo(Envelope envelope) throws IOException {
    return envelope.tailBytes() > 0 && isLaterThan(envelope, reads.receiptOf(envelope));
  }

  /**
   * The same two steps for a whole stored row, with no server to ask what readers saw.
   *
   * @return null if nothing was appended since the receipt was written
   */
  static @Nullable Cell appendedIn(TableName table, List<Cell> row, Envelope envelope, Cell receipt)
      throws RefusedException {
    if (envelope.tailBytes() == 0 || !isLaterThan(envelope, receipt)) {
      return null;
    }
    Cell cell = envelope.cell();
    for (Cell other : row) {
      if (CellUtil.matchingColumn(other, cell) && other.getTimestamp() < receipt.getTimestamp()) {
        throw ReadFailures.recordRefusal(
            table, cell, "it was appended to a reclaimed version; read it through a connection");
      }
    }
    return new KeyValue(Copies.withValue(cell, cell.getTimestamp(), tailOf(envelope)));
  }

  private static boolean isLaterThan(Envelope envelope, @Nullable Cell receipt) {
    Label label = receipt == null ? null : Label.parse(receipt);
    return label != null && envelope.cell().getTimestamp() >= label.reclaimedMs;
  }

  private static byte[] tailOf(Envelope envelope) {
    return Bytes.tail(CellUtil.cloneValue(envelope.cell()), envelope.tailBytes());
  }

  /**
   * Has HBase forget a version, if this user may write. The marker is not logged, because a peer
   * may have the version whole.
   */
  public boolean delete(Cell version) throws IOException {
    byte[] row = CellUtil.cloneRow(version);
    byte[] family = CellUtil.cloneFamily(version);
    byte[] qualifier = CellUtil.cloneQualifier(version);
    Delete marker =
        new Delete(row)
            .addColumn(family, qualifier, version.getTimestamp())
            .setDurability(Durability.SKIP_WAL);
    CheckAndMutate ifUnchanged =
        CheckAndMutate.newBuilder(row)
            .ifEquals(family, qualifier, CellUtil.cloneValue(version))
            .timeRange(TimeRange.at(version.getTimestamp()))
            .build(marker);
    try {
      return Futures.await(backend.send(Request.of(ifUnchanged))).verdict().isSuccess();
    } catch (DoNotRetryIOException notAllowed) {
      return false;
    }
  }

  /**
   * The versions of one column that would be left had HBase dropped the reclaimed ones.
   *
   * @param receipts that of each write whose blocks are known to be gone
   */
  List<Cell> survivors(List<Cell> versions, Map<WriteId, Cell> receipts) throws IOException {
    List<Cell> left = new ArrayList<>();
    Passed passed = new Passed();
    for (Cell cell : versions) {
      Envelope envelope = envelopeIn(cell);
      Cell receipt = envelope == null ? null : receipts.get(envelope.id());
      if (envelope == null || receipt == null) {
        passed.reach(cell);
        left.add(cell);
      } else if (wasAppendedTo(envelope)) {
        reader.noteReclaimedVersionIn(CellUtil.cloneRow(cell));
        passed.reach(cell);
        left.add(appendedTo(envelope));
      } else if (!reads.isRaw() && !reads.isCurrent(envelope)) {
        // A read of the past has met a surplus version, and the older ones are surplus too.
        passed.coverDead = true;
        break;
      } else if (!reads.isRaw()) {
        passed.add(envelope, receipt);
      }
    }
    if (!passed.versions.isEmpty()) {
      Cell pushedOut = settle(passed, versions.get(versions.size() - 1));
      // Beside other versions, only the server knows whether MIN_VERSIONS would keep it.
      if (pushedOut != null && left.isEmpty()) {
        left.add(pushedOut);
      }
    }
    return left;
  }

  /** How often {@link #survivors} has made the server show a version that it did not before. */
  int uncovered() {
    return uncovered;
  }

  /**
   * Returned versions take some of the places that their family has. This deletes them if it
   * should, and returns any version that they have pushed out from under the last that was read.
   */
  private @Nullable Cell settle(Passed passed, Cell last) throws IOException {
    Cell older = below(last);
    while (older != null && older.getTimestamp() >= earliest(last)) {
      Envelope envelope = envelopeIn(older);
      Cell receipt = envelope == null ? null : reads.receiptOf(envelope);
      if (envelope == null || receipt == null) {
        passed.reach(older);
        break;
      }
      passed.add(envelope, receipt);
      older = below(older);
    }
    // What lies before the read's time range may be live or dead.
    boolean isUnknown = older != null && older.getTimestamp() < earliest(last);
    boolean mayUncover = !passed.coverDead && !isUnknown;
    boolean shouldGo = mayUncover && !passed.isMoved && (older != null || passed.stampedByServer);
    // From the oldest up, so that none of them comes back on the way.
    for (int i = passed.versions.size() - 1; shouldGo && i >= 0; i--) {
      shouldGo = delete(passed.versions.get(i));
    }
    if (!shouldGo) {
      reader.noteReclaimedVersionIn(CellUtil.cloneRow(last));
    } else if (older != null) {
      uncovered++;
    }
    return mayUncover ? older : null;
  }

  private @Nullable Cell below(Cell cell) throws IOException {
    List<Cell> older = reads.cells(reads.columnOf(cell).setTimeRange(0, cell.getTimestamp()));
    return older.isEmpty() ? null : older.get(0);
  }

  private long earliest(Cell cell) {
    TimeRange all =
        query instanceof Get ? ((Get) query).getTimeRange() : ((Scan) query).getTimeRange();
    return query.getColumnFamilyTimeRange().getOrDefault(CellUtil.cloneFamily(cell), all).getMin();
  }

  /** The reclaimed versions of one column that a walk from the newest down has passed. */
  private static final class Passed {
    final List<Cell> versions = new ArrayList<>();
    boolean stampedByServer = true;

    /** An Append moves an envelope, and may be about to put the whole value in its place. */
    boolean isMoved;

    /** Whether what lies below them would have been dropped along with them. */
    boolean coverDead;

    private @Nullable Cell receiptJustAbove;

    void add(Envelope envelope, Cell receipt) {
      Label label = Label.parse(receipt);
      versions.add(envelope.cell());
      stampedByServer &= label != null && label.stampedByServer;
      isMoved |=
          envelope.tailBytes() > 0 || envelope.cell().getTimestamp() != receipt.getTimestamp();
      receiptJustAbove = receipt;
    }

    /** Takes a version that has no receipt. */
    void reach(Cell version) {
      if (receiptJustAbove != null) {
        Label label = Label.parse(receiptJustAbove);
        coverDead |= label == null || label.outlived(version);
      }
      receiptJustAbove = null;
    }
  }
}
