package dev.cellguard.internal.client;

import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.backend.SyncBackend;
import dev.cellguard.internal.messages.CellNames;
import dev.cellguard.internal.table.BatchFailures;
import dev.cellguard.internal.table.Guard;
import dev.cellguard.internal.table.TableOperations;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Append;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.CheckAndMutateResult;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Durability;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Increment;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.RegionLocator;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.RetriesExhaustedWithDetailsException;
import org.apache.hadoop.hbase.client.Row;
import org.apache.hadoop.hbase.client.RowMutations;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.client.coprocessor.Batch;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The blocking table. */
public final class GuardedTable extends ConditionalTable {
  private static final Logger LOG = LoggerFactory.getLogger(GuardedTable.class);

  /** The stock client checks no cell's size on a batch or on several mutations of a row. */
  private static final long UNCHECKED = 0;

  private static final Set<String> STOCK_METHODS =
      new HashSet<>(
          Arrays.asList(
              "coprocessorService",
              "batchCoprocessorService",
              "getTableDescriptor",
              "getRequestAttributes",
              "getRpcTimeout",
              "setRpcTimeout",
              "getReadRpcTimeout",
              "setReadRpcTimeout",
              "getWriteRpcTimeout",
              "setWriteRpcTimeout",
              "getOperationTimeout",
              "setOperationTimeout"));

  private final Guard guard;
  private final Table stock;
  private final TableOperations operations;
  private final long clientLimitBytes;

  /** What is closed with the table. */
  private final Closeable owned;

  /** Serves only the calls that touch values. {@link #of} gives a whole table. */
  public GuardedTable(Guard guard, Table stock, Backend backend, Closeable owned) {
    this.guard = guard;
    this.stock = stock;
    this.operations = guard.blocking(backend);
    this.clientLimitBytes = guard.settings().clientCellLimitBytes;
    this.owned = owned;
  }

  /** Guards a stock table that the caller made, with a guard of its own. */
  public static Table owning(Table stock) throws IOException {
    if (stock.getName().isSystemTable()) {
      return stock;
    }
    Guard guard = Guard.standalone(stock, stock.getConfiguration());
    return of(guard, stock, guard);
  }

  /** Guards a stock table, unless it is one of HBase's own. It keeps its stock retries. */
  public static Table of(Guard guard, Table stock, Closeable owned) {
    return stock.getName().isSystemTable()
        ? stock
        : Proxies.splitting(
            Table.class,
            new GuardedTable(guard, stock, new SyncBackend(stock), owned),
            stock,
            STOCK_METHODS);
  }

  @Override
  public TableName getName() {
    return stock.getName();
  }

  @Override
  public Configuration getConfiguration() {
    return guard.configuration();
  }

  @Override
  public TableDescriptor getDescriptor() throws IOException {
    return stock.getDescriptor();
  }

  @Override
  public RegionLocator getRegionLocator() throws IOException {
    return stock.getRegionLocator();
  }

  @Override
  public Result get(Get get) throws IOException {
    return operations.execute(get, UNCHECKED).row();
  }

  @Override
  public Result[] get(List<Get> gets) throws IOException {
    if (gets.size() == 1) {
      return new Result[] {get(gets.get(0))};
    }
    return Arrays.copyOf(executeAll(gets, UNCHECKED), gets.size(), Result[].class);
  }

  @Override
  public boolean[] exists(List<Get> gets) throws IOException {
    List<Get> checks = new ArrayList<>(gets);
    checks.replaceAll(get -> new Get(get).setCheckExistenceOnly(true));
    Result[] results = get(checks);
    boolean[] exists = new boolean[results.length];
    for (int i = 0; i < exists.length; i++) {
      exists[i] = results[i].getExists();
    }
    return exists;
  }

  @Override
  public ResultScanner getScanner(Scan scan) throws IOException {
    return operations.scan(scan);
  }

  @Override
  public ResultScanner getScanner(byte[] family) throws IOException {
    return getScanner(new Scan().addFamily(family));
  }

  @Override
  public ResultScanner getScanner(byte[] family, byte[] qualifier) throws IOException {
    return getScanner(new Scan().addColumn(family, qualifier));
  }

  @Override
  public void put(Put put) throws IOException {
    operations.execute(put, clientLimitBytes);
  }

  /** Like the stock client, checks the whole list before it sends any of it. */
  @Override
  public void put(List<Put> puts) throws IOException {
    for (Put put : puts) {
      operations.checkLikeStock(put, clientLimitBytes);
      operations.encoder().rules().check(put);
    }
    executeAll(puts, clientLimitBytes);
  }

