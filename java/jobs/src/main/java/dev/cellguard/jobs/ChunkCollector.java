package dev.cellguard.jobs;

import dev.cellguard.errors.CorruptValueException;
import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.codec.Envelope;
import dev.cellguard.internal.codec.Marks;
import dev.cellguard.internal.codec.Placement;
import dev.cellguard.internal.codec.WriteId;
import dev.cellguard.internal.filter.StoredFilters;
import dev.cellguard.internal.read.MissingChunkException;
import dev.cellguard.internal.reclaim.RowSweeper;
import dev.cellguard.internal.support.Locations;
import dev.cellguard.internal.table.Rewrite;
import dev.cellguard.internal.table.TableOperations;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;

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
    Set<TableName> chosen = new LinkedHashSet<>(tables);
    for (TableName table : tables.isEmpty() ? context.admin().listTableNames() : new TableName[0]) {
      if (SnapshotClone.isOne(table)) {
        continue;
      }
      if (context.admin().isTableEnabled(table)) {
        chosen.add(table);
      } else {
        skips.increment();
        skipped.accept("table " + table + " is not enabled");
      }
    }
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
      TableOperations table = context.operations(name);
      boolean byValue =
          Arrays.stream(context.admin().getDescriptor(name).getColumnFamilies())
              .noneMatch(ColumnFamilyDescriptor::isMobEnabled);
      context.scanRowsWithChunks(
          rows,
          row -> {
            RowOutcome outcome = collect(context, table, row, byValue);
            if (!outcome.equals(RowOutcome.CLEAN)) {
              findings.accept(outcome);
            }
          });
    }

    private RowOutcome collect(
        JobContext context, TableOperations table, byte[] row, boolean byValue) throws IOException {
      TableName name = table.backend().table();
      List<String> skipped = new ArrayList<>();
      long appended = 0;
      long deadBytes = 0;
      try {
        for (Cell envelope : newerThanChunks(context, name, row, byValue)) {
          try {
            if (execute) {
              Rewrite.inPlace(table, envelope);
            }
            appended++;
          } catch (RefusedException | CorruptValueException | MissingChunkException e) {
            skipped.add(Locations.of(name, envelope) + " is not rewritten: " + e.getMessage());
          }
        }
        // The job has checked that it sees every cell.
        RowSweeper sweeper = new RowSweeper(table.backend(), table.settings(), () -> {});
        deadBytes = execute ? sweeper.sweep(row, List.of()) : sweeper.deadBytes(row);
      } catch (RefusedException | CorruptValueException e) {
        skipped.add(Locations.of(name, row) + " keeps its chunks: " + e.getMessage());
      }
      return new RowOutcome(deadBytes, appended, skipped);
    }

    /** An Append gives the cell a new timestamp, so a TTL would take its chunks before it. */
    private static List<Cell> newerThanChunks(
        JobContext context, TableName table, byte[] row, boolean byValue) throws IOException {
      List<Envelope> envelopes = new ArrayList<>();
      Map<WriteId, Long> chunkTimes = new HashMap<>();
      context.scan(
          table,
          RowRange.ofRow(table, row).scan().setFilter(StoredFilters.inventory(byValue)),
          cell -> {
            WriteId id = Marks.isReserved(cell) ? WriteId.ofChunk(cell) : null;
            Envelope envelope = Envelope.parse(cell);
            if (id != null) {
              chunkTimes.merge(id, cell.getTimestamp(), Math::max);
            } else if (envelope != null && envelope.placement() == Placement.CHUNKS) {
              envelopes.add(envelope);
            }
          });
      return envelopes.stream()
          .filter(e -> chunkTimes.getOrDefault(e.id(), Long.MAX_VALUE) < e.cell().getTimestamp())
          .map(Envelope::cell)
          .toList();
    }
  }
}
