package dev.cellguard.jobs.purge;

import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.maintenance.ObjectId;
import dev.cellguard.internal.maintenance.ObjectRoot;
import dev.cellguard.internal.maintenance.StoredParts;
import dev.cellguard.jobs.JobContext;
import dev.cellguard.jobs.RowRange;
import dev.cellguard.jobs.StoredCells;
import dev.cellguard.jobs.TaskRunner;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.KeepDeletedCells;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.RowMutations;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.SnapshotDescription;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.filter.KeyOnlyFilter;
import org.apache.hadoop.hbase.replication.ReplicationPeerDescription;
import org.apache.hadoop.hbase.security.AccessDeniedException;
import org.apache.hadoop.hbase.security.access.Permission;
import org.apache.hadoop.hbase.security.access.Permission.Action;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * Erases one row with its chunks and objects, and says what it cannot erase. The row goes first. A
 * run that is cut short can be repeated while deleted cells still name their objects, and what it
 * misses is left to gc.
 */
public final class Purge {
  private final JobContext context;
  private final TaskRunner runner;
  private final TableName name;
  private final byte[] row;
  private final TableDescriptor schema;
  private final Set<String> remains = new LinkedHashSet<>();

  /**
   * What was removed, or would be. Cells and chunks count every version that HBase still kept.
   *
   * @param remains a sentence on each place that may still hold some of the row
   */
  public record Outcome(long cells, long chunks, List<String> objects, List<String> remains) {}

  private Purge(JobContext context, TaskRunner runner, TableName name, byte[] row)
      throws IOException {
    this.context = context;
    this.runner = runner;
    this.name = name;
    this.row = row;
    this.schema = context.admin().getDescriptor(name);
  }

  /** Purges a row, or with {@code execute} false says what that would do. */
  public static Outcome run(
      JobContext context, TaskRunner runner, TableName table, byte[] row, boolean execute)
      throws IOException {
    context.requireEnabled(table);
    context.requireSightOf(List.of(table));
    return new Purge(context, runner, table, row).run(execute);
  }

  private Outcome run(boolean execute) throws IOException {
    ObjectRoot root = context.maintenance().objectRoot().orElse(null);
    Set<ObjectId> objects = keptObjects();
    if (root == null && !objects.isEmpty()) {
      throw new RefusedException(
          StoredParts.describe(name, row)
              + " has values in an external store; set cellguard.external.root");
    }
    if (!objects.isEmpty()) {
      requireSightOfEveryTable();
    }
    List<Cell> keys = keys(true);
    if (keys.isEmpty()) {
      remains.add(
          "HBase has no cell in " + StoredParts.describe(name, row) + "; check its spelling.");
    }
    if (execute) {
      deleteRow(keys);
      // A write may have come between the listing and the delete.
      objects.addAll(keptObjects());
    }
    List<String> removed = root == null ? List.of() : removeObjects(root, objects, execute);
    noteCopies();
    long cells = keys.stream().filter(key -> !StoredParts.isReserved(key)).count();
    long chunks = keys.stream().filter(key -> StoredParts.writeIdOfChunk(key).isPresent()).count();
    return new Outcome(cells, chunks, removed, List.copyOf(remains));
  }

  private List<Cell> keys(boolean deletedToo) throws IOException {
    List<Cell> keys = new ArrayList<>();
    Scan scan = RowRange.ofRow(name, row).scan().setRaw(deletedToo).setFilter(new KeyOnlyFilter());
    context.scan(name, scan, keys::add);
    keys.removeIf(key -> key.getType() != Cell.Type.Put);
    return keys;
  }

  private void deleteRow(List<Cell> keys) throws IOException {
    Put blanks = new Put(row);
    Delete versions = new Delete(row);
    for (Cell key : keys) {
      byte[] family = CellUtil.cloneFamily(key);
      byte[] qualifier = CellUtil.cloneQualifier(key);
      // A read of the past would see through the delete.
      if (schema.getColumnFamily(family).getKeepDeletedCells() != KeepDeletedCells.FALSE) {
        blanks.addColumn(family, qualifier, key.getTimestamp(), HConstants.EMPTY_BYTE_ARRAY);
      }
      // The delete of a row stops at the server's clock, and a cell can be stamped after that.
      versions.addColumn(family, qualifier, key.getTimestamp());
    }
    try (Table table = context.stock().getTable(name)) {
      if (blanks.isEmpty()) {
        table.delete(new Delete(row));
      } else {
        // As one change, so that no read of the present meets a blank.
        table.mutateRow(RowMutations.of(List.of(blanks, new Delete(row))));
      }
      if (!versions.isEmpty() && !keys(false).isEmpty()) {
        table.delete(versions);
      }
    }
  }

