package dev.cellguard.jobs.audit;

import dev.cellguard.Cellguard;
import dev.cellguard.StoredForm;
import dev.cellguard.errors.CorruptValueException;
import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.maintenance.CellEditor;
import dev.cellguard.internal.maintenance.ObjectId;
import dev.cellguard.internal.maintenance.ObjectRoot;
import dev.cellguard.internal.maintenance.StoredParts;
import dev.cellguard.jobs.JobContext;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.TableName;
import org.jspecify.annotations.Nullable;

/**
 * Counts the values of one family whose chunks or object are missing. It goes by the keys that an
 * audit reads anyway and by whether each object exists, and reads a value only when in doubt.
 */
final class BlockCensus {
  private final CellEditor cells;
  private final Optional<ObjectRoot> root;

  /** The current row's chunked values, by write id. A row has its chunks after its own columns. */
  private final Map<String, Awaited> awaited = new HashMap<>();

  private @Nullable Cell previous;
  private long missing;

  private record Awaited(Cell envelope, int chunksToCome) {}

  BlockCensus(JobContext context, TableName table) throws IOException {
    this.cells = context.maintenance().cells(table);
    this.root = context.maintenance().objectRoot();
  }

  /** Takes the cells of a scan in order, each whole if it may be an envelope. */
  void see(Cell cell, int storedBytes) throws IOException {
    if (!awaited.isEmpty() && !CellUtil.matchingRows(cell, previous)) {
      endRow();
    }
    if (!StoredParts.isReserved(cell)) {
      if (StoredParts.mayBeEnvelope(cell)) {
        seeEnvelope(cell);
      }
    } else if (storedBytes > 0
        && !awaited.isEmpty()
        && !CellUtil.matchingQualifier(cell, previous)) {
      StoredParts.writeIdOfChunk(cell)
          .ifPresent(
              id ->
                  awaited.computeIfPresent(
                      id,
                      (unused, it) ->
                          it.chunksToCome() == 1
                              ? null
                              : new Awaited(it.envelope(), it.chunksToCome() - 1)));
    }
    previous = cell;
  }

  /** Returns the count, once the scan has ended. */
  long finish() throws IOException {
    endRow();
    return missing;
  }

  private void seeEnvelope(Cell cell) throws IOException {
    StoredForm form;
    try {
      form = Cellguard.inspect(cell);
    } catch (CorruptValueException | RefusedException countedAsUnreadable) {
      return;
    }
    Optional<ObjectId> object = StoredParts.objectOf(cell);
    if (form.placement() == StoredForm.Placement.CHUNKS) {
      // A copy, so that it does not keep the whole reply alive.
      awaited.put(form.writeId().orElseThrow(), new Awaited(new KeyValue(cell), form.blockCount()));
    } else if (object.isPresent() && root.isPresent() && !root.get().exists(object.get())) {
      confirm(cell);
    }
  }

  private void endRow() throws IOException {
    for (Awaited value : awaited.values()) {
      confirm(value.envelope());
    }
    awaited.clear();
  }

  /** The value may have been replaced meanwhile, or a fallback root may have its object. */
  private void confirm(Cell envelope) throws IOException {
    try {
      cells.verify(envelope);
    } catch (CorruptValueException e) {
      missing++;
    }
  }
}
