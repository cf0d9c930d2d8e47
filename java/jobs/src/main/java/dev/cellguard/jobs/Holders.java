package dev.cellguard.jobs;

import com.google.gson.Gson;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.support.Futures;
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

/** Lists all that can hold an envelope in a cluster. */
final class Holders {
  private static final Duration PATIENCE = Duration.ofMinutes(10);
  private static final long POLL_MS = 500;
  private static final Set<String> ENDED = Set.of("SUCCESS", "ROLLEDBACK");

  private Holders() {}

  /** A table or snapshot. One that may have gained older cells no longer equals its former self. */
  sealed interface Holder {}

  /**
   * A table.
   *
   * @param enabledMs changes when a snapshot is restored into it, or takes over its name
   * @param mobFamilies the families that must be scanned another way
   */
  record LiveTable(TableName name, long enabledMs, List<String> mobFamilies) implements Holder {}

  record Snapshot(String name, long createdMs) implements Holder {}

  /** The holders at a moment when no cells were on their way from one to another. */
  static Set<Holder> atRest(JobContext context) throws IOException {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (System.nanoTime() - deadline < 0) {
      if (!isBusy(context.admin())) {
        Set<Holder> holders = list(context);
        if (!isBusy(context.admin()) && holders.equals(list(context))) {
          return holders;
        }
      }
      try {
        Thread.sleep(POLL_MS);
      } catch (InterruptedException e) {
        throw Futures.interrupted(e);
      }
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

  private static Set<Holder> list(JobContext context) throws IOException {
    Set<Holder> holders = new HashSet<>();
    for (SnapshotDescription snapshot : context.admin().listSnapshots()) {
      if (!snapshot.getTableName().isSystemTable()) {
        holders.add(new Snapshot(snapshot.getName(), snapshot.getCreationTime()));
      }
    }
    try (Table meta = context.stock().getTable(TableName.META_TABLE_NAME)) {
      for (TableDescriptor table : context.admin().listTableDescriptors()) {
        TableName name = table.getTableName();
        if (!SnapshotClone.isOne(name)) {
          Cell state =
              meta.get(new Get(name.getName()).addFamily(HConstants.TABLE_FAMILY))
                  .getColumnLatestCell(HConstants.TABLE_FAMILY, HConstants.TABLE_STATE_QUALIFIER);
          List<String> mobFamilies =
              Arrays.stream(table.getColumnFamilies())
                  .filter(ColumnFamilyDescriptor::isMobEnabled)
                  .map(ColumnFamilyDescriptor::getNameAsString)
                  .toList();
          holders.add(new LiveTable(name, state == null ? 0 : state.getTimestamp(), mobFamilies));
        }
      }
    }
    return holders;
  }
}
