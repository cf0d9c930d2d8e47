package dev.cellguard.jobs.purge;

import dev.cellguard.errors.CorruptValueException;
import dev.cellguard.internal.maintenance.CellEditor;
import dev.cellguard.internal.maintenance.ObjectId;
import dev.cellguard.internal.maintenance.StoredParts;
import dev.cellguard.jobs.JobContext;
import dev.cellguard.jobs.RegionTask;
import dev.cellguard.jobs.RowRange;
import dev.cellguard.jobs.Sink;
import dev.cellguard.jobs.StoredCells;
import java.io.IOException;
import java.io.Serializable;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * Finds the versions that name any of some objects, and that a read can still return. A client
 * without Cellguard copies an envelope to any table, row or column, and the copies share the
 * object.
 */
record SharedObjectTask(Set<ObjectId> objects) implements RegionTask<SharedObjectTask.Copy> {
  /** One such version, whose row is spelt as in the HBase shell. */
  record Copy(ObjectId object, String table, String row) implements Serializable {}

  @Override
  public void run(JobContext context, RowRange rows, Sink<Copy> findings) throws IOException {
    CellEditor cells = context.maintenance().cells(rows.tableName());
    new StoredCells(context, rows)
        .kept(
            kept -> {
              // A deleted copy, such as that of a row which was purged before, holds nothing back.
              Cell readable = wanted(kept).isPresent() ? cells.readVersion(kept) : null;
              Optional<ObjectId> object = readable == null ? Optional.empty() : wanted(readable);
              if (object.isPresent()) {
                findings.accept(
                    new Copy(
                        object.get(), rows.table(), Bytes.toStringBinary(CellUtil.cloneRow(kept))));
              }
            });
  }

  private Optional<ObjectId> wanted(Cell cell) throws IOException {
    try {
      return StoredParts.objectOf(cell).filter(objects::contains);
    } catch (CorruptValueException nobodyCanReadIt) {
      return Optional.empty();
    }
  }
}
