package dev.cellguard.conformance;

import dev.cellguard.GuardedAsyncConnection;
import dev.cellguard.internal.client.HasGuard;
import dev.cellguard.testing.SampleData;
import dev.cellguard.testing.ScratchTable;
import java.io.IOException;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.hbase.HBaseTestingUtility;
import org.apache.hadoop.hbase.MiniHBaseCluster;
import org.apache.hadoop.hbase.Server;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Table;
import org.jspecify.annotations.Nullable;

/**
 * Shows that a test really went through Cellguard, which its passing does not: the connections that
 * the test class holds are ours, they carry a value that stock ones refuse, and the servers see the
 * hook exactly when the mode says so.
 */
final class HookProof {
  private final Class<?> testClass;
  private final Mode mode;
  private @Nullable MiniHBaseCluster provenCluster;

  HookProof(Class<?> testClass, Mode mode) {
    this.testClass = testClass;
    this.mode = mode;
  }

  /** Call after a test, while its cluster is still up. */
  void check() throws IOException, IllegalAccessException {
    HBaseTestingUtility utility = staticValues(HBaseTestingUtility.class).get(0);
    require(utility.getConnection() instanceof HasGuard, "the connection is stock");
    for (AsyncConnection connection : staticValues(AsyncConnection.class)) {
      require(connection instanceof GuardedAsyncConnection, "the async connection is stock");
    }
    MiniHBaseCluster cluster = utility.getMiniHBaseCluster();
    if (!cluster.equals(provenCluster)) {
      checkServer(cluster.getMaster());
      checkServer(cluster.getRegionServer(0));
      roundTrip(utility.getConnection());
      provenCluster = cluster;
    }
  }

  private void checkServer(Server server) {
    String hook =
        server.getConfiguration().get(ConnectionFactory.HBASE_CLIENT_ASYNC_CONNECTION_IMPL);
    boolean hooked = GuardedAsyncConnection.class.getName().equals(hook);
    require(hooked == (mode == Mode.EVERYWHERE), "a server's connection class is " + hook);
  }

  private void roundTrip(Connection connection) throws IOException, IllegalAccessException {
    byte[] value = SampleData.random(12 << 20, 0);
    byte[] key = ScratchTable.family();
    try (ScratchTable scratch = ScratchTable.create(connection);
        Table table = connection.getTable(scratch.name())) {
      table.put(new Put(key).addColumn(key, key, value));
      require(Arrays.equals(table.get(new Get(key)).value(), value), "a large value changed");
      for (AsyncConnection async : staticValues(AsyncConnection.class)) {
        AsyncTable<?> asyncTable = async.getTable(scratch.name());
        byte[] read = asyncTable.get(new Get(key)).join().value();
        require(Arrays.equals(read, value), "a large value changed on the async connection");
      }
    }
  }

  private <T> List<T> staticValues(Class<T> type) throws IllegalAccessException {
    List<T> values = new ArrayList<>();
    for (Class<?> owner = testClass; owner != null; owner = owner.getSuperclass()) {
      for (Field field : owner.getDeclaredFields()) {
        if (field.getType() == type) {
          field.setAccessible(true);
          values.add(type.cast(field.get(null)));
        }
      }
    }
    return values;
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalStateException(otherwise);
    }
  }
}
