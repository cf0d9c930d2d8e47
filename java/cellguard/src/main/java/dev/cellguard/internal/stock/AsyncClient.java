package dev.cellguard.internal.stock;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.cellguard.internal.backend.AsyncBackend;
import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.backend.Nonces;
import dev.cellguard.internal.compat.ClientInternals;
import dev.cellguard.internal.retry.RetryBudget;
import java.io.IOException;
import java.lang.reflect.Field;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HRegionLocation;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.AdvancedScanResultConsumer;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.AsyncTableBuilder;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.NonceGenerator;
import org.apache.hadoop.hbase.client.Result;

/** The asynchronous stock client, where each table can have retries of its own. */
public final class AsyncClient extends StockClient {
  private final AsyncConnection stock;
  private final boolean keepsNonces;

  /** Serves a stock connection, which stays its owner's to close. */
  public AsyncClient(AsyncConnection stock, Configuration conf) throws IOException {
    super(conf);
    this.stock = stock;
    this.keepsNonces = installNonces(stock);
  }

  /** Without them, as on a connection that is not HBase's own, a lost increment is unknown. */
  private static boolean installNonces(AsyncConnection stock) {
    Field field = ClientInternals.findField(stock.getClass(), "nonceGenerator");
    if (field == null) {
      return false;
    }
    NonceGenerator generator = (NonceGenerator) requireNonNull(ClientInternals.read(field, stock));
    Nonces nonces = generator instanceof Nonces ? (Nonces) generator : new Nonces(() -> generator);
    ClientInternals.write(field, stock, nonces);
    return nonces.areEnabled();
  }

  @Override
  public AsyncConnection connection() {
    return stock;
  }

  @Override
  public AsyncTransport transport(TableName table) {
    return transport(() -> stock.getTableBuilder(table), budget());
  }

  /** A table with options of its own. {@code builders} gives fresh builders that have them. */
  public AsyncTransport transport(
      Supplier<AsyncTableBuilder<AdvancedScanResultConsumer>> builders, RetryBudget budget) {
    return new AsyncTransport(this, builders, budget);
  }

  boolean keepsNonces() {
    return keepsNonces;
  }

  @Override
  public CompletableFuture<HRegionLocation> locate(TableName table, byte[] row) {
    return stock.getRegionLocator(table).getRegionLocation(row);
  }

  @Override
  public CompletableFuture<Result> probe(TableName table, Get probe) {
    return stock
        .getTableBuilder(table)
        .setMaxAttempts(1)
        .setStartLogErrorsCnt(Integer.MAX_VALUE)
        .setReadRpcTimeout(PROBE_TIMEOUT_MS, MILLISECONDS)
        .build()
        .get(probe);
  }

  @Override
  public CompletableFuture<Boolean> isDisabled(TableName table) {
    return stock.getAdmin().isTableDisabled(table);
  }

  @Override
  public Backend backend(TableName table) {
    return new AsyncBackend(stock.getTable(table));
  }
}
