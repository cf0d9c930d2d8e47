package dev.cellguard.jobs.gc;

import com.google.gson.Gson;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.maintenance.Threads;
import dev.cellguard.jobs.JobContext;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.SnapshotDescription;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptor;

/** Lists the tables and snapshots of a cluster, which are all that can hold an envelope. */
final class Catalog {
  private static final Duration PATIENCE = Duration.ofMinutes(10);
  private static final long POLL_MS = 500;
  private static final Set<String> ENDED = Set.of("SUCCESS", "ROLLEDBACK");

  private Catalog() {}

  /** A table or snapshot. One that may have gained older cells no longer equals its former self. */
  sealed interface Entry {}

  /**
   * A table.
   *
   * @param enabledMs changes when a snapshot is restored into it, or takes over its name
   * @param mobFamilies the families that must be scanned another way
   */
  record LiveTable(TableName name, long enabledMs, List<String> mobFamilies) implements Entry {}

  record Snapshot(String name, long createdMs) implements Entry {}

  /** The entries at a moment when no cells were on their way from one to another. */
  static Set<Entry> atRest(JobContext context, HBaseFiles files) throws IOException {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (System.nanoTime() - deadline < 0) {
      if (!isBusy(context.admin())) {
        Set<Entry> entries = list(context, files);
        if (!isBusy(context.admin()) && entries.equals(list(context, files))) {
          return entries;
        }
      }
      Threads.sleep(Duration.ofMillis(POLL_MS));
    }
    throw new RefusedException(
        "a snapshot, clone, restore or table lock has been under way for "
            + PATIENCE.toMinutes()
            + " minutes; run gc when it has ended");
  }

  /** A snapshot is not listed until it is complete. Before HBase 2.6 it shows only as a lock. */
  private static boolean isBusy(Admin admin) throws IOException {
    // Under Spark 3.5 this is Gson 2.2, which has no JsonParser.parseString.
    for (JsonElement element : new Gson().fromJson(admin.getProcedures(), JsonArray.class)) {
      JsonObject procedure = element.getAsJsonObject();
      String type = procedure.get("className").getAsString();
      if (type.matches(".*(Snapshot\\w*|Lock|CreateTable)Procedure")
          && !ENDED.contains(procedure.get("state").getAsString())) {
        return true;
      }
    }
    return false;
  }

  private static Set<Entry> list(JobContext context, HBaseFiles files) throws IOException {
    Set<Entry> entries = new HashSet<>(files.snapshots());
    for (SnapshotDescription snapshot : context.admin().listSnapshots()) {
      if (!snapshot.getTableName().isSystemTable()) {
        entries.add(new Snapshot(snapshot.getName(), snapshot.getCreationTime()));
      }
    }
    try (Table meta = context.stock().getTable(TableName.META_TABLE_NAME)) {
      for (TableDescriptor table : context.admin().listTableDescriptors()) {
        TableName name = table.getTableName();

        Cell state =
            meta.get(new Get(name.getName()).addFamily(HConstants.TABLE_FAMILY))
                .getColumnLatestCell(HConstants.TABLE_FAMILY, HConstants.TABLE_STATE_QUALIFIER);
        List<String> mobFamilies =
            Arrays.stream(table.getColumnFamilies())
                .filter(ColumnFamilyDescriptor::isMobEnabled)
                .map(ColumnFamilyDescriptor::getNameAsString)
                .toList();
        entries.add(new LiveTable(name, state == null ? 0 : state.getTimestamp(), mobFamilies));
      }
    }
    return entries;
  }
}