  private List<String> removeObjects(ObjectRoot root, Set<ObjectId> objects, boolean execute)
      throws IOException {
    UUID owner = context.maintenance().clusterId();
    for (ObjectId object : objects) {
      if (!object.owner().equals(owner)) {
        remains.add(
            ("Object " + root.path(object) + " belongs to cluster ")
                + (object.owner() + " and stays; purge the row there."));
      }
    }
    objects.removeIf(object -> !object.owner().equals(owner));
    spareShared(objects, execute);
    List<String> removed = new ArrayList<>();
    for (ObjectId object : objects) {
      Path path = root.path(object);
      if (root.exists(object)) {
        if (execute) {
          root.deleteObjects(List.of(object));
        }
        removed.add(path.toString());
      } else {
        remains.add(
            ("Object " + path + " is not there. Unless an earlier run removed it, check that")
                + " cellguard.external.root is the one that it was written to.");
      }
    }
    remains.add(
        "Objects of versions that HBase has already dropped stay until gc removes them, and"
            + " fallback roots and the store's own snapshots or versions keep their copies.");
    return removed;
  }

  private void requireSightOfEveryTable() throws IOException {
    context.requireSight(List.of(Permission.newBuilder().withActions(Action.READ).build()));
    for (TableName table : context.admin().listTableNames()) {
      if (!context.admin().isTableEnabled(table)) {
        throw new RefusedException(
            ("table " + table + " is not enabled, and may share the objects of ")
                + (StoredParts.describe(name, row) + "; enable or drop it"));
      }
    }
  }

  /** Another cell that names an object would be left with a broken value. */
  private void spareShared(Set<ObjectId> objects, boolean execute) throws IOException {
    if (objects.isEmpty()) {
      return;
    }
    requireSightOfEveryTable();

    runner.run(
        "search",
        context,
        new SharedObjectTask(Set.copyOf(objects)),
        context.ranges(List.of(context.admin().listTableNames())),
        copy -> {
          // Once the row has been deleted, whatever it holds was written afterwards.
          if (execute
              || !copy.table().equals(name.getNameAsString())
              || !copy.row().equals(Bytes.toStringBinary(row))) {
            objects.remove(copy.object());
            remains.add(
                "An object stays until table "
                    + copy.table()
                    + ", row "
                    + copy.row()
                    + ", which shares it, is purged too.");
          }
        });
  }

  private void noteCopies() throws IOException {
    remains.add(
        ("Store files keep the deleted bytes until " + name + " is flushed and major-compacted,")
            + " and write-ahead logs and archived files until HBase's cleaners remove them.");
    try {
      context.requireSight(List.of(Permission.newBuilder().withActions(Action.ADMIN).build()));
    } catch (RefusedException e) {
      remains.add("Only an administrator sees other users' snapshots, which may hold the row too.");
    }
    for (SnapshotDescription snapshot : context.admin().listSnapshots()) {
      if (snapshot.getTableName().equals(name)) {
        remains.add(
            ("Snapshot " + snapshot.getName() + " and its clones keep the row as it was then. Of a")
                + " value whose object is removed they keep the first 64 bytes.");
      }
    }
    try {
      for (ReplicationPeerDescription peer : context.peers()) {
        remains.add(
            ("Replication peer "
                    + peer.getPeerId()
                    + " may have been sent the row, and has files and")
                + " snapshots of its own; purge the row there too.");
      }
    } catch (AccessDeniedException e) {
      remains.add("This user may not list replication peers, which have copies of their own.");
    }
  }

  private Set<ObjectId> keptObjects() throws IOException {
    Set<ObjectId> objects = new LinkedHashSet<>();
    new StoredCells(context, RowRange.ofRow(name, row)).kept(cell -> add(name, cell, objects));
    return objects;
  }

  private void add(TableName table, Cell cell, Set<ObjectId> objects) {
    try {
      StoredParts.objectOf(cell).ifPresent(objects::add);
    } catch (IOException e) {
      remains.add(
          ("Any object of "
                  + StoredParts.describe(table, cell)
                  + " stays until gc removes it, since ")
              + (e.getMessage() + "."));
    }
  }
}
