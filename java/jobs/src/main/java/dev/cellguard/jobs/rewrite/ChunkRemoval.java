package dev.cellguard.jobs.rewrite;

import dev.cellguard.errors.CorruptValueException;
import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.codec.Marks;
import dev.cellguard.internal.reclaim.RowSweeper;
import dev.cellguard.internal.table.TableOperations;
import dev.cellguard.jobs.JobContext;
import dev.cellguard.jobs.RowRange;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.filter.ColumnRangeFilter;
import org.apache.hadoop.hbase.filter.FilterList;
import org.apache.hadoop.hbase.filter.KeyOnlyFilter;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * Removes the chunks that unwrapping has freed, which a client without Cellguard sees as columns.
 * It goes by the chunks that are there, and so also finishes the work of a run that was killed.
 */
final class ChunkRemoval {
  private final JobContext context;
  private final RowRange rows;
  private final TableName name;
  private final TableOperations table;
  private long rowsWithChunks;

  ChunkRemoval(JobContext context, RowRange rows) throws IOException {
    this.context = context;
    this.rows = rows;
    this.name = rows.tableName();
    this.table = context.operations(name);
  }

  /** Returns how many rows still have chunks. */
  long run() throws IOException {
    // The job has checked that it sees every cell.
    RowSweeper sweeper = new RowSweeper(table.backend(), table.settings(), () -> {});
    context.scanRowsWithChunks(
        rows,
        row -> {
          if (!clear(sweeper, row)) {
            rowsWithChunks++;
          }
        });
    return rowsWithChunks;
  }

  private boolean clear(RowSweeper sweeper, byte[] row) throws IOException {
    try {
      sweeper.sweep(row, List.of());
    } catch (RefusedException | CorruptValueException unreadableEnvelope) {
      return false;
    }
    List<Cell> lengths = new ArrayList<>();
    FilterList chunkLengths =
        new FilterList(
            new ColumnRangeFilter(Marks.firstReservedQualifier(), true, null, false),
            new KeyOnlyFilter(true));
    context.scan(name, RowRange.ofRow(name, row).scan().setFilter(chunkLengths), lengths::add);
    // Under KEEP_DELETED_CELLS a sweep only empties chunks. No chunk in use is empty.
    Delete emptied = new Delete(row);
    for (Cell chunk : lengths) {
      if (Bytes.toInt(chunk.getValueArray(), chunk.getValueOffset()) > 0) {
        return false;
      }
      emptied.addColumn(
          CellUtil.cloneFamily(chunk), CellUtil.cloneQualifier(chunk), chunk.getTimestamp());
    }
    if (!emptied.isEmpty()) {
      try (Table stock = context.stock().getTable(name)) {
        stock.delete(emptied);
      }
    }
    return true;
  }
}
