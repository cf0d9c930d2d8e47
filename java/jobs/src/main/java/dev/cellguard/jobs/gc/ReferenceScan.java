package dev.cellguard.jobs.gc;

import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.maintenance.ObjectId;
import dev.cellguard.internal.maintenance.StoredParts;
import dev.cellguard.jobs.JobContext;
import dev.cellguard.jobs.RegionStores;
import dev.cellguard.jobs.RegionTask;
import dev.cellguard.jobs.RowRange;
import dev.cellguard.jobs.Sink;
import dev.cellguard.jobs.StoredCells;
import dev.cellguard.jobs.TaskRunner;
import dev.cellguard.jobs.gc.Catalog.Entry;
import dev.cellguard.jobs.gc.Catalog.LiveTable;
import dev.cellguard.jobs.gc.Catalog.Snapshot;
import java.io.IOException;
import java.time.Duration;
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

/**
 * Finds the objects of one owner that a cluster's tables and snapshots name.
 *
 * <p>While it runs, an envelope can pass from a table into a snapshot and on into another table,
 * and leave no trace where it was. Each such step makes a new entry in the {@link Catalog}. So the
 * scan is complete only when a listing, taken after the last read, shows none that was not read.
 */
final class ReferenceScan {
  private static final int MAX_ROUNDS = 10;

  /** By default HBase flushes a region within an hour of a write. */
  private static final Duration FLUSHED_WITHIN = Duration.ofDays(1);

  private final JobContext context;
  private final TaskRunner runner;
  private final UUID owner;
  private final Sink<ObjectId> reached;
  private final boolean mustFlush;
  private final HBaseFiles files;

  /** Snapshots of one table share most of their files, and each is read once. */
  private final Set<String> readFiles = new HashSet<>();

  ReferenceScan(
      JobContext context,
      TaskRunner runner,
      UUID owner,
      ObjectCollector.Options options,
      Sink<ObjectId> reached)
      throws IOException {

    this.context = context;
    this.runner = runner;
    this.owner = owner;
    this.reached = reached;
    this.mustFlush = options.execute() && options.grace().compareTo(FLUSHED_WITHIN) < 0;
    this.files = HBaseFiles.find(context, options.hbaseRoots());
  }

  /** Throws unless the scan is complete. Returns how many snapshots the cluster has. */
  long run() throws IOException {
    Set<Entry> scanned = new HashSet<>();
    for (int round = 0; round < MAX_ROUNDS; round++) {
      Set<Entry> entries = Catalog.atRest(context, files);
      if (scanned.containsAll(entries)) {
        return entries.stream().filter(Snapshot.class::isInstance).count();
      }
      entries.removeAll(scanned);
      scanned.addAll(entries);
      List<TableName> tables = new ArrayList<>();
      for (Entry entry : entries) {
        if (entry instanceof LiveTable table) {
          tables.add(table.name());
        } else if (entry instanceof Snapshot snapshot) {
          scanSnapshot(snapshot);
        }
      }
      scanTables(tables);
    }
    throw new RefusedException(
        "tables or snapshots appear faster than they can be scanned; run gc at a quieter time");
  }

  /** Reports the object that a stored cell names, if it is the owner's. */
  static void report(TableName table, Cell cell, UUID owner, Sink<ObjectId> findings)
      throws IOException {
    Optional<ObjectId> object;
    try {
      object = StoredParts.isReserved(cell) ? Optional.empty() : StoredParts.objectOf(cell);
    } catch (IOException e) {
      throw new RefusedException(
          (StoredParts.describe(table, cell) + ", timestamp " + cell.getTimestamp())
              + (" might name any object, since " + e.getMessage())
              + "; if it is damaged, delete it and major-compact the table");
    }
    if (object.isPresent() && object.get().owner().equals(owner)) {
      findings.accept(object.get());
    }
  }

  private void scanTables(List<TableName> tables) throws IOException {
    try {
      runner.run("mark", context, new TableTask(owner, mustFlush), context.ranges(tables), reached);
    } catch (TableNotEnabledException e) {
      throw new RefusedException(
          e.getMessage() + ", and may hold references; enable or drop it, or use --chunks-only", e);
    } catch (TableNotFoundException e) {
      throw new RefusedException(
          "table " + e.getMessage() + " was dropped meanwhile; run again", e);
    }
  }

  private void scanSnapshot(Snapshot snapshot) throws IOException {
    try {
      List<StoreFileTask.Part> parts = files.storeFiles(snapshot.name(), readFiles);
      runner.run("mark " + snapshot.name(), context, new StoreFileTask(owner), parts, reached);
      parts.forEach(part -> readFiles.addAll(part.links()));
    } catch (IOException e) {
      if (Catalog.atRest(context, files).contains(snapshot)) {
        throw HBaseFiles.unreadable(snapshot.name(), e);
      }
    }
  }

  record TableTask(UUID owner, boolean flush) implements RegionTask<ObjectId> {
    @Override
    public void run(JobContext context, RowRange rows, Sink<ObjectId> findings) throws IOException {
      new StoredCells(context, rows).kept(cell -> report(rows.tableName(), cell, owner, findings));
      if (flush) {
        // An unlogged write may hide an envelope at its own timestamp, which a crash would bare.
        new RegionStores(context, context.admin().getDescriptor(rows.tableName())).flush(rows);
      }
    }
  }
}
