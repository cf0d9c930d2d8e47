package dev.cellguard.probe;

import dev.cellguard.Cellguard;
import java.util.concurrent.Callable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;

/** Connects in every way, and prints the root cause of each failure. */
public final class Refusals {
  private Refusals() {}

  /** Takes the ZooKeeper address. */
  public static void main(String[] arguments) throws Exception {
    Configuration conf = HBaseConfiguration.create();
    conf.set("hbase.zookeeper.quorum", arguments[0]);
    attempt(() -> Cellguard.connect(conf));
    try (Connection stock = ConnectionFactory.createConnection(conf)) {
      attempt(() -> Cellguard.wrap(stock));
    }
    conf.set("hbase.client.connection.impl", "dev.cellguard.GuardedConnection");
    conf.set("hbase.client.async.connection.impl", "dev.cellguard.GuardedAsyncConnection");
    attempt(() -> ConnectionFactory.createConnection(conf));
    attempt(() -> ConnectionFactory.createAsyncConnection(conf).get());
    System.exit(0);
  }

  private static void attempt(Callable<?> connecting) {
    try {
      System.out.println("connected: " + connecting.call());
    } catch (Exception e) {
      Throwable cause = e;
      while (cause.getCause() != null) {
        cause = cause.getCause();
      }
      System.out.println("failed: " + cause);
    }
  }
}
