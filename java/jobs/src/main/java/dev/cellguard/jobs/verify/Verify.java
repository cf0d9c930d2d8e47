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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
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
  public record Totals(long values, long valueBytes, long badValues) {
    /** No values. */
    public static final Totals NONE = new Totals(0, 0, 0);

    /** Returns the sum of two. */
    public Totals plus(Totals other) {
      return new Totals(
          values + other.values, valueBytes + other.valueBytes, badValues + other.badValues);
    }
  }

  /** One value's length if it is sound, and else its problem. */
  record Checked(String table, long valueBytes, @Nullable CellProblem problem)
      implements Serializable {}

  /** Checks one table. */
  public static Totals run(
      JobContext context, TaskRunner runner, TableName table, Sink<CellProblem> problems)
      throws IOException {
    return Objects.requireNonNull(
        run(context, runner, List.of(table), problems).get(table.getNameAsString()));
  }

  /**
   * Checks tables, and reports each value that cannot be read as soon as it is met. Returns each
   * one's totals, by name and in order.
   */
  public static Map<String, Totals> run(
      JobContext context, TaskRunner runner, List<TableName> tables, Sink<CellProblem> problems)
      throws IOException {
    Map<String, Totals> totals = new LinkedHashMap<>();
    tables.forEach(table -> totals.put(table.getNameAsString(), Totals.NONE));
    runner.run(
        "verify",
        context,
        new Task(),
        context.ranges(tables),
        checked -> {
          CellProblem problem = checked.problem();
          totals.merge(
              checked.table(),
              new Totals(1, checked.valueBytes(), problem == null ? 0 : 1),
              Totals::plus);
          if (problem != null) {
            problems.accept(problem);
          }
        });
    return totals;
  }

  /** Reads a value's blocks. A failure that says nothing about the value is thrown. */
  private static Checked check(CellEditor cells, TableName table, Cell cell) throws IOException {
    String name = table.getNameAsString();
    try {
      return new Checked(name, cells.verify(cell).orElse(0), null);
    } catch (TableNotFoundException | TableNotEnabledException | AccessDeniedException e) {
      throw e;
    } catch (DoNotRetryIOException e) {
      return new Checked(name, 0, CellProblem.of(table, cell, e));
    }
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
  }
}
