package org.apache.hadoop.hbase.client;

import dev.cellguard.internal.stock.Guarded;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import org.apache.hadoop.hbase.CompareOperator;
import org.apache.hadoop.hbase.client.coprocessor.Batch;
import org.apache.hadoop.hbase.filter.CompareFilter;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.ipc.RpcControllerFactory;
import org.jspecify.annotations.NullMarked;

/**
 * Part of Cellguard, and not for use by programs. It makes a guarded table an {@code HTable}, which
 * Flink's connector and others cast it to. Every call that can touch a value goes to the guarded
 * table, and the rest are inherited.
 *
 * <p>The constructors name package-private types, so the class must stand in this package, and is
 * made by reflection: from another class loader, a cast to those types would be refused.
 */
@NullMarked
@SuppressWarnings("deprecation") // Existing programs call the older methods.
public final class CellguardTable extends CellguardTableBase implements Guarded {
  private final Parts parts;
  private final Table guarded;

  /** What a table stands for. */
  public interface Parts {
    /** The connection that the table came from. */
    Connection connection();

    /** The stock table whose options the guarded one follows. */
    Table stock();

    /** Serves the calls that touch values, and closes the stock table with itself. */
    Table guarded();

    /** The same with another RPC timeout. It needs no closing. */
    Table guarded(int rpcTimeoutMs);
  }

  CellguardTable(
      Parts parts,
      ConnectionImplementation connection,
      TableBuilderBase builder,
      RpcRetryingCallerFactory callers,
      RpcControllerFactory controllers,
      ExecutorService pool) {
    super(connection, builder, callers, controllers, pool);
    this.parts = parts;
    this.guarded = parts.guarded();
  }

  CellguardTable(
      Parts parts,
      ConnectionImplementation connection,
      TableBuilderBase builder,
      RpcRetryingCallerFactory callers,
      RpcControllerFactory controllers,
      ExecutorService pool,
      Map<String, byte[]> attributes) {
    super(connection, builder, callers, controllers, pool, attributes);
    this.parts = parts;
    this.guarded = parts.guarded();
  }

  @Override
  protected Connection getConnection() {
    return parts.connection();
  }

  @Override
  public Result get(Get get) throws IOException {
    return guarded.get(get);
  }

  @Override
  public Result[] get(List<Get> gets) throws IOException {
    return guarded.get(gets);
  }

  @Override
  public boolean exists(Get get) throws IOException {
    return guarded.exists(get);
  }

  @Override
  public boolean[] exists(List<Get> gets) throws IOException {
    return guarded.exists(gets);
  }

  @Override
  public ResultScanner getScanner(Scan scan) throws IOException {
    return guarded.getScanner(scan);
  }

  @Override
  public ResultScanner getScanner(byte[] family) throws IOException {
    return guarded.getScanner(family);
  }

  @Override
  public ResultScanner getScanner(byte[] family, byte[] qualifier) throws IOException {
    return guarded.getScanner(family, qualifier);
  }

  @Override
  public void put(Put put) throws IOException {
    guarded.put(put);
  }

  @Override
  public void put(List<Put> puts) throws IOException {
    guarded.put(puts);
  }

  @Override
  public void delete(Delete delete) throws IOException {
    guarded.delete(delete);
  }

  @Override
  public void delete(List<Delete> deletes) throws IOException {
    guarded.delete(deletes);
  }

  @Override
  public Result append(Append append) throws IOException {
    return guarded.append(append);
  }

  @Override
  public Result increment(Increment increment) throws IOException {
    return guarded.increment(increment);
  }

  @Override
  public long incrementColumnValue(byte[] row, byte[] family, byte[] qualifier, long amount)
      throws IOException {
    return guarded.incrementColumnValue(row, family, qualifier, amount);
  }

  @Override
  public long incrementColumnValue(
      byte[] row, byte[] family, byte[] qualifier, long amount, Durability durability)
      throws IOException {
    return guarded.incrementColumnValue(row, family, qualifier, amount, durability);
  }

  @Override
  public Result mutateRow(RowMutations mutations) throws IOException {
    return guarded.mutateRow(mutations);
  }

  @Override
  public CheckAndMutateResult checkAndMutate(CheckAndMutate conditional) throws IOException {
    return guarded.checkAndMutate(conditional);
  }

  @Override
  public List<CheckAndMutateResult> checkAndMutate(List<CheckAndMutate> conditionals)
      throws IOException {
    return guarded.checkAndMutate(conditionals);
  }

  @Override
  public CheckAndMutateBuilder checkAndMutate(byte[] row, byte[] family) {
    return guarded.checkAndMutate(row, family);
  }

  @Override
  public CheckAndMutateWithFilterBuilder checkAndMutate(byte[] row, Filter filter) {
    return guarded.checkAndMutate(row, filter);
  }

  @Override
  public boolean checkAndPut(byte[] row, byte[] family, byte[] qualifier, byte[] value, Put put)
      throws IOException {
    return guarded.checkAndPut(row, family, qualifier, value, put);
  }

  @Override
  public boolean checkAndPut(
      byte[] row, byte[] family, byte[] qualifier, CompareOperator op, byte[] value, Put put)
      throws IOException {
    return guarded.checkAndPut(row, family, qualifier, op, value, put);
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
    return guarded.checkAndPut(row, family, qualifier, op, value, put);
  }

  @Override
  public boolean checkAndDelete(
      byte[] row, byte[] family, byte[] qualifier, byte[] value, Delete delete) throws IOException {
    return guarded.checkAndDelete(row, family, qualifier, value, delete);
  }

  @Override
  public boolean checkAndDelete(
      byte[] row, byte[] family, byte[] qualifier, CompareOperator op, byte[] value, Delete delete)
      throws IOException {
    return guarded.checkAndDelete(row, family, qualifier, op, value, delete);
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
    return guarded.checkAndDelete(row, family, qualifier, op, value, delete);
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
    return guarded.checkAndMutate(row, family, qualifier, op, value, mutations);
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
    return guarded.checkAndMutate(row, family, qualifier, op, value, mutations);
  }

  @Override
  public void batch(List<? extends Row> actions, Object[] results)
      throws IOException, InterruptedException {
    guarded.batch(actions, results);
  }

  @Override
  public <R> void batchCallback(
      List<? extends Row> actions, Object[] results, Batch.Callback<R> callback)
      throws IOException, InterruptedException {
    guarded.batchCallback(actions, results, callback);
  }

  @Override
  public void setReadRpcTimeout(int timeoutMs) {
    super.setReadRpcTimeout(timeoutMs);
    parts.stock().setReadRpcTimeout(timeoutMs);
  }

  @Override
  public void setWriteRpcTimeout(int timeoutMs) {
    super.setWriteRpcTimeout(timeoutMs);
    parts.stock().setWriteRpcTimeout(timeoutMs);
  }

  @Override
  public void setOperationTimeout(int timeoutMs) {
    super.setOperationTimeout(timeoutMs);
    parts.stock().setOperationTimeout(timeoutMs);
  }

  @Override
  public void batch(List<? extends Row> actions, Object[] results, int rpcTimeoutMs)
      throws IOException, InterruptedException {
    parts.guarded(rpcTimeoutMs).batch(actions, results);
  }

  @Override
  public void close() throws IOException {
    guarded.close();
  }

  @Override
  public String toString() {
    return guarded.toString();
  }
}
