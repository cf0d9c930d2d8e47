package dev.cellguard;

import dev.cellguard.internal.client.ConnectionOverAsync;
import dev.cellguard.internal.client.Guards;
import dev.cellguard.internal.client.NonBlockingConnection;
import dev.cellguard.internal.client.WrappedMutator;
import dev.cellguard.internal.codec.Envelope;
import dev.cellguard.internal.codec.NativeLibrary;
import dev.cellguard.internal.compat.ClientUser;
import dev.cellguard.internal.compat.ClientVersion;
import dev.cellguard.internal.hbase2.BlockingConnection;
import dev.cellguard.internal.monitor.Monitor;
import dev.cellguard.internal.stock.Guarded;
import dev.cellguard.internal.table.Guard;
import dev.cellguard.internal.table.Streams;
import dev.cellguard.metrics.MetricsListener;
import java.io.IOException;
import java.util.Objects;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.AuthUtil;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.security.User;

/**
 * Gives HBase connections on which a value above the cell limit is stored and read like any other.
 *
 * <pre>{@code
 * try (Connection connection = Cellguard.connect(conf);
 *     Table table = connection.getTable(name)) {
 *   table.put(new Put(row).addColumn(family, qualifier, twelveMegabytes));
 * }
 * }</pre>
 *
 * <p>Settings come from the HBase configuration, and a bad one throws a {@link
 * dev.cellguard.errors.RefusedException} that names it. Closing a wrapper closes what it wraps.
 * Wrapping what is guarded already returns it unchanged.
 */
public final class Cellguard {
  private Cellguard() {}

  /** Opens a guarded connection, whether or not the configuration names the hook. */
  public static Connection connect(Configuration conf) throws IOException {
    User user = AuthUtil.loginClient(conf);
    return ClientVersion.IS_HBASE_2
        ? new GuardedConnection(conf, null, user)
        : ConnectionOverAsync.open(conf, user);
  }

  /** Guards an existing connection. */
  public static Connection wrap(Connection connection) throws IOException {
    if (connection instanceof Guarded) {
      return connection;
    }
    Configuration conf = connection.getConfiguration();
    return ClientVersion.IS_HBASE_2
        ? new BlockingConnection(connection, conf, ClientUser.of(connection, conf))
        : ConnectionOverAsync.wrap(connection);
  }

  /** Guards an existing asynchronous connection. */
  public static AsyncConnection wrap(AsyncConnection connection) throws IOException {
    Configuration conf = connection.getConfiguration();
    return connection instanceof Guarded
        ? connection
        : new NonBlockingConnection(connection, conf, ClientUser.of(connection, conf));
  }

  /**
   * Guards an existing table. Prefer wrapping the connection: a table on its own shares nothing
   * that it learns.
   */
  public static Table wrap(Table table) throws IOException {
    if (table instanceof Guarded) {
      return table;
    }
    return ClientVersion.IS_HBASE_2
        ? BlockingConnection.wrap(table)
        : ConnectionOverAsync.wrap(table);
  }

  /**
   * Guards an existing mutator. Prefer wrapping the connection: this one must flush before and
   * after each large value.
   */
  public static BufferedMutator wrap(BufferedMutator mutator) throws IOException {
    return mutator instanceof Guarded
        ? mutator
        : WrappedMutator.of(Guard.standalone(mutator, mutator.getConfiguration()), mutator, true);
  }

  /**
   * Gives streams into and out of a table's values, for those too large to hold in memory.
   *
   * @throws IllegalArgumentException if the connection is not guarded
   */
  public static ValueStreams streams(Connection connection, TableName table) throws IOException {
    return new ValueStreams(new Streams(Guards.operations(connection, table)));
  }

  /** The same over an asynchronous connection. The streams still block. */
  public static ValueStreams streams(AsyncConnection connection, TableName table)
      throws IOException {
    return new ValueStreams(new Streams(Guards.operations(connection, table)));
  }

  /**
   * Describes how a value is stored. This checks an envelope's header but reads none of its blocks.
   *
   * @param cell a cell as a client without Cellguard reads it
   * @throws dev.cellguard.errors.CorruptValueException if the header is damaged
   */
  public static StoredForm inspect(Cell cell) throws IOException {
    NativeLibrary.load();
    return new StoredForm(cell, Envelope.parse(cell));
  }

  /** Passes the measurements of every guarded connection in this JVM to a listener, from now on. */
  public static void addListener(MetricsListener listener) {
    Monitor.add(Objects.requireNonNull(listener));
  }

  /** Stops passing measurements to a listener. */
  public static void removeListener(MetricsListener listener) {
    Monitor.remove(listener);
  }
}
