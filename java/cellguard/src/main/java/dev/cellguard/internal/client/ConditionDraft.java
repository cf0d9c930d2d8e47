package dev.cellguard.internal.client;

import static java.util.Objects.requireNonNull;

import dev.cellguard.internal.requests.Actions;
import org.apache.hadoop.hbase.CompareOperator;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.Row;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.io.TimeRange;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/** Collects a condition for the older builder interfaces, with the checks that stock ones make. */
final class ConditionDraft {
  private final byte[] row;
  private final CheckAndMutate.Builder builder;
  private byte @Nullable [] family;
  private byte @Nullable [] qualifier;
  private @Nullable CompareOperator operator;
  private byte @Nullable [] operand;

  private ConditionDraft(byte[] row) {
    this.row = requireNonNull(row, "row is null");
    this.builder = CheckAndMutate.newBuilder(row);
  }

  static ConditionDraft onColumn(byte[] row, byte[] family) {
    ConditionDraft draft = new ConditionDraft(row);
    draft.family = requireNonNull(family, "family is null");
    return draft;
  }

  static ConditionDraft onFilter(byte[] row, Filter filter) {
    ConditionDraft draft = new ConditionDraft(row);
    draft.builder.ifMatches(filter);
    return draft;
  }

  void qualifier(byte[] name) {
    qualifier = requireNonNull(name, "qualifier is null; use an empty array, or do not set one");
  }

  void timeRange(TimeRange times) {
    builder.timeRange(times);
  }

  void ifNotExists() {
    operator = CompareOperator.EQUAL;
    operand = null;
  }

  void ifMatches(CompareOperator comparison, byte[] value) {
    operator = requireNonNull(comparison, "compareOp is null");
    operand = requireNonNull(value, "value is null");
  }

  /** Sets the whole test at once, as the oldest methods do. They allow nulls. */
  ConditionDraft testing(byte[] name, CompareOperator comparison, byte[] value) {
    qualifier = name;
    operator = comparison;
    operand = value;
    return this;
  }

  CheckAndMutate then(Row action) throws DoNotRetryIOException {
    if (family != null) {
      requireNonNull(operator, "condition is null; call ifNotExists, ifEquals or ifMatches first");
      builder.ifMatches(family, qualifier, operator, operand);
    }
    if (!Bytes.equals(row, action.getRow())) {
      throw new DoNotRetryIOException("Action's getRow must match the row of the condition");
    }
    return Actions.conditional(builder, action);
  }
}
