package dev.cellguard.testing;

import java.io.IOException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;

/** A table with a fresh name and the family {@code f}, which closing drops. */
public final class ScratchTable implements AutoCloseable {
  private static final AtomicInteger CREATED = new AtomicInteger();

  private final Admin admin;
  private final TableName name = TableName.valueOf("scratch_" + CREATED.incrementAndGet());

  private ScratchTable(Admin admin) {
    this.admin = admin;
  }

  /** Returns the name of the family that every scratch table has. */
  public static byte[] family() {
    return new byte[] {'f'};
  }

  /** Creates a table with default settings. */
  public static ScratchTable create(Connection connection) throws IOException {
    return create(connection, UnaryOperator.identity());
  }

  /** Creates a table after {@code adjust} has had its say on the descriptor. */
  public static ScratchTable create(
      Connection connection, UnaryOperator<TableDescriptorBuilder> adjust) throws IOException {
    ScratchTable table = new ScratchTable(connection.getAdmin());
    TableDescriptorBuilder descriptor =
        TableDescriptorBuilder.newBuilder(table.name)
            .setColumnFamily(ColumnFamilyDescriptorBuilder.of(family()));
    table.admin.createTable(adjust.apply(descriptor).build());
    return table;
  }

  /** Returns the table's name. */
  public TableName name() {
    return name;
  }

  /** Moves the table's cells from memory to files. */
  public void flush() throws IOException {
    admin.flush(name);
  }

  @Override
  public void close() throws IOException {
    try (admin) {
      admin.disableTable(name);
      admin.deleteTable(name);
    }
  }
}
