package dev.cellguard.internal.reclaim;

import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.backend.Request;
import dev.cellguard.internal.codec.Envelope;
import dev.cellguard.internal.codec.WriteId;
import dev.cellguard.internal.config.Settings;
import dev.cellguard.internal.filter.StoredFilters;
import dev.cellguard.internal.monitor.Monitor;
import dev.cellguard.internal.support.Futures;
import dev.cellguard.metrics.Metric;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.KeepDeletedCells;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.jspecify.annotations.Nullable;

/** Removes the dead chunks of rows in one table. HBase decides what is dead, and this follows. */
public final class RowSweeper {
  private static final long MIN_HOLD_MS = TimeUnit.HOURS.toMillis(1);

  private final Backend backend;
  private final long holdMs;
  private final Precondition seesEveryCell;
  private @Nullable TableDescriptor schema;

  /** A check that is only worth making once there is something to remove. */
  public interface Precondition {
    /** Throws, with the reason, if nothing may be removed. */
    void check() throws IOException;
  }

  /** Creates a sweeper for one short batch of rows, since it reads the table's schema only once. */
  public RowSweeper(Backend backend, Settings settings, Precondition seesEveryCell) {
    this.backend = backend;
    this.holdMs = Math.max(MIN_HOLD_MS, 2 * settings.operationTimeoutMs);
    this.seesEveryCell = seesEveryCell;
  }

  /**
   * Removes a row's dead chunks, and returns their bytes.
   *
   * @param erasures the caller's own recent deletes in the row
   */
  public long sweep(byte[] row, List<Erasure> erasures) throws IOException {
    Garbage garbage = find(row, erasures);
    remove(row, garbage.doomed, garbage.blanked);
    if (garbage.bytes() > 0) {
      Monitor.of(backend.table()).record(Metric.RECLAIMED_BYTES, garbage.bytes());
    }
    return garbage.bytes();
  }

  /** What {@link #sweep} would return now. It changes nothing. */
  public long deadBytes(byte[] row) throws IOException {
    return find(row, Collections.emptyList()).bytes();
  }

  private Garbage find(byte[] row, List<Erasure> erasures) throws IOException {
    Garbage garbage = new Garbage();
    RowInventory inventory = new RowInventory(backend, row, true);
    if (inventory.dead(erasures, true, holdMs).isEmpty()) {
      return garbage;
    }
    if (schema == null) {
      seesEveryCell.check();
      schema = backend.descriptor();
    }
    if (Arrays.stream(schema.getColumnFamilies()).anyMatch(ColumnFamilyDescriptor::isMobEnabled)) {
      inventory = new RowInventory(backend, row, false);
    }
    for (ColumnFamilyDescriptor family : schema.getColumnFamilies()) {
      // Such a family still shows a deleted value to a read of the past, and keeps tombstoned
      // bytes.
      boolean keepsDeleted = family.getKeepDeletedCells() != KeepDeletedCells.FALSE;
      Map<WriteId, List<Cell>> dead = inventory.dead(erasures, !keepsDeleted, holdMs);
      dead.values().removeIf(chunks -> !CellUtil.matchingFamily(chunks.get(0), family.getName()));
      if (keepsDeleted) {
        dead.values()
            .removeIf(chunks -> chunks.stream().allMatch(it -> RowInventory.bytes(it) == 0));
      }
      spareVisible(row, family, dead);
      dead.values().forEach((keepsDeleted ? garbage.blanked : garbage.doomed)::addAll);
    }
    return garbage;
  }

  /** Under MIN_VERSIONS a raw read can omit an envelope that an ordinary one returns. */
  private void spareVisible(
      byte[] row, ColumnFamilyDescriptor family, Map<WriteId, List<Cell>> dead) throws IOException {
    if (dead.isEmpty()) {
      return;
    }
    Get everything =
        new Get(row)
            .addFamily(family.getName())
            .readAllVersions()
            .setCacheBlocks(false)
            .setFilter(
                family.isMobEnabled()
                    ? StoredFilters.hidingChunks(null)
                    : StoredFilters.outOfLine());
    List<Request> reads = new ArrayList<>(Collections.singleton(Request.of(everything)));
    if (family.getMinVersions() > 0) {
      dead.values().stream()
          .flatMap(List::stream)
          .map(Cell::getTimestamp)
          .distinct()
          .forEach(timestamp -> reads.add(Request.of(new Get(everything).setTimestamp(timestamp))));
    }
    for (CompletableFuture<Object> reply : backend.sendAll(reads)) {
      Result visible = (Result) Futures.await(reply);
      for (Cell cell : visible.isEmpty() ? new Cell[0] : visible.rawCells()) {
        Envelope envelope = Envelope.parse(cell);
        if (envelope != null) {
          dead.remove(envelope.id());
        }
      }
    }
  }

  /** Touches exactly the versions that were listed, and so never a later write's. */
  private void remove(byte[] row, List<Cell> doomed, List<Cell> blanked) throws IOException {
    Delete delete = new Delete(row);
    for (Cell chunk : doomed) {
      delete.addColumn(
          CellUtil.cloneFamily(chunk), CellUtil.cloneQualifier(chunk), chunk.getTimestamp());
    }
    Put put = new Put(row);
    for (Cell chunk : blanked) {
      put.addColumn(
          CellUtil.cloneFamily(chunk),
          CellUtil.cloneQualifier(chunk),
          chunk.getTimestamp(),
          HConstants.EMPTY_BYTE_ARRAY);
    }
    for (Mutation mutation : Arrays.<Mutation>asList(delete, put)) {
      if (!mutation.isEmpty()) {
        Futures.await(backend.send(Request.of(mutation)));
      }
    }
  }

  private static final class Garbage {
    final List<Cell> doomed = new ArrayList<>();
    final List<Cell> blanked = new ArrayList<>();

    long bytes() {
      return Stream.concat(doomed.stream(), blanked.stream()).mapToLong(RowInventory::bytes).sum();
    }
  }
}
