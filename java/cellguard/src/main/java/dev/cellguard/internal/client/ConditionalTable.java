package dev.cellguard.internal.client;

import java.io.IOException;
import org.apache.hadoop.hbase.CompareOperator;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Row;
import org.apache.hadoop.hbase.client.RowMutations;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.filter.CompareFilter;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.io.TimeRange;

/** Every older spelling of a conditional write, in terms of the current one. */
@SuppressWarnings("deprecation") // Existing programs call these.
abstract class ConditionalTable implements Table {
  @Override
  public boolean checkAndPut(
      byte[] row, byte[] family, byte[] qualifier, CompareOperator op, byte[] value, Put put)
      throws IOException {
    return run(ConditionDraft.onColumn(row, family).testing(qualifier, op, value), put);
  }

  @Override
  public boolean checkAndPut(
      byte[] row,
      byte[] family,
      byte[] qualifier,
      CompareFilter.CompareOp op,
      byte[] value,
      Put put)
      throws IOException {
    return checkAndPut(row, family, qualifier, CompareOperator.valueOf(op.name()), value, put);
  }

  @Override
  public boolean checkAndDelete(
      byte[] row, byte[] family, byte[] qualifier, CompareOperator op, byte[] value, Delete delete)
      throws IOException {
    return run(ConditionDraft.onColumn(row, family).testing(qualifier, op, value), delete);
  }

  @Override
  public boolean checkAndDelete(
      byte[] row,
      byte[] family,
      byte[] qualifier,
      CompareFilter.CompareOp op,
      byte[] value,
      Delete delete)
      throws IOException {
    return checkAndDelete(
        row, family, qualifier, CompareOperator.valueOf(op.name()), value, delete);
  }

  @Override
  public boolean checkAndMutate(
      byte[] row,
      byte[] family,
      byte[] qualifier,
      CompareOperator op,
      byte[] value,
      RowMutations mutations)
      throws IOException {
    return run(ConditionDraft.onColumn(row, family).testing(qualifier, op, value), mutations);
  }

  @Override
  public boolean checkAndMutate(
      byte[] row,
      byte[] family,
      byte[] qualifier,
      CompareFilter.CompareOp op,
      byte[] value,
      RowMutations mutations)
      throws IOException {
    return checkAndMutate(
        row, family, qualifier, CompareOperator.valueOf(op.name()), value, mutations);
  }

  @Override
  public CheckAndMutateBuilder checkAndMutate(byte[] row, byte[] family) {
    return new Builder(ConditionDraft.onColumn(row, family));
  }

  @Override
  public CheckAndMutateWithFilterBuilder checkAndMutate(byte[] row, Filter filter) {
    return new Builder(ConditionDraft.onFilter(row, filter));
  }

  private boolean run(ConditionDraft condition, Row action) throws IOException {
    return checkAndMutate(condition.then(action)).isSuccess();
  }

  private final class Builder implements CheckAndMutateBuilder, CheckAndMutateWithFilterBuilder {
    private final ConditionDraft draft;

    Builder(ConditionDraft draft) {
      this.draft = draft;
    }

    @Override
    public Builder qualifier(byte[] qualifier) {
      draft.qualifier(qualifier);
      return this;
    }

    @Override
    public Builder timeRange(TimeRange timeRange) {
      draft.timeRange(timeRange);
      return this;
    }

    @Override
    public Builder ifNotExists() {
      draft.ifNotExists();
      return this;
    }

    @Override
    public Builder ifMatches(CompareOperator compareOp, byte[] value) {
      draft.ifMatches(compareOp, value);
      return this;
    }

    @Override
    public boolean thenPut(Put put) throws IOException {
      return run(draft, put);
    }

    @Override
    public boolean thenDelete(Delete delete) throws IOException {
      return run(draft, delete);
    }

    @Override
    public boolean thenMutate(RowMutations mutations) throws IOException {
      return run(draft, mutations);
    }
  }
}
