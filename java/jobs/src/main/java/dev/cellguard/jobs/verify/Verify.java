package dev.cellguard.jobs.verify;

import dev.cellguard.internal.maintenance.CellEditor;
import dev.cellguard.internal.maintenance.StoredParts;
import dev.cellguard.jobs.CellProblem;
import dev.cellguard.jobs.JobContext;
import dev.cellguard.jobs.RegionTask;
import dev.cellguard.jobs.RowRange;
import dev.cellguard.jobs.Sink;
import dev.cellguard.jobs.StoredCells;
import dev.cellguard.jobs.TaskRunner;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.TableNotEnabledException;
import org.apache.hadoop.hbase.TableNotFoundException;
import org.apache.hadoop.hbase.security.AccessDeniedException;
import org.jspecify.annotations.Nullable;

/** Reads every version of every value that has an envelope, and checks all its blocks. */
public final class Verify {
  private Verify() {}

  /** What a run checked. The bytes are those of the sound values. */
  public record Totals(long values, long valueBytes, long badValues) {}

  /** One value's length if it is sound, and else its problem. */
  record Checked(long valueBytes, @Nullable CellProblem problem) implements Serializable {}

  /** Checks a table, and reports each value that cannot be read as soon as it is met. */
  public static Totals run(
      JobContext context, TaskRunner runner, TableName table, Sink<CellProblem> problems)
      throws IOException {
    LongAdder values = new LongAdder();
    LongAdder bytes = new LongAdder();
    LongAdder bad = new LongAdder();
    runner.run(
        "verify",
        context,
        new Task(),
        context.ranges(List.of(table)),
        checked -> {
          values.increment();
          bytes.add(checked.valueBytes());
          CellProblem problem = checked.problem();
          if (problem != null) {
            bad.increment();
            problems.accept(problem);
          }
        });
    return new Totals(values.sum(), bytes.sum(), bad.sum());
  }

  record Task() implements RegionTask<Checked> {
    @Override
    public void run(JobContext context, RowRange rows, Sink<Checked> findings) throws IOException {
      CellEditor cells = context.maintenance().cells(rows.tableName());
      new StoredCells(context, rows)
          .visible(
              StoredParts.envelopes(),
              cell -> {
                if (StoredParts.mayBeEnvelope(cell)) {
                  findings.accept(check(cells, rows.tableName(), cell));
                }
              });
    }

    private static Checked check(CellEditor cells, TableName table, Cell cell) throws IOException {
      try {
        return new Checked(cells.verify(cell).orElse(0), null);
      } catch (TableNotFoundException | TableNotEnabledException | AccessDeniedException e) {
        // These say nothing about the value.
        throw e;
      } catch (DoNotRetryIOException e) {
        return new Checked(0, CellProblem.of(table, cell, e));
      }
    }
  }
}
