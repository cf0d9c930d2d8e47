package dev.cellguard.testing;

import java.io.IOException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.util.Bytes;

/** A fresh table of up to ten regions, any of which can be taken away. Closing drops it. */
public final class SplitTable implements AutoCloseable {
  private static final AtomicInteger CREATED = new AtomicInteger();

  private final Admin admin;
  private final TableName name = TableName.valueOf("split_" + CREATED.incrementAndGet());

  /** A region that is away until this is closed. */
  public interface Outage extends AutoCloseable {
    /** Returns when the master has seen the region open. Later calls do nothing. */
    @Override
    void close() throws IOException;
  }

  private SplitTable(Admin admin) {
    this.admin = admin;
  }

  /** Creates a table with the family of a {@link ScratchTable}. */
  public static SplitTable create(
      Connection connection, int regions, UnaryOperator<TableDescriptorBuilder> adjust)
      throws IOException {
    SplitTable table = new SplitTable(connection.getAdmin());
    TableDescriptorBuilder descriptor =
        TableDescriptorBuilder.newBuilder(table.name)
            .setColumnFamily(ColumnFamilyDescriptorBuilder.of(ScratchTable.family()));
    byte[][] splits = new byte[regions - 1][];
    for (int region = 1; region < regions; region++) {
      splits[region - 1] = Bytes.toBytes(Integer.toString(region));
    }
    table.admin.createTable(adjust.apply(descriptor).build(), splits);
    return table;
  }

  /** Returns a row of a region. Rows sort by their index. */
  public static byte[] row(int region, long index) {
    return Bytes.toBytes(region + "-" + Long.toString(1_000_000_000L + index).substring(1));
  }

  /** Returns the table's name. */
  public TableName name() {
    return name;
  }

  /** Returns the name of the region that now starts at, or spans, one of the first regions. */
  public byte[] regionName(int region) throws IOException {
    return admin
        .getConnection()
        .getRegionLocator(name)
        .getRegionLocation(row(region, 0), true)
        .getRegion()
        .getRegionName();
  }

  /** Closes a region, as the first half of a move does. */
  public Outage takeAway(int region) throws IOException {
    byte[] regionName = regionName(region);
    admin.unassign(regionName);
    AtomicInteger closes = new AtomicInteger();
    return () -> {
      if (closes.getAndIncrement() == 0) {
        admin.assign(regionName);
      }
    };
  }

  @Override
  public void close() throws IOException {
    try (admin) {
      if (admin.tableExists(name)) {
        if (admin.isTableEnabled(name)) {
          admin.disableTable(name);
        }
        admin.deleteTable(name);
      }
    }
  }
}
