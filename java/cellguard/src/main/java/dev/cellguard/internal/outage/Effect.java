package dev.cellguard.internal.outage;

import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.client.Append;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Increment;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Row;
import org.apache.hadoop.hbase.client.RowMutations;

/** What a second application of a request would do. The order is the native core's. */
public enum Effect {
  /** Nothing. */
  READ,
  /** What the first did. */
  REPEATABLE,
  /** Something else, or give another answer. */
  ONCE;

  /** Returns the effect of an action. */
  public static Effect of(Row action) {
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
   * Tells whether only stock retries, which keep the nonce, can learn the result of an action after
   * a lost reply. That does not go for a {@link CheckAndMutate}, whose check would run again.
   */
  public static boolean hasNonce(Row action) {
    return action instanceof Increment
        || action instanceof Append
        || (action instanceof RowMutations
            && ((RowMutations) action).getMutations().stream().anyMatch(Effect::hasNonce));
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
