package dev.cellguard.internal.requests;

import java.io.IOException;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.hbase.client.Append;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.Consistency;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Increment;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Row;
import org.apache.hadoop.hbase.client.RowMutations;

/** Treats a mutation, a {@code RowMutations} and a {@code CheckAndMutate} alike. */
public final class Actions {
  private Actions() {}

  /** The mutations that an action carries, in order. A Get has none. */
  public static List<Mutation> mutationsOf(Row action) {
    if (action instanceof Mutation) {
      return Collections.singletonList((Mutation) action);
    }
    if (action instanceof CheckAndMutate) {
      return mutationsOf(((CheckAndMutate) action).getAction());
    }
    return action instanceof RowMutations
        ? ((RowMutations) action).getMutations()
        : Collections.emptyList();
  }

  /** The same kind of action, carrying other mutations of the same row. */
  public static Row withMutations(Row action, List<Mutation> mutations) {
    if (action instanceof CheckAndMutate) {
      CheckAndMutate conditional = (CheckAndMutate) action;
      return conditional(
          Copies.conditionOf(conditional), withMutations(conditional.getAction(), mutations));
    }
    try {
      return action instanceof RowMutations ? RowMutations.of(mutations) : mutations.get(0);
    } catch (IOException e) {
      throw new IllegalArgumentException("The mutations are not all of one row", e);
    }
  }

  /** Completes a condition with any action that can be conditional. */
  public static CheckAndMutate conditional(CheckAndMutate.Builder condition, Row action) {
    if (action instanceof Put) {
      return condition.build((Put) action);
    } else if (action instanceof Delete) {
      return condition.build((Delete) action);
    } else if (action instanceof Append) {
      return condition.build((Append) action);
    } else if (action instanceof Increment) {
      return condition.build((Increment) action);
    }
    return condition.build((RowMutations) action);
  }

  /** Whether the mutation is marked as replication, Import and CopyTable mark theirs. */
  public static boolean hasClusterIds(Mutation mutation) {
    return !mutation.getAttributesMap().isEmpty() && !mutation.getClusterIds().isEmpty();
  }

  /** Whether a replica may answer the action while the primary region is away. */
  public static boolean mayReadReplica(Row action) {
    return action instanceof Get && ((Get) action).getConsistency() == Consistency.TIMELINE;
  }
}
