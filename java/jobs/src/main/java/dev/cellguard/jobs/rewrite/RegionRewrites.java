package dev.cellguard.jobs.rewrite;

import dev.cellguard.errors.CorruptValueException;
import dev.cellguard.errors.OutcomeUnknownException;
import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.maintenance.BlocksMissingException;
import dev.cellguard.internal.maintenance.StoredParts;
import dev.cellguard.jobs.CellProblem;
import dev.cellguard.jobs.JobContext;
import dev.cellguard.jobs.RegionTask;
import dev.cellguard.jobs.RowRange;
import dev.cellguard.jobs.Sink;
import dev.cellguard.jobs.TaskRunner;
import dev.cellguard.jobs.rewrite.Totals.Count;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.jspecify.annotations.Nullable;

/** Carries one region's rewrites through, counts them, and reports what is left alone. */
final class RegionRewrites {
  private static final int MAX_ATTEMPTS = 10;

  /** One thing left alone, or a region's totals. */
  record Finding(Totals totals, @Nullable CellProblem problem) implements Serializable {}

  /** Reads what is there now, and rewrites it if need be. */
  interface Attempt {
    /** Returns false if it changed meanwhile. */
    boolean settle() throws IOException;
  }

  private final TableName table;
  private final Sink<Finding> findings;
  private final Totals totals = new Totals();

  RegionRewrites(RowRange rows, Sink<Finding> findings) {
    this.table = rows.tableName();
    this.findings = findings;
  }

  static Totals run(
      String title,
      JobContext context,
      TaskRunner runner,
      RegionTask<Finding> task,
      TableName table,
      Sink<CellProblem> leftAlone)
      throws IOException {
    List<RowRange> ranges = context.ranges(List.of(table));
    context.requireSightOf(List.of(table));
    Totals all = new Totals();
    runner.run(
        title,
        context,
        task,
        ranges,
        finding -> {
          all.addAll(finding.totals());
          CellProblem problem = finding.problem();
          if (problem != null) {
            leftAlone.accept(problem);
          }
        });
    return all;
  }

  /** Tries until nobody else gets in between. What cannot be done is reported under the key. */
  void settle(ColumnFamilyDescriptor family, Cell key, Attempt attempt) throws IOException {
    IOException obstacle = refusal(key, "it keeps changing; run the command again");
    try {
      if (family.isNewVersionBehavior()) {
        throw refusal(
            key, "under NEW_VERSION_BEHAVIOR a rewrite would change which versions are kept");
      }
      for (int tries = 0; tries < MAX_ATTEMPTS; tries++) {
        try {
          if (attempt.settle()) {
            return;
          }
        } catch (BlocksMissingException e) {
          // Chunks go once their value has been replaced, which the next read would show.
          obstacle = e.asDamage();
        } catch (OutcomeUnknownException e) {
          obstacle = refusal(key, "no write to it was answered; run the command again");
        }
      }
    } catch (RefusedException | CorruptValueException e) {
      obstacle = e;
    }
    totals.add(Count.LEFT_ALONE, 1);
    findings.accept(new Finding(new Totals(), CellProblem.of(table, key, obstacle)));
  }

  RefusedException refusal(Cell key, String why) {
    return new RefusedException(
        "Left alone: "
            + StoredParts.describe(table, key)
            + ", timestamp "
            + key.getTimestamp()
            + ": "
            + why);
  }

  void wrote(long valueBytes) {
    totals.add(Count.VALUES, 1);
    totals.add(Count.VALUE_BYTES, valueBytes);
  }

  void add(Count count, long amount) {
    totals.add(count, amount);
  }

  /** Whether any value of the region stays as it was, though it should not. */
  boolean heldBackAny() {
    return totals.get(Count.LEFT_ALONE) + totals.get(Count.ABOVE_LIMIT) > 0;
  }

  void finish() throws IOException {
    findings.accept(new Finding(totals, null));
  }
}
