package dev.cellguard.internal.client;

import dev.cellguard.internal.concurrent.Futures;
import java.util.concurrent.CompletableFuture;
import org.apache.hadoop.hbase.CompareOperator;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Row;
import org.apache.hadoop.hbase.client.RowMutations;
import org.apache.hadoop.hbase.io.TimeRange;

/** The asynchronous table's older spelling of a conditional write, in terms of the current one. */
@SuppressWarnings("deprecation") // Existing programs use it.
final class AsyncConditionBuilder
    implements AsyncTable.CheckAndMutateBuilder, AsyncTable.CheckAndMutateWithFilterBuilder {
  private final GuardedAsyncTable<?> table;
  private final ConditionDraft draft;

  AsyncConditionBuilder(GuardedAsyncTable<?> table, ConditionDraft draft) {
    this.table = table;
    this.draft = draft;
  }

  @Override
  public AsyncConditionBuilder qualifier(byte[] qualifier) {
    draft.qualifier(qualifier);
    return this;
  }

  @Override
  public AsyncConditionBuilder timeRange(TimeRange timeRange) {
    draft.timeRange(timeRange);
    return this;
  }

  @Override
  public AsyncConditionBuilder ifNotExists() {
    draft.ifNotExists();
    return this;
  }

  @Override
  public AsyncConditionBuilder ifMatches(CompareOperator compareOp, byte[] value) {
    draft.ifMatches(compareOp, value);
    return this;
  }

  @Override
  public CompletableFuture<Boolean> thenPut(Put put) {
    return run(put);
  }

  @Override
  public CompletableFuture<Boolean> thenDelete(Delete delete) {
    return run(delete);
  }

  @Override
  public CompletableFuture<Boolean> thenMutate(RowMutations mutations) {
    return run(mutations);
  }

  private CompletableFuture<Boolean> run(Row action) {
    try {
      return table.submit(draft.then(action), reply -> reply.verdict().isSuccess());
    } catch (DoNotRetryIOException e) {
      return Futures.failed(e);
    }
  }
}
