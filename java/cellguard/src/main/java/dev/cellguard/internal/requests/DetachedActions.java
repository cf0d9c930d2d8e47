package dev.cellguard.internal.requests;

import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.client.Append;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Increment;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Row;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * Copies of actions for work that goes on after the call has returned, when a program may use its
 * object again. Cells are shared, as they are with a request that the stock client has queued.
 */
public final class DetachedActions {
  private DetachedActions() {}

  /** A copy of any action. */
  public static Row of(Row action) {
    if (action instanceof Get) {
      return new Get((Get) action);
    }
    if (action instanceof Mutation) {
      return of((Mutation) action);
    }
    List<Mutation> mutations = new ArrayList<>(Actions.mutationsOf(action));
    mutations.replaceAll(DetachedActions::of);
    return mutations.isEmpty() ? action : Actions.withMutations(action, mutations);
  }

  /** A copy of a mutation. */
  public static Mutation of(Mutation mutation) {
    if (mutation instanceof Put) {
      // The copy constructor goes through a stream, which a mutator's small puts would feel.
      NavigableMap<byte[], List<Cell>> families = new TreeMap<>(Bytes.BYTES_COMPARATOR);
      mutation
          .getFamilyCellMap()
          .forEach((name, cells) -> families.put(name, new ArrayList<>(cells)));
      return Copies.withOptions(
          new Put(mutation.getRow(), mutation.getTimestamp(), families), mutation);
    }
    Mutation copy =
        mutation instanceof Delete
            ? new Delete((Delete) mutation)
            : mutation instanceof Increment
                ? new Increment((Increment) mutation)
                : new Append((Append) mutation);
    return Copies.withOptions(copy, mutation);
  }
}
