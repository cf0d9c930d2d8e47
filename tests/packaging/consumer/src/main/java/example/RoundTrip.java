package example;

import java.io.IOException;
import java.util.Arrays;
import java.util.Random;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Table;

/** Stores and reads 12 MiB with no Cellguard class in sight. */
public final class RoundTrip {
  private RoundTrip() {}

  /** Takes the ZooKeeper address and a table with the family {@code f}. */
  public static void main(String[] arguments) throws IOException {
    byte[] key = {'f'};
    byte[] value = new byte[12 << 20];
    new Random(1).nextBytes(value);

    Configuration conf = HBaseConfiguration.create();
    conf.set("hbase.zookeeper.quorum", arguments[0]);
    conf.set("hbase.client.connection.impl", "dev.cellguard.GuardedConnection");
    try (Connection connection = ConnectionFactory.createConnection(conf);
        Table table = connection.getTable(TableName.valueOf(arguments[1]))) {
      table.put(new Put(key).addColumn(key, key, value));
      byte[] read = table.get(new Get(key)).getValue(key, key);
      System.out.println(read.length + " bytes, identical: " + Arrays.equals(read, value));
    }
  }
}
