package dev.cellguard.jobs.gc;

import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.util.Bytes;

/** A passing table that shows a snapshot's cells. It links to their files and copies none. */
public final class SnapshotClone implements Closeable {
  /** The time in the name's first twelve digits tells how long a clone has been there. */
  private static final Pattern NAME = Pattern.compile("cellguard_gc_([0-9a-f]{12})[0-9a-f]{20}");

  /** Dropping one that is still in use only makes its run fail. */
  private static final Duration LEFT_BEHIND_AFTER = Duration.ofDays(1);

  private final Admin admin;
  private final TableName name = freshName();

  SnapshotClone(Admin admin, String snapshot) throws IOException {
    this.admin = admin;
    admin.cloneSnapshot(snapshot, name);
  }

  /** Whether a table is such a clone, of this run or another. */
  public static boolean isOne(TableName table) {
    return NAME.matcher(table.getNameAsString()).matches();
  }

  /** Drops the clones of runs that were killed. */
  static void dropLeftovers(Admin admin) throws IOException {
    long beforeMs = System.currentTimeMillis() - LEFT_BEHIND_AFTER.toMillis();
    for (TableName table : admin.listTableNames()) {
      Matcher clone = NAME.matcher(table.getNameAsString());
      if (clone.matches() && Long.parseLong(clone.group(1), 16) < beforeMs) {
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

  private static TableName freshName() {
    byte[] random = new byte[10];
    Bytes.secureRandom(random);
    return TableName.valueOf(
        String.format("cellguard_gc_%012x%s", System.currentTimeMillis(), Bytes.toHex(random)));
  }

  private static void drop(Admin admin, TableName table) throws IOException {
    if (admin.isTableEnabled(table)) {
      admin.disableTable(table);
    }
    admin.deleteTable(table);
  }
}
