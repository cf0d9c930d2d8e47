package dev.cellguard.it.outage;

import dev.cellguard.Cellguard;
import dev.cellguard.testing.SplitTable;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.RetriesExhaustedWithDetailsException;

/** A program that writes once, waits for its input to end, then writes again and closes. */
final class StrandedWriter {
  private StrandedWriter() {}

  static Configuration configuration(String zooKeeperPort) {
    Configuration conf = HBaseConfiguration.create();
    conf.set(HConstants.ZOOKEEPER_QUORUM, "127.0.0.1");
    conf.set(HConstants.ZOOKEEPER_CLIENT_PORT, zooKeeperPort);
    return conf;
  }

  public static void main(String[] arguments) throws IOException {
    Configuration conf = configuration(arguments[0]);
    conf.set(Cases.WAIT, "2s");
    try (Connection connection = Cellguard.connect(conf);
        BufferedMutator mutator = connection.getBufferedMutator(TableName.valueOf(arguments[1]))) {
      mutator.mutate(Cases.put(SplitTable.row(0, 0), "v"));
      mutator.flush();
      System.out.println("connected");
      System.in.readAllBytes();
      for (int i = 0; i < 100; i++) {
        mutator.mutate(Cases.put(SplitTable.row(0, i), "v"));
      }
    } catch (RetriesExhaustedWithDetailsException e) {
      System.out.println("unsent " + e.getNumExceptions());
    }
  }
}
