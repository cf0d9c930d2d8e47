package dev.cellguard.internal.hbase2;

import static java.util.Objects.requireNonNull;

import dev.cellguard.internal.client.GuardedTable;
import dev.cellguard.internal.compat.ClientInternals;
import dev.cellguard.internal.compat.ClientVersion;
import dev.cellguard.internal.table.Guard;
import java.io.Closeable;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import org.apache.hadoop.hbase.client.CellguardTable;
import org.apache.hadoop.hbase.client.ClusterConnection;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.HTable;
import org.apache.hadoop.hbase.client.Table;

/** Puts a guarded table together as an {@code HTable}. */
final class GuardedHTable implements CellguardTable.Parts {
  private static final Field POOL = ClientInternals.field(HTable.class, "pool");

  /** Programs ask for a table for every call, so this is looked up once. */
  private static final Constructor<?> CONSTRUCTOR =
      Arrays.stream(CellguardTable.class.getDeclaredConstructors())
          .filter(
              it ->
                  Arrays.asList(it.getParameterTypes()).contains(Map.class)
                      == ClientVersion.HAS_REQUEST_ATTRIBUTES)
          .findFirst()
          .orElseThrow(AssertionError::new);

  static {
    CONSTRUCTOR.setAccessible(true);
  }

  private final BlockingClient client;
  private final Connection connection;
  private final Guard guard;
  private final Table stock;
  private final ExecutorService pool;
  private final Closeable owned;

  private GuardedHTable(
      BlockingClient client, Connection connection, Guard guard, Table stock, Closeable owned) {
    this.client = client;
    this.connection = connection;
    this.guard = guard;
    this.stock = stock;
    this.pool = (ExecutorService) requireNonNull(ClientInternals.read(POOL, stock));
    this.owned = owned;
  }

  /**
   * Guards a stock table.
   *
   * @param connection what the table is to name as its own
   * @param owned closed with the table
   */
  static Table of(
      BlockingClient client, Connection connection, Guard guard, Table stock, Closeable owned)
      throws IOException {
    if (!(stock instanceof HTable) || !client.isHBases() || stock.getName().isSystemTable()) {
      return GuardedTable.of(guard, stock, owned);
    }
    GuardedHTable parts = new GuardedHTable(client, connection, guard, stock, owned);
    ClusterConnection cluster = (ClusterConnection) client.connection();
    List<Object> arguments = new ArrayList<>();
    Collections.addAll(
        arguments,
        parts,
        cluster,
        client.builderLike(stock, parts.pool),
        cluster.getRpcRetryingCallerFactory(),
        cluster.getRpcControllerFactory(),
        parts.pool);
    if (ClientVersion.HAS_REQUEST_ATTRIBUTES) {
      arguments.add(stock.getRequestAttributes());
    }
    try {
      return (Table) CONSTRUCTOR.newInstance(arguments.toArray());
    } catch (ReflectiveOperationException e) {
      throw new IOException("Cannot make an HTable of this HBase client", e);
    }
  }

  @Override
  public Connection connection() {
    return connection;
  }

  @Override
  public Table stock() {
    return stock;
  }

  @Override
  public Table guarded() {
    return following(stock);
  }

  @Override
  public Table guarded(int rpcTimeoutMs) {
    return following(
        client
            .builderLike(stock, pool)
            .setReadRpcTimeout(rpcTimeoutMs)
            .setWriteRpcTimeout(rpcTimeoutMs)
            .build());
  }

  private Table following(Table model) {
    return new GuardedTable(
        guard, model, client.engine().backend(client.transport(model, pool)), owned);
  }
}
