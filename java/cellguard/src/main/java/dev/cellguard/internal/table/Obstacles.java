package dev.cellguard.internal.table;

import static java.util.Objects.requireNonNull;

import dev.cellguard.errors.OutcomeUnknownException;
import dev.cellguard.internal.read.ReturnedVersions;
import dev.cellguard.internal.requests.Actions;
import dev.cellguard.internal.requests.Copies;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Increment;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.RetriesExhaustedException;
import org.apache.hadoop.hbase.client.RetriesExhaustedWithDetailsException;
import org.apache.hadoop.hbase.client.Row;
import org.apache.hadoop.hbase.security.AccessDeniedException;

/**
 * Keeps {@link ReturnedVersions} from changing what a write does. A server would fail an Increment
 * on one, take it for the newest version to delete, and let it hide a Put with an older timestamp.
 */
final class Obstacles {
  /** A column keeps no more receipts. */
  private static final int MAX_VERSIONS = 1000;

  private static final Pattern WIDE_AS_AN_ENVELOPE =
      Pattern.compile("Field is not a long, it's \\d{3,} bytes");

  private Obstacles() {}

  /** Whether an action should have its way cleared, by what this connection has read. */
  static boolean mayBeBefore(TableOperations table, Row action) {
    return table.reader().mayShowReclaimed(action.getRow()) && !exposedCells(action).isEmpty();
  }

  /** Whether a server has refused an Increment for the length of the cell, and applied nothing. */
  static boolean mayHaveCaused(Throwable failure) {
    Throwable cause =
        failure instanceof RetriesExhaustedWithDetailsException
                && ((RetriesExhaustedWithDetailsException) failure).getCauses() != null
            ? ((RetriesExhaustedWithDetailsException) failure).getCause(0)
            : failure instanceof RetriesExhaustedException ? failure.getCause() : failure;
    return cause instanceof DoNotRetryIOException
        && !(cause instanceof OutcomeUnknownException)
        && WIDE_AS_AN_ENVELOPE.matcher(String.valueOf(cause.getMessage())).find();
  }

  /** Deletes the returned versions that are in an action's way, and says whether there were any. */
  static boolean clear(TableOperations table, Row action) throws IOException {
    int deleted = 0;
    for (Cell cell : exposedCells(action)) {
      Get get =
          new Get(action.getRow())
              .addColumn(CellUtil.cloneFamily(cell), CellUtil.cloneQualifier(cell));
      ReturnedVersions returned = new ReturnedVersions(table.reader(), table.backend(), get);
      while (deleted < MAX_VERSIONS && deleteNewest(table, returned, get, cell, action)) {
        deleted++;
      }
    }
    return deleted > 0;
  }

  /** Has a sweep uncover what an applied action may have put beneath a returned version. */
  static void sweepAfter(TableOperations table, Row action) {
    if (table.reader().mayShowReclaimed(action.getRow())) {
      for (Mutation mutation : Actions.mutationsOf(action)) {
        Copies.cellsOf(mutation)
            .forEach(cell -> table.guard().reclaimer().add(table.backend().table(), cell));
      }
    }
  }

  private static boolean deleteNewest(
      TableOperations table, ReturnedVersions returned, Get column, Cell cell, Row action)
      throws IOException {
    List<Cell> found;
    try {
      found = returned.in(column);
    } catch (AccessDeniedException mayOnlyWrite) {
      return false;
    }
    for (Cell version : found) {
      boolean isAbove =
          cell.getTimestamp() != HConstants.LATEST_TIMESTAMP
              && cell.getTimestamp() >= version.getTimestamp();
      if (!isAbove
          && !replaces(action, version)
          && !returned.wasAppendedTo(requireNonNull(table.reader().parse(version)))) {
        return returned.delete(version);
      }
    }
    return false;
  }

  /** A marker would mask the action's own cell. */
  private static boolean replaces(Row action, Cell version) {
    return Actions.mutationsOf(action).stream()
        .filter(Put.class::isInstance)
        .flatMap(put -> Copies.cellsOf(put).stream())
        .anyMatch(
            cell ->
                CellUtil.matchingColumn(cell, version)
                    && cell.getTimestamp() == version.getTimestamp());
  }

  /**
   * The cells whose effect depends on their column's newest version. A Put with its own timestamp
   * is one only under a condition, which would otherwise hold for a second writer too.
   */
  private static List<Cell> exposedCells(Row action) {
    List<Cell> exposed = new ArrayList<>();
    for (Mutation mutation : Actions.mutationsOf(action)) {
      for (Cell cell : Copies.cellsOf(mutation)) {
        boolean isStamped = cell.getTimestamp() != HConstants.LATEST_TIMESTAMP;
        if (mutation instanceof Put
            ? isStamped && action instanceof CheckAndMutate
            : mutation instanceof Increment || (cell.getType() == Cell.Type.Delete && !isStamped)) {
          exposed.add(cell);
        }
      }
    }
    return exposed;
  }
}
