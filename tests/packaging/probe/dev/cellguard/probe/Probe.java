package dev.cellguard.probe;

import dev.cellguard.GuardedAsyncConnection;
import dev.cellguard.GuardedConnection;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.HBaseAdmin;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.protobuf.generated.MultiRowMutationProtos.MultiRowMutationService;
import org.apache.hadoop.hbase.util.VersionInfo;

/** An application that uses both hooks, in the API that every supported client has. */
public final class Probe {
  private Probe() {}

  /** Takes the ZooKeeper address and a name for its table. It must end without a call to exit. */
  public static void main(String[] arguments) throws Exception {
    String protobuf = MultiRowMutationService.getDescriptor().getClass().getName();
    System.out.println("client " + VersionInfo.getVersion());
    System.out.println("shaded: " + protobuf.contains(".shaded."));

    Configuration conf = HBaseConfiguration.create();
    conf.set("hbase.zookeeper.quorum", arguments[0]);
    conf.set("hbase.client.connection.impl", GuardedConnection.class.getName());
    conf.set("hbase.client.async.connection.impl", GuardedAsyncConnection.class.getName());
    TableName name = TableName.valueOf(arguments[1]);

    HBaseAdmin.available(conf);
    try (Connection connection = ConnectionFactory.createConnection(conf);
        Admin admin = connection.getAdmin();
        AsyncConnection async = ConnectionFactory.createAsyncConnection(conf).get()) {
      admin.createTable(
          TableDescriptorBuilder.newBuilder(name)
              .setColumnFamily(ColumnFamilyDescriptorBuilder.of(Values.FAMILY))
              .setCoprocessor("org.apache.hadoop.hbase.coprocessor.MultiRowMutationEndpoint")
              .build());
      SyncChecks.run(connection, name);
      AsyncChecks.run(async, name);
      RetryChecks.run(conf, name);
      admin.disableTable(name);
      admin.deleteTable(name);
    }
    System.out.println("all checks passed");
  }
}
