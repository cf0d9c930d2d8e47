package dev.cellguard.jobs.rewrite;

import dev.cellguard.internal.codec.Envelope;
import dev.cellguard.internal.codec.Marks;
import dev.cellguard.internal.codec.SizeRules;
import dev.cellguard.internal.filter.StoredFilters;
import dev.cellguard.internal.support.Locations;
import dev.cellguard.internal.table.Rewrite;
import dev.cellguard.internal.table.StoredTable;
import dev.cellguard.internal.table.TableOperations;
import dev.cellguard.internal.write.SizeRefusal;
import dev.cellguard.jobs.CellProblem;
import dev.cellguard.jobs.JobContext;
import dev.cellguard.jobs.RegionTask;
import dev.cellguard.jobs.RowRange;
import dev.cellguard.jobs.ServerLimit;
import dev.cellguard.jobs.Sink;
import dev.cellguard.jobs.StoredCells;
import dev.cellguard.jobs.TaskRunner;
import dev.cellguard.jobs.rewrite.Ledger.Finding;
import dev.cellguard.jobs.rewrite.Totals.Count;
import java.io.IOException;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.jspecify.annotations.Nullable;

/** Turns envelopes back into plain cells, which any client reads, and removes their chunks. */
public final class Unwrap {
  private Unwrap() {}

  /**
   * Unwraps a table. Values that only the cell limit holds back are counted, and not reported.
   *
   * @param leftAlone hears of each version that cannot be unwrapped for another reason
   */
  public static Totals run(
      JobContext context,
      TaskRunner runner,
      TableName table,
      boolean execute,
      Sink<CellProblem> leftAlone)
      throws IOException {
    return Ledger.run("unwrap", context, runner, new Task(execute), table, leftAlone);
  }

  record Task(boolean execute) implements RegionTask<Finding> {
    @Override
    public void run(JobContext context, RowRange rows, Sink<Finding> findings) throws IOException {
      TableDescriptor schema = context.admin().getDescriptor(rows.tableName());
      Ledger ledger = new Ledger(rows, findings);
      Unwrapper unwrapper = new Unwrapper(context, schema, execute, ledger);
      for (ColumnFamilyDescriptor family : schema.getColumnFamilies()) {
        // Raw, for the surplus and deleted versions that a delete or a read of the past brings up.
        context.scan(
            rows.tableName(),
            StoredCells.scan(rows, family, StoredFilters.envelopes()).setRaw(true),
            cell -> {
              if (Marks.mayBeEnvelope(cell)) {
                ledger.settle(family, cell, () -> unwrapper.unwrap(cell));
              }
            });
      }
      if (execute) {
        ledger.add(Count.ROWS_WITH_CHUNKS, new ChunkRemoval(context, rows).run());
      }
      ledger.finish();
    }
  }

  private static final class Unwrapper {
    private final TableOperations table;
    private final StoredTable cells;
    private final boolean execute;
    private final Ledger ledger;

    /** Zero while it is off, or is worth finding out by trying. */
    private long serverLimitBytes;

    Unwrapper(JobContext context, TableDescriptor schema, boolean execute, Ledger ledger)
        throws IOException {
      this.table = context.operations(schema.getTableName());
      this.cells = new StoredTable(table);
      this.execute = execute;
      this.ledger = ledger;
      this.serverLimitBytes = execute ? 0 : ServerLimit.of(context.guard().configuration(), schema);
    }

    boolean unwrap(Cell key) throws IOException {
      Cell stored = cells.readVersion(key);
      Envelope envelope = stored == null ? null : parse(stored);
      if (stored == null || envelope == null) {
        return true;
      }
      // Refuses the same tags with and without execute.
      cells.putLike(stored);
      long cellBytes = Migrate.bytesWithoutValue(stored) + envelope.valueBytes();
      if (cellBytes + stored.getValueLength() > table.encoder().requestPayloadBytes()) {
        throw ledger.refusal(
            key,
            ("no cell can hold its " + envelope.valueBytes() + " bytes, since one request holds ")
                + (table.settings().requestMaxBytes + " (hbase.ipc.max.request.size);")
                + " save it with cellguard get");
      }
      if (serverLimitBytes > 0 && cellBytes > SizeRules.cellBytes(0, 0, serverLimitBytes, 0)) {
        ledger.add(Count.ABOVE_LIMIT, 1);
        ledger.add(Count.NEEDED_LIMIT_BYTES, cellBytes + Integer.BYTES);
        return true;
      }
      if (execute && !write(stored)) {
        return false;
      }
      ledger.wrote(envelope.valueBytes());
      return true;
    }

    private boolean write(Cell stored) throws IOException {
      try {
        return new Rewrite(table, stored).unwrap();
      } catch (IOException e) {
        SizeRefusal refusal = SizeRefusal.in(e);
        if (refusal == null) {
          throw e;
        }
        serverLimitBytes = refusal.limitBytes();
        return false;
      }
    }

    private @Nullable Envelope parse(Cell stored) throws IOException {
      try {
        return Envelope.parse(stored);
      } catch (IOException e) {
        throw Locations.whileReading(table.backend().table(), stored, e);
      }
    }
  }
}
