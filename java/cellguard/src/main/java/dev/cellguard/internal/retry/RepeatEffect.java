package dev.cellguard.internal.retry;

import dev.cellguard.internal.backend.Nonces;
import dev.cellguard.internal.requests.Actions;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Row;
import org.apache.hadoop.hbase.client.RowMutations;

/** What a second application of a request would do. */
public enum RepeatEffect {
  /** Nothing. */
  READ,
  /** What the first did. */
  REPEATABLE,
  /** Something else, or give another answer. */
  ONCE;

  /** Returns the effect of an action. */
  public static RepeatEffect of(Row action) {
    if (action instanceof Put) {
      return REPEATABLE;
    }
    if (action instanceof Get) {
      return READ;
    }
    if (action instanceof Delete) {
      return deletesLatestVersion((Delete) action) ? ONCE : REPEATABLE;
    }
    if (action instanceof RowMutations) {
      List<Mutation> parts = ((RowMutations) action).getMutations();
      return parts.stream().allMatch(part -> of(part) == REPEATABLE) ? REPEATABLE : ONCE;
    }
    return ONCE;
  }

  /**
   * Tells whether an action may be sent again after a lost reply. A nonce makes that safe for an
   * increment or append, but not for a {@link CheckAndMutate}, whose check would run again.
   */
  static boolean mayRepeat(Row action, boolean keepsNonce) {
    return !(action instanceof CheckAndMutate)
        && Actions.mutationsOf(action).stream()
            .allMatch(part -> of(part) == REPEATABLE || (keepsNonce && Nonces.isNeededBy(part)));
  }

  private static boolean deletesLatestVersion(Delete delete) {
    for (List<Cell> cells : delete.getFamilyCellMap().values()) {
      for (Cell cell : cells) {
        if (cell.getType() == Cell.Type.Delete && cell.getTimestamp() == Long.MAX_VALUE) {
          return true;
        }
      }
    }
    return false;
  }
}
