package dev.cellguard.jobs.rewrite;

import dev.cellguard.StoredForm;
import dev.cellguard.errors.CorruptValueException;
import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.maintenance.CellEditor;
import dev.cellguard.internal.maintenance.ClientSettings;
import dev.cellguard.internal.maintenance.RowCleaner;
import dev.cellguard.internal.maintenance.StoredParts;
import dev.cellguard.jobs.CellProblem;
import dev.cellguard.jobs.JobContext;
import dev.cellguard.jobs.RegionStores;
import dev.cellguard.jobs.RegionTask;
import dev.cellguard.jobs.RowRange;
import dev.cellguard.jobs.ServerLimit;
import dev.cellguard.jobs.Sink;
import dev.cellguard.jobs.StoredCells;
import dev.cellguard.jobs.TaskRunner;
import dev.cellguard.jobs.rewrite.RegionRewrites.Finding;
import dev.cellguard.jobs.rewrite.Totals.Count;
import java.io.IOException;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.TableDescriptor;

/**
 * Turns envelopes back into plain cells, which any client reads, and removes every trace of them.
 *
 * <p>It keeps no state. Each step goes by what is there, and so finishes a run that was killed.
 */
public final class Unwrap {
  /** Past this, writers must still be making envelopes, and the run is to be repeated. */
  private static final int MAX_PASSES = 3;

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
    return RegionRewrites.run("unwrap", context, runner, new Task(execute), table, leftAlone);
  }

  record Task(boolean execute) implements RegionTask<Finding> {
    @Override
    public void run(JobContext context, RowRange rows, Sink<Finding> findings) throws IOException {
      TableDescriptor schema = context.admin().getDescriptor(rows.tableName());
      RegionRewrites rewrites = new RegionRewrites(rows, findings);
      Unwrapper unwrapper = new Unwrapper(context, schema, execute, rewrites);
      unwrapAll(context, rows, schema, unwrapper, rewrites);
      if (execute) {
        RowCleaner cleaner = context.maintenance().cleaner(schema);
        RegionStores stores = new RegionStores(context, schema);
        for (int pass = 0; pass < MAX_PASSES; pass++) {
          // Chunks go before the compaction, so that it frees their space too.
          clean(context, rows, cleaner::sweep);
          if (rewrites.heldBackAny()) {
            break;
          }
          // A plain cell wins over the envelope at its timestamp only by being in a later file,
          // and a bulk load forgets the order of files.
          stores.merge(rows, unwrapper.metAny);
          // The compaction has dropped any dead cell that hid a live one from the raw scan.
          long written = unwrapper.written;
          unwrapAll(context, rows, schema, unwrapper, rewrites);
          if (unwrapper.written == written && !rewrites.heldBackAny()) {
            clean(context, rows, cleaner::clear);
            // Cleaning is not logged, and must not be undone by a crash.
            stores.flush(rows);
            break;
          }
        }
        context.scanRowsWithChunks(rows, row -> rewrites.add(Count.ROWS_WITH_CHUNKS, 1));
      }
      rewrites.finish();
    }

    private static void unwrapAll(
        JobContext context,
        RowRange rows,
        TableDescriptor schema,
        Unwrapper unwrapper,
        RegionRewrites rewrites)
        throws IOException {
      for (ColumnFamilyDescriptor family : schema.getColumnFamilies()) {
        // Raw, for the surplus and deleted versions that a delete or a read of the past brings up.
        context.scan(
            rows.tableName(),
            StoredCells.rawScan(rows, family, StoredParts.envelopes()),
            cell -> {
              if (StoredParts.mayBeEnvelope(cell)) {
                rewrites.settle(family, cell, () -> unwrapper.unwrap(cell));
              }
            });
      }
    }

    private static void clean(JobContext context, RowRange rows, Sink<byte[]> cleaning)
        throws IOException {
      context.scanRowsWithChunks(
          rows,
          row -> {
            try {
              cleaning.accept(row);
            } catch (RefusedException | CorruptValueException unreadableEnvelope) {
              // The envelope has been reported, and the row is counted among those with chunks.
            }
          });
    }
  }

  private static final class Unwrapper {
    private final ClientSettings settings;
    private final CellEditor cells;
    private final boolean execute;
    private final RegionRewrites rewrites;

    /** Zero while it is off, or is worth finding out by trying. */
    private long serverLimitBytes;

    /** Whether the region has stored an envelope, perhaps one that no read can reach. */
    private boolean metAny;

    private long written;

    Unwrapper(JobContext context, TableDescriptor schema, boolean execute, RegionRewrites rewrites)
        throws IOException {
      this.settings = context.maintenance().settings();
      this.cells = context.maintenance().cells(schema.getTableName());
      this.execute = execute;
      this.rewrites = rewrites;
      this.serverLimitBytes =
          execute ? 0 : ServerLimit.of(context.stock().getConfiguration(), schema);
    }

    boolean unwrap(Cell key) throws IOException {
      metAny = true;
      Cell stored = cells.readVersion(key);
      if (stored == null) {
        return true;
      }
      StoredForm form = cells.inspect(stored);
      if (form.placement() == StoredForm.Placement.PLAIN) {
        return true;
      }
      // Refuses the same tags with and without execute.
      cells.putLike(stored);
      long cellBytes = Migrate.bytesWithoutValue(stored) + form.valueBytes();
      if (cellBytes + stored.getValueLength() > cells.requestPayloadBytes()) {
        throw rewrites.refusal(
            key,
            ("no cell can hold its " + form.valueBytes() + " bytes, since one request holds ")
                + (settings.requestMaxBytes() + " (hbase.ipc.max.request.size);")
                + " save it with cellguard get");
      }
      // A server counts a cell with the four bytes of its length.
      long neededBytes = cellBytes + Integer.BYTES;
      if (serverLimitBytes > 0 && neededBytes > serverLimitBytes) {
        rewrites.add(Count.ABOVE_LIMIT, 1);
        rewrites.add(Count.NEEDED_LIMIT_BYTES, neededBytes);
        if (!execute) {
          // A plan counts what would be written once the limit is raised.
          rewrites.wrote(form.valueBytes());
        }
        return true;
      }
      if (execute && !write(stored)) {
        return false;
      }
      written++;
      rewrites.wrote(form.valueBytes());
      return true;
    }

    private boolean write(Cell stored) throws IOException {
      try {
        return cells.unwrap(stored);
      } catch (IOException e) {
        serverLimitBytes = CellEditor.limitStatedIn(e).orElseThrow(() -> e);
        return false;
      }
    }
  }
}
