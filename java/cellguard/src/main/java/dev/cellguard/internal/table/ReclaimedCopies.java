package dev.cellguard.internal.table;

import dev.cellguard.internal.codec.Marks;
import dev.cellguard.internal.config.HostProgram;
import dev.cellguard.internal.requests.Actions;
import dev.cellguard.internal.requests.Copies;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Row;
import org.apache.hadoop.hbase.security.AccessDeniedException;

/**
 * Copies in stored form that return to a row where their value has been reclaimed. Reclaiming's
 * markers would mask their chunks, and its receipt would have readers pass them by, so they are
 * decoded and written like any other value. A log must arrive as it is, since its later Appends
 * name the old chunks.
 */
public final class ReclaimedCopies {
  private ReclaimedCopies() {}

  /** Whether {@link #withTrueValues} has to read. */
  public static boolean mayBeAmong(TableOperations table, List<Mutation> mutations) {
    HostProgram program = table.settings().program;
    if (program == HostProgram.REGION_SERVER || program == HostProgram.WAL_PLAYER) {
      return false;
    }
    for (Mutation mutation : mutations) {
      for (List<Cell> cells : mutation.getFamilyCellMap().values()) {
        for (Cell cell : cells) {
          if (Marks.mayBeEnvelope(cell)) {
            return true;
          }
        }
      }
    }
    return false;
  }

  /** The action with each such Put decoded. */
  static Row withTrueValues(TableOperations table, Row action) throws IOException {
    List<Mutation> mutations = new ArrayList<>();
    for (Mutation mutation : Actions.mutationsOf(action)) {
      table.encoder().rules().check(mutation);
      mutations.add(hasReclaimedValue(table, mutation) ? decode(table, mutation) : mutation);
    }
    return Actions.withMutations(action, mutations);
  }

  private static boolean hasReclaimedValue(TableOperations table, Mutation mutation)
      throws IOException {
    try {
      for (Cell cell : Copies.cellsOf(mutation)) {
        if (Appends.isChunked(cell) && new StoredTable(table).isGone(cell)) {
          return true;
        }
      }
    } catch (AccessDeniedException mayOnlyWrite) {
      // To refuse would stop every restore by such a user, also into a new table.
    }
    return false;
  }

  private static Put decode(TableOperations table, Mutation copy) throws IOException {
    Put put = Copies.withOptions(new Put(copy.getRow(), copy.getTimestamp()), copy);
    for (Cell cell : table.reader().decodeRow(Copies.cellsOf(copy))) {
      put.add(cell);
    }
    return put;
  }
}
