package dev.cellguard.probe;

import dev.cellguard.Cellguard;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.VersionInfo;

/** An HBase 3 application that reaches a guarded table in every way. */
public final class Probe3 {
  private static final byte[] KEY = {'f'};
  private static final byte[] LARGE = new byte[12 << 20];

  private Probe3() {}

  /** Takes the ZooKeeper address and a table. It must end without a call to exit. */
  public static void main(String[] arguments) throws Exception {
    System.out.println("client " + VersionInfo.getVersion());
    new Random(1).nextBytes(LARGE);
    TableName name = TableName.valueOf(arguments[1]);
    Configuration conf = HBaseConfiguration.create();
    conf.set("hbase.zookeeper.quorum", arguments[0]);
    conf.set("hbase.client.registry.impl", "org.apache.hadoop.hbase.client.ZKConnectionRegistry");
    conf.set(
        "cellguard.spool.dir",
        Files.createTempDirectory(Path.of("").toAbsolutePath(), "").toString());

    try (Connection stock = ConnectionFactory.createConnection(conf)) {
      try (Table table = Cellguard.wrap(stock.getTable(name));
          BufferedMutator mutator = Cellguard.wrap(stock.getBufferedMutator(name))) {
        roundTrip(table, mutator);
      }
      check(Cellguard.wrap(stock), name);
    }
    check(Cellguard.connect(conf), name);
    conf.set("hbase.client.async.connection.impl", "dev.cellguard.GuardedAsyncConnection");
    check(Cellguard.connect(conf), name);
    check(ConnectionFactory.createConnection(conf), name);
    check(ConnectionFactory.createAsyncConnection(conf).get().toConnection(), name);

    // HBase 2's blocking hook implements an interface that is gone, and must not be passed over.
    conf.set("hbase.client.connection.impl", "dev.cellguard.GuardedConnection");
    try {
      ConnectionFactory.createConnection(conf).close();
      require(false, "the blocking hook fails");
    } catch (NoClassDefFoundError expected) {
      require(expected.getMessage().endsWith("ClusterConnection"), "the documented error");
    }
    check(Cellguard.connect(conf), name);
    System.out.println("all checks passed");
  }

  private static void check(Connection connection, TableName name) throws IOException {
    AsyncConnection async = connection.toAsyncConnection();
    try (connection;
        Table table = connection.getAdmin().getConnection().getTable(name);
        BufferedMutator mutator = connection.getBufferedMutator(name)) {
      mutator.setOperationTimeout(60_000);
      roundTrip(table, mutator);
      require(async.toConnection() == connection, "the same connection");
      require(Arrays.equals(async.getTable(name).get(new Get(KEY)).join().value(), LARGE), "async");
    }
    require(async.isClosed(), "closed together");
  }

  private static void roundTrip(Table table, BufferedMutator mutator) throws IOException {
    table.delete(List.of(new Delete(KEY, 0)));
    table.put(new Put(KEY).addColumn(KEY, KEY, LARGE));
    require(Arrays.equals(table.get(new Get(KEY)).value(), LARGE), "get");
    LARGE[0]++;
    mutator.mutate(new Put(KEY).addColumn(KEY, KEY, LARGE));
    mutator.flush();
    try (ResultScanner rows = table.getScanner(new Scan())) {
      require(Arrays.equals(rows.next().value(), LARGE), "scan");
    }
  }

  private static void require(boolean holds, String what) {
    if (!holds) {
      throw new AssertionError(what);
    }
  }
}
