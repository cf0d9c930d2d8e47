package dev.cellguard.jobs.gc;

import dev.cellguard.errors.CorruptValueException;
import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.maintenance.BlocksMissingException;
import dev.cellguard.internal.maintenance.CellEditor;
import dev.cellguard.internal.maintenance.RowCleaner;
import dev.cellguard.internal.maintenance.StoredParts;
import dev.cellguard.jobs.JobContext;
import dev.cellguard.jobs.RegionTask;
import dev.cellguard.jobs.RowRange;
import dev.cellguard.jobs.Sink;
import dev.cellguard.jobs.TaskRunner;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.RegionLocator;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.util.Bytes;

/** The half of {@code gc} that works inside rows. */
public final class ChunkCollector {
  private ChunkCollector() {}

  /**
   * What was done, or would be.
   *
   * @param appendedValues chunked values that are newer than their chunks, and so written again
   */
  public record Totals(long deadChunkBytes, long appendedValues, long skipped) {}

  record RowOutcome(long deadChunkBytes, long appendedValues, List<String> skipped)
      implements Serializable {
    static final RowOutcome CLEAN = new RowOutcome(0, 0, List.of());
  }

  /**
   * Removes dead chunks, and renews those of values that a client without Cellguard appended to.
   *
   * @param tables none means all that are enabled
   * @param skipped hears of each table, row or cell that is left as it is
   */
  public static Totals run(
      JobContext context,
      TaskRunner runner,
      List<TableName> tables,
      boolean execute,
      Sink<String> skipped)
      throws IOException {
    LongAdder deadBytes = new LongAdder();
    LongAdder appended = new LongAdder();
    LongAdder skips = new LongAdder();
    List<TableName> chosen =
        context.namedOrAll(
            tables,
            why -> {
              skips.increment();
              skipped.accept(why);
            });
    context.requireSightOf(chosen);
    runner.run(
        "chunks",
        context,
        new Task(execute),
        context.ranges(chosen),
        row -> {
          deadBytes.add(row.deadChunkBytes());
          appended.add(row.appendedValues());
          skips.add(row.skipped().size());
          for (String why : row.skipped()) {
            skipped.accept(why);
          }
        });
    return new Totals(deadBytes.sum(), appended.sum(), skips.sum());
  }

  record Task(boolean execute) implements RegionTask<RowOutcome> {
    @Override
    public void run(JobContext context, RowRange rows, Sink<RowOutcome> findings)
        throws IOException {
      TableName name = rows.tableName();
      CellEditor cells = context.maintenance().cells(name);
      TableDescriptor schema = context.admin().getDescriptor(name);
      RowCleaner cleaner = context.maintenance().cleaner(schema);
      cleaner.noteMajorCompaction(lastMajorCompactionMs(context, rows));
      context.scanRowsWithChunks(
          rows,
          row -> {
            RowOutcome outcome =
                execute && schema.isReadOnly()
                    ? leave(name, row, new Task(false).collect(name, cells, cleaner, row))
                    : collect(name, cells, cleaner, row);
            if (!outcome.equals(RowOutcome.CLEAN)) {
              findings.accept(outcome);
            }
          });
    }

    /** A write would fail, and end the run for every other table too. */
    private static RowOutcome leave(TableName name, byte[] row, RowOutcome planned) {
      if (planned.equals(RowOutcome.CLEAN)) {
        return planned;
      }
      String why = StoredParts.describe(name, row) + " keeps its chunks: the table is read-only";
      return new RowOutcome(0, 0, List.of(why));
    }

    /** Zero if there has been none, or if the range has grown past one region. */
    private static long lastMajorCompactionMs(JobContext context, RowRange rows)
        throws IOException {
      Scan range = rows.scan();
      try (RegionLocator locator = context.stock().getRegionLocator(rows.tableName())) {
        RegionInfo region = locator.getRegionLocation(range.getStartRow()).getRegion();
        return Bytes.equals(region.getEndKey(), range.getStopRow())
            ? context.admin().getLastMajorCompactionTimestampForRegion(region.getRegionName())
            : 0;
      }
    }

    private RowOutcome collect(TableName name, CellEditor cells, RowCleaner cleaner, byte[] row)
        throws IOException {
      List<String> skipped = new ArrayList<>();
      long appended = 0;
      long deadBytes = 0;
      try {
        for (Cell envelope : cleaner.newerThanTheirChunks(row)) {
          try {
            if (execute) {
              cells.renew(envelope);
            }
            appended++;
          } catch (RefusedException | CorruptValueException | BlocksMissingException e) {
            skipped.add(
                StoredParts.describe(name, envelope) + " is not rewritten: " + e.getMessage());
          }
        }
        deadBytes = execute ? cleaner.sweep(row) : cleaner.deadBytes(row);
      } catch (RefusedException | CorruptValueException e) {
        skipped.add(StoredParts.describe(name, row) + " keeps its chunks: " + e.getMessage());
      }
      return new RowOutcome(deadBytes, appended, skipped);
    }
  }
}