  @Override
  public void delete(Delete delete) throws IOException {
    operations.execute(delete, UNCHECKED);
  }

  /** Leaves in the list only the deletes that failed, as {@link Table#delete(List)} promises. */
  @Override
  public void delete(List<Delete> deletes) throws IOException {
    Object[] outcomes = new Object[deletes.size()];
    try {
      batch(deletes, outcomes);
    } finally {
      for (int i = outcomes.length - 1; i >= 0; i--) {
        if (outcomes[i] instanceof Result) {
          deletes.remove(i);
        }
      }
    }
  }

  @Override
  public Result append(Append append) throws IOException {
    return operations.execute(append, UNCHECKED).row();
  }

  @Override
  public Result increment(Increment increment) throws IOException {
    return operations.execute(increment, UNCHECKED).row();
  }

  @Override
  public long incrementColumnValue(byte[] row, byte[] family, byte[] qualifier, long amount)
      throws IOException {
    return incrementColumnValue(row, family, qualifier, amount, Durability.SYNC_WAL);
  }

  @Override
  public long incrementColumnValue(
      byte[] row, byte[] family, byte[] qualifier, long amount, Durability durability)
      throws IOException {
    if (row == null || family == null) {
      throw new IOException("incrementColumnValue needs a row and a family");
    }
    Increment increment = new Increment(row).addColumn(family, qualifier, amount);
    return Bytes.toLong(increment(increment.setDurability(durability)).getValue(family, qualifier));
  }

  @Override
  public Result mutateRow(RowMutations mutations) throws IOException {
    return operations.execute(mutations, UNCHECKED).row();
  }

  @Override
  public CheckAndMutateResult checkAndMutate(CheckAndMutate conditional) throws IOException {
    long limitBytes = conditional.getAction() instanceof Put ? clientLimitBytes : UNCHECKED;
    return operations.execute(conditional, limitBytes).verdict();
  }

  @Override
  public List<CheckAndMutateResult> checkAndMutate(List<CheckAndMutate> conditionals)
      throws IOException {
    if (conditionals.size() == 1) {
      return Arrays.asList(checkAndMutate(conditionals.get(0)));
    }
    List<CheckAndMutateResult> results = new ArrayList<>();
    for (Object outcome : executeAll(conditionals, UNCHECKED)) {
      results.add((CheckAndMutateResult) outcome);
    }
    return results;
  }

  @Override
  public void batch(List<? extends Row> actions, Object @Nullable [] results) throws IOException {
    if (results != null && results.length != actions.size()) {
      throw new IllegalArgumentException(
          "The results array must be as long as the list of actions");
    }
    Object[] outcomes = results == null ? new Object[actions.size()] : results;
    BatchFailures.collect(operations.submitAll(actions, UNCHECKED), outcomes);
  }

  @Override
  public <R> void batchCallback(
      List<? extends Row> actions, Object @Nullable [] results, Batch.Callback<R> callback)
      throws IOException {
    Object[] outcomes = results == null ? new Object[actions.size()] : results;
    try {
      batch(actions, outcomes);
    } catch (RetriesExhaustedWithDetailsException e) {
      report(actions, outcomes, callback);
      throw e;
    }
    report(actions, outcomes, callback);
  }

  @Override
  public void close() throws IOException {
    try (Table closing = stock) {
      owned.close();
    }
  }

  @Override
  public String toString() {
    return "Guarded " + stock;
  }

  private Object[] executeAll(List<? extends Row> actions, long limitBytes) throws IOException {
    Object[] outcomes = new Object[actions.size()];
    BatchFailures.collect(operations.submitAll(actions, limitBytes), outcomes);
    return outcomes;
  }

  /** As in the stock client, a callback hears of successes only, and cannot fail the batch. */
  @SuppressWarnings("unchecked") // The stock client casts in the same way.
  private <R> void report(
      List<? extends Row> actions, Object[] outcomes, Batch.@Nullable Callback<R> callback) {
    for (int i = 0; callback != null && i < outcomes.length; i++) {
      byte[] row = actions.get(i).getRow();
      try {
        if (!(outcomes[i] instanceof Throwable)) {
          callback.update(operations.backend().regionOf(row).getRegionName(), row, (R) outcomes[i]);
        }
      } catch (IOException | RuntimeException e) {
        LOG.error("The batch callback failed for {}", CellNames.of(getName(), row), e);
      }
    }
  }
}
