package dev.cellguard.jobs.gc;

import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.maintenance.ObjectId;
import dev.cellguard.internal.maintenance.StoredParts;
import dev.cellguard.jobs.JobContext;
import dev.cellguard.jobs.RegionTask;
import dev.cellguard.jobs.RowRange;
import dev.cellguard.jobs.Sink;
import dev.cellguard.jobs.StoredCells;
import dev.cellguard.jobs.TaskRunner;
import dev.cellguard.jobs.gc.Catalog.Entry;
import dev.cellguard.jobs.gc.Catalog.LiveTable;
import dev.cellguard.jobs.gc.Catalog.Snapshot;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.TableNotEnabledException;
import org.apache.hadoop.hbase.TableNotFoundException;
import org.apache.hadoop.hbase.security.access.Permission;
import org.apache.hadoop.hbase.security.access.Permission.Action;

/**
 * Finds the objects of one owner that a cluster can reach.
 *
 * <p>While it runs, an envelope can pass from a table into a snapshot and on into another table,
 * and leave no trace where it was. Each such step makes a new {@link Catalog.Entry}. So the mark is
 * complete only when a listing, taken after the last scan, shows none that has not been scanned.
 */
final class ReferenceScan {
  private static final int MAX_ROUNDS = 10;

  private final JobContext context;
  private final TaskRunner runner;
  private final UUID owner;
  private final boolean mayClone;
  private final Sink<ObjectId> reached;

  ReferenceScan(
      JobContext context, TaskRunner runner, UUID owner, boolean mayClone, Sink<ObjectId> reached) {
    this.context = context;
    this.runner = runner;
    this.owner = owner;
    this.mayClone = mayClone;
    this.reached = reached;
  }

  /** Throws unless the mark is complete. Returns how many snapshots it had no leave to read. */
  long run() throws IOException {
    context.requireSight(
        List.of(Permission.newBuilder().withActions(Action.READ, Action.ADMIN).build()));
    if (mayClone) {
      SnapshotClone.dropLeftovers(context.admin());
    }
    Set<Entry> scanned = new HashSet<>();
    for (int round = 0; round < MAX_ROUNDS; round++) {
      Set<Entry> entries = Catalog.atRest(context);
      if (scanned.containsAll(entries)) {
        return mayClone ? 0 : entries.stream().filter(Snapshot.class::isInstance).count();
      }
      List<TableName> tables = new ArrayList<>();
      List<Snapshot> snapshots = new ArrayList<>();
      for (Entry entry : entries) {
        boolean isNew = scanned.add(entry);
        if (isNew && entry instanceof LiveTable table) {
          tables.add(table.name());
        } else if (isNew && mayClone && entry instanceof Snapshot snapshot) {
          snapshots.add(snapshot);
        }
      }
      scanTables(tables);
      for (Snapshot snapshot : snapshots) {
        scanSnapshot(snapshot);
      }
    }
    throw new RefusedException(
        "tables or snapshots appear faster than they can be scanned; run gc at a quieter time");
  }

  private void scanTables(List<TableName> tables) throws IOException {
    try {
      scan("mark", tables);
    } catch (TableNotEnabledException e) {
      throw new RefusedException(
          e.getMessage() + ", and may hold references; enable or drop it, or use --chunks-only", e);
    } catch (TableNotFoundException e) {
      throw new RefusedException(
          "table " + e.getMessage() + " was dropped meanwhile; run again", e);
    }
  }

  private void scanSnapshot(Snapshot snapshot) throws IOException {
    try (SnapshotClone clone = new SnapshotClone(context.admin(), snapshot.name())) {
      scan("mark " + snapshot.name(), List.of(clone.name()));
    } catch (IOException e) {
      if (Catalog.atRest(context).contains(snapshot)) {
        throw new RefusedException(
            "snapshot " + snapshot.name() + " could not be read: " + e.getMessage(), e);
      }
    }
  }

  private void scan(String title, List<TableName> tables) throws IOException {
    runner.run(title, context, new Task(owner), context.ranges(tables), reached);
  }

  record Task(UUID owner) implements RegionTask<ObjectId> {
    @Override
    public void run(JobContext context, RowRange rows, Sink<ObjectId> findings) throws IOException {
      new StoredCells(context, rows)
          .kept(
              cell -> {
                Optional<ObjectId> object;
                try {
                  object = StoredParts.objectOf(cell);
                } catch (IOException e) {
                  throw unreadable(rows.tableName(), cell, e);
                }
                if (object.isPresent() && object.get().owner().equals(owner)) {
                  findings.accept(object.get());
                }
              });
    }

    private static RefusedException unreadable(TableName table, Cell cell, IOException cause) {
      return new RefusedException(
          (StoredParts.describe(table, cell) + ", timestamp " + cell.getTimestamp())
              + (" might name any object, since " + cause.getMessage())
              + "; if it is damaged, delete it and major-compact the table");
    }
  }
}
