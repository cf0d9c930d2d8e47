package dev.cellguard.jobs;

import dev.cellguard.internal.codec.WriteId;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.jspecify.annotations.Nullable;

/** A passing table that shows a snapshot's cells. It links to their files and copies none. */
final class SnapshotClone implements Closeable {
  private static final String PREFIX = "cellguard_gc_";

  /** Dropping one that is still in use only makes its run fail. */
  private static final Duration LEFT_BEHIND_AFTER = Duration.ofDays(1);

  private final Admin admin;
  private final TableName name = TableName.valueOf(PREFIX + WriteId.fresh());

  SnapshotClone(Admin admin, String snapshot) throws IOException {
    this.admin = admin;
    admin.cloneSnapshot(snapshot, name);
  }

  static boolean isOne(TableName table) {
    return idOf(table) != null;
  }

  /** Drops the clones of runs that were killed. */
  static void dropLeftovers(Admin admin) throws IOException {
    long beforeMs = System.currentTimeMillis() - LEFT_BEHIND_AFTER.toMillis();
    for (TableName table : admin.listTableNames()) {
      WriteId id = idOf(table);
      if (id != null && id.createdMs() < beforeMs) {
        drop(admin, table);
      }
    }
  }

  TableName name() {
    return name;
  }

  @Override
  public void close() throws IOException {
    drop(admin, name);
  }

  private static @Nullable WriteId idOf(TableName table) {
    String text = table.getNameAsString();
    return text.startsWith(PREFIX) ? WriteId.parse(text.substring(PREFIX.length())) : null;
  }

  private static void drop(Admin admin, TableName table) throws IOException {
    if (admin.isTableEnabled(table)) {
      admin.disableTable(table);
    }
    admin.deleteTable(table);
  }
}
