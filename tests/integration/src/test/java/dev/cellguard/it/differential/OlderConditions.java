package dev.cellguard.it.differential;

import dev.cellguard.internal.compat.ClientVersion;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Row;
import org.apache.hadoop.hbase.client.RowMutations;
import org.apache.hadoop.hbase.client.Table;

/** Sends a {@link CheckAndMutate} through the interfaces that came before that class. */
@SuppressWarnings("deprecation")
final class OlderConditions {
  private OlderConditions() {}

  static boolean viaArguments(Side side, CheckAndMutate it) throws IOException {
    // HBase 3 has removed these methods.
    if (it.hasFilter() || !it.getTimeRange().isAllTime() || !ClientVersion.IS_HBASE_2) {
      return viaBuilder(side, it);
    }
    Table table = side.table();
    byte[] row = it.getRow();
    byte[] family = it.getFamily();
    byte[] name = it.getQualifier();
    return then(
        it.getAction(),
        put -> table.checkAndPut(row, family, name, it.getCompareOp(), it.getValue(), put),
        delete -> table.checkAndDelete(row, family, name, it.getCompareOp(), it.getValue(), delete),
        all -> table.checkAndMutate(row, family, name, it.getCompareOp(), it.getValue(), all));
  }

  static boolean viaBuilder(Side side, CheckAndMutate it) throws IOException {
    if (it.hasFilter()) {
      Table.CheckAndMutateWithFilterBuilder builder =
          side.table().checkAndMutate(it.getRow(), it.getFilter()).timeRange(it.getTimeRange());
      return then(it.getAction(), builder::thenPut, builder::thenDelete, builder::thenMutate);
    }
    Table.CheckAndMutateBuilder column =
        side.table()
            .checkAndMutate(it.getRow(), it.getFamily())
            .qualifier(it.getQualifier())
            .timeRange(it.getTimeRange());
    Table.CheckAndMutateBuilder builder =
        it.getValue() == null
            ? column.ifNotExists()
            : column.ifMatches(it.getCompareOp(), it.getValue());
    return then(it.getAction(), builder::thenPut, builder::thenDelete, builder::thenMutate);
  }

  static CompletableFuture<Boolean> viaAsyncBuilder(Side side, CheckAndMutate it)
      throws IOException {
    if (it.hasFilter()) {
      AsyncTable.CheckAndMutateWithFilterBuilder builder =
          side.async().checkAndMutate(it.getRow(), it.getFilter()).timeRange(it.getTimeRange());
      return then(it.getAction(), builder::thenPut, builder::thenDelete, builder::thenMutate);
    }
    AsyncTable.CheckAndMutateBuilder column =
        side.async()
            .checkAndMutate(it.getRow(), it.getFamily())
            .qualifier(it.getQualifier())
            .timeRange(it.getTimeRange());
    AsyncTable.CheckAndMutateBuilder builder =
        it.getValue() == null
            ? column.ifNotExists()
            : column.ifMatches(it.getCompareOp(), it.getValue());
    return then(it.getAction(), builder::thenPut, builder::thenDelete, builder::thenMutate);
  }

  private interface Then<A, R> {
    R send(A action) throws IOException;
  }

  private static <R> R then(
      Row action, Then<Put, R> onPut, Then<Delete, R> onDelete, Then<RowMutations, R> onSeveral)
      throws IOException {
    if (action instanceof Put put) {
      return onPut.send(put);
    }
    return action instanceof Delete delete
        ? onDelete.send(delete)
        : onSeveral.send((RowMutations) action);
  }
}
