package dev.cellguard.it.differential;

import dev.cellguard.it.differential.Schema.Slot;
import java.io.IOException;
import java.util.concurrent.ForkJoinPool;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.AdvancedScanResultConsumer;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ScanResultConsumer;
import org.apache.hadoop.hbase.client.Table;
import org.jspecify.annotations.Nullable;

/**
 * One of the two tables, with the clients that operations go through.
 *
 * @param stock the same table through an unguarded client, which shows what is stored
 */
record Side(
    Connection connection,
    AsyncConnection asyncConnection,
    Table table,
    Table stock,
    boolean guarded) {
  TableName name() {
    return table.getName();
  }

  AsyncTable<AdvancedScanResultConsumer> async() {
    return asyncConnection.getTable(name());
  }

  AsyncTable<ScanResultConsumer> pooled() {
    return asyncConnection.getTable(name(), ForkJoinPool.commonPool());
  }

  @Nullable Cell stored(Slot slot) throws IOException {
    return stock.get(slot.get()).getColumnLatestCell(slot.family(), slot.qualifier());
  }
}
