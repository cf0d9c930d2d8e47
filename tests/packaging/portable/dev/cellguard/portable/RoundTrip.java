package dev.cellguard.portable;

import dev.cellguard.Cellguard;
import java.io.IOException;
import java.util.Arrays;
import java.util.Random;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;

/** Takes 12 MiB through every part of the native library: zstd, raw chunks and the spool. */
public final class RoundTrip {
  private static final byte[] F = {'f'};

  private RoundTrip() {}

  /** Takes the ZooKeeper address, a table with the family {@code f}, a row and a directory. */
  public static void main(String[] arguments) throws IOException {
    byte[] noise = new byte[12 << 20];
    new Random(1).nextBytes(noise);
    byte[] text = new byte[noise.length];
    for (int i = 0; i < text.length; i++) {
      text[i] = noise[i % 1000];
    }

    Configuration conf = HBaseConfiguration.create();
    conf.set("hbase.zookeeper.quorum", arguments[0]);
    conf.set("cellguard.spool.dir", arguments[3] + "/spool-" + arguments[2]);
    TableName name = TableName.valueOf(arguments[1]);
    byte[] row = Bytes.toBytes(arguments[2]);
    try (Connection connection = Cellguard.connect(conf);
        Table table = connection.getTable(name);
        BufferedMutator mutator = connection.getBufferedMutator(name)) {
      table.put(new Put(row).addColumn(F, Bytes.toBytes("noise"), noise));
      mutator.mutate(new Put(row).addColumn(F, Bytes.toBytes("text"), text));
      mutator.flush();
      boolean same =
          Arrays.equals(read(table, row, "noise"), noise)
              && Arrays.equals(read(table, row, "text"), text);
      System.out.println(
          String.join(
              " ",
              arguments[2] + (same ? " is identical on Java" : " differs on Java"),
              System.getProperty("java.specification.version"),
              System.getProperty("os.name"),
              System.getProperty("os.arch")));
    }
  }

  private static byte[] read(Table table, byte[] row, String column) throws IOException {
    return table.get(new Get(row).addColumn(F, Bytes.toBytes(column))).value();
  }
}
