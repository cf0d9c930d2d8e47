package dev.cellguard.internal.hbase2;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.backend.SyncBackend;
import dev.cellguard.internal.compat.ClientInternals;
import dev.cellguard.internal.compat.ClientVersion;
import dev.cellguard.internal.compat.Configurations;
import dev.cellguard.internal.retry.Transport;
import dev.cellguard.internal.stock.StockClient;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.HRegionLocation;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.ClusterConnection;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableBuilder;
import org.jspecify.annotations.Nullable;

/** The blocking stock client of HBase 2. */
public final class BlockingClient extends StockClient {
  private static final Class<?> IMPLEMENTATION = ClientInternals.type("ConnectionImplementation");

  private final Connection stock;

  /** Null, like the other view, for a connection that is not HBase's own and keeps its retries. */
  private final @Nullable ConnectionView once;

  private final @Nullable ConnectionView scans;

  /** Serves a stock connection, which stays its owner's to close. */
  BlockingClient(Connection stock, Configuration conf) throws IOException {
    super(conf);
    this.stock = stock;
    if (isHBases(stock)) {
      Configuration noRetries = Configurations.copy(conf);
      noRetries.setInt(HConstants.HBASE_CLIENT_RETRIES_NUMBER, 0);
      ClusterConnection cluster = (ClusterConnection) stock;
      this.once = new ConnectionView(cluster, noRetries);
      this.scans = budget().isBrief() ? null : new ScanView(cluster, conf, budget(), engine());
    } else {
      this.once = null;
      this.scans = null;
    }
  }

  /** Whether an object is a connection of HBase's own making, whose insides are known. */
  static boolean isHBases(Object connection) {
    return IMPLEMENTATION.isInstance(connection);
  }

  boolean isHBases() {
    return once != null;
  }

  @Override
  public Connection connection() {
    return stock;
  }

  @Override
  public Transport transport(TableName table) {
    return transport(builder(table).build(), CallerRunsPool.DIRECT);
  }

  /** A table that follows the options of a stock one, and runs its batches in {@code pool}. */
  Transport transport(Table model, Executor pool) {
    return new BlockingTransport(this, model, pool, once, scans);
  }

  /** Starts a table that does all its work on the calling thread, and so needs no closing. */
  TableBuilder builder(TableName table) {
    return stock.getTableBuilder(table, CallerRunsPool.DIRECT);
  }

  /** Starts a table with the options of another. */
  TableBuilder builderLike(Table model, ExecutorService pool) {
    TableBuilder builder =
        stock
            .getTableBuilder(model.getName(), pool)
            .setRpcTimeout((int) model.getRpcTimeout(MILLISECONDS))
            .setReadRpcTimeout((int) model.getReadRpcTimeout(MILLISECONDS))
            .setWriteRpcTimeout((int) model.getWriteRpcTimeout(MILLISECONDS))
            .setOperationTimeout((int) model.getOperationTimeout(MILLISECONDS));
    if (ClientVersion.HAS_REQUEST_ATTRIBUTES) {
      model.getRequestAttributes().forEach(builder::setRequestAttribute);
    }
    return builder;
  }

  @Override
  public CompletableFuture<HRegionLocation> locate(TableName table, byte[] row) {
    return inBackground(
        () -> (once != null ? once : stock).getRegionLocator(table).getRegionLocation(row));
  }

  @Override
  public CompletableFuture<Result> probe(TableName table, Get probe) {
    Table plain = builder(table).setReadRpcTimeout(PROBE_TIMEOUT_MS).build();
    return inBackground(() -> (once != null ? once.adopt(plain) : plain).get(probe));
  }

  @Override
  public CompletableFuture<Boolean> isDisabled(TableName table) {
    return inBackground(
        () -> {
          try (Admin admin = stock.getAdmin()) {
            return admin.isTableDisabled(table);
          }
        });
  }

  @Override
  public Backend backend(TableName table) {
    return new SyncBackend(builder(table).build());
  }

  private <T> CompletableFuture<T> inBackground(Callable<T> call) {
    CompletableFuture<T> future = new CompletableFuture<>();
    workers()
        .probes()
        .execute(
            () -> {
              try {
                future.complete(call.call());
              } catch (Exception | Error e) {
                future.completeExceptionally(e);
              }
            });
    return future;
  }
}
