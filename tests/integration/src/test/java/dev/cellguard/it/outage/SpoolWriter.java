package dev.cellguard.it.outage;

import static dev.cellguard.testing.SplitTable.row;

import dev.cellguard.Cellguard;
import dev.cellguard.errors.RefusedException;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.BufferedMutatorParams;
import org.apache.hadoop.hbase.client.Connection;

/**
 * A program that writes rows to regions 0 and 1 until it is killed or refused, and prints the index
 * of each pair once {@code mutate} has returned.
 */
final class SpoolWriter {
  private SpoolWriter() {}

  /** Takes the ZooKeeper port, the table, the spool and the size of a value. */
  public static void main(String[] arguments) throws IOException {
    Configuration conf = StrandedWriter.configuration(arguments[0]);
    conf.set(SpoolCases.DIRECTORY, arguments[2]);
    String value = "v".repeat(Integer.parseInt(arguments[3]));
    BufferedMutatorParams params = new BufferedMutatorParams(TableName.valueOf(arguments[1]));
    Connection connection = Cellguard.connect(conf);
    BufferedMutator mutator = connection.getBufferedMutator(params.writeBufferSize(20_000));
    try {
      for (int i = 0; ; i++) {
        mutator.mutate(List.of(Cases.put(row(0, i), value), Cases.put(row(1, i), value)));
        System.out.println(i);
      }
    } catch (RefusedException e) {
      System.out.println(e.getMessage());
      System.exit(0);
    }
  }
}
