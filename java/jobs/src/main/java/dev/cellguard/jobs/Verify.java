package dev.cellguard.jobs;

import dev.cellguard.internal.codec.Marks;
import dev.cellguard.internal.codec.ValueInput;
import dev.cellguard.internal.filter.StoredFilters;
import dev.cellguard.internal.read.ReplacedException;
import dev.cellguard.internal.table.Streams;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Serializable;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.TableNotEnabledException;
import org.apache.hadoop.hbase.TableNotFoundException;
import org.apache.hadoop.hbase.client.Scan;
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
      Streams streams = new Streams(context.operations(rows.tableName()));
      new StoredCells(context, rows)
          .visible(
              StoredFilters.envelopes(),
              cell -> {
                if (Marks.mayBeEnvelope(cell)) {
                  findings.accept(check(streams, rows.tableName(), cell));
                }
              });
    }

    private static Checked check(Streams streams, TableName table, Cell cell) throws IOException {
      try (ValueInput value = streams.open(new Scan(), cell, 0, Long.MAX_VALUE)) {
        return new Checked(value.writeTo(OutputStream.nullOutputStream()), null);
      } catch (ReplacedException e) {
        return new Checked(0, null);
      } catch (TableNotFoundException | TableNotEnabledException | AccessDeniedException e) {
        // These say nothing about the value.
        throw e;
      } catch (DoNotRetryIOException e) {
        return new Checked(0, CellProblem.of(table, cell, e));
      }
    }
  }
}
