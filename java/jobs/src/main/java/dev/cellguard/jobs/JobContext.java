package dev.cellguard.jobs;

import dev.cellguard.Cellguard;
import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.maintenance.ClientSettings;
import dev.cellguard.internal.maintenance.Maintenance;
import dev.cellguard.internal.maintenance.StoredParts;
import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.TableNotEnabledException;
import org.apache.hadoop.hbase.TableNotFoundException;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.RegionLocator;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.security.SecurityCapability;
import org.apache.hadoop.hbase.filter.FilterList;
import org.apache.hadoop.hbase.filter.KeyOnlyFilter;
import org.apache.hadoop.hbase.replication.ReplicationPeerDescription;
import org.apache.hadoop.hbase.security.access.Permission;
import org.apache.hadoop.hbase.util.Bytes;

/** One cluster, as the tasks in one JVM reach it. */
public final class JobContext implements Closeable {
  private static final String REGION_REPLICAS =
      "org.apache.hadoop.hbase.replication.regionserver.RegionReplicaReplicationEndpoint";

  private final Connection stock;
  private final Connection guarded;
  private final Admin admin;
  private final Maintenance maintenance;

  /** Takes over a connection that is not guarded, and closes it even if this fails. */
  public JobContext(Connection stock) throws IOException {
    this.stock = stock;
    try {
      this.guarded = Cellguard.wrap(stock);
      this.maintenance = new Maintenance(guarded);
      this.admin = stock.getAdmin();
    } catch (IOException e) {
      stock.close();
      throw e;
    }
  }

  /** Connects, whether or not the configuration names the hook. */
  public static JobContext open(Configuration conf) throws IOException {
    return new JobContext(ConnectionFactory.createConnection(ClientSettings.withoutHooks(conf)));
  }

  /** Returns the connection that shows envelopes and chunks. */
  public Connection stock() {
    return stock;
  }

  /** Returns the connection that shows true values. */
  public Connection guarded() {
    return guarded;
  }

  /** Returns the cluster's admin, which the context closes. */
  public Admin admin() {
    return admin;
  }

  /** Returns the way to the stored form and the external root. */
  public Maintenance maintenance() {
    return maintenance;
  }

  /**
   * Lists every replication peer, also one that is disabled or is sent no table now, since it keeps
   * what it was sent before. The peer that feeds this cluster's own region replicas is none.
   */
  public List<ReplicationPeerDescription> peers() throws IOException {
    return admin.listReplicationPeers().stream()
        .filter(peer -> !REGION_REPLICAS.equals(peer.getPeerConfig().getReplicationEndpointImpl()))
        .toList();
  }

  /**
   * Returns the tables that were named, or if none was, all that are enabled.
   *
   * @param skipped hears of each table that is left out
   */
  public List<TableName> namedOrAll(Collection<TableName> named, Sink<String> skipped)
      throws IOException {
    List<TableName> tables = new ArrayList<>(new LinkedHashSet<>(named));
    for (TableName table : named.isEmpty() ? admin.listTableNames() : new TableName[0]) {
      if (admin.isTableEnabled(table)) {
        tables.add(table);
      } else {
        skipped.accept("table " + table + " is not enabled");
      }
    }
    return tables;
  }

  /** Cuts tables at their regions' starts, which leaves no gap even while one is splitting. */
  public List<RowRange> ranges(Collection<TableName> tables) throws IOException {
    List<RowRange> ranges = new ArrayList<>();
    for (TableName table : tables) {
      requireEnabled(table);
      ranges.addAll(cut(new RowRange(table.getNameAsString(), "", "")));
    }
    return ranges;
  }

  /** Cuts a range at the starts of the regions that it has now. */
  List<RowRange> cut(RowRange rows) throws IOException {
    byte[] first = Bytes.toBytesBinary(rows.start());
    byte[] after = Bytes.toBytesBinary(rows.end());
    NavigableSet<byte[]> starts = new TreeSet<>(Bytes.BYTES_COMPARATOR);
    try (RegionLocator locator = stock.getRegionLocator(rows.tableName())) {
      starts.addAll(List.of(locator.getStartKeys()));
    }
    starts.add(first);
    List<RowRange> ranges = new ArrayList<>();
    for (byte[] start : starts.tailSet(first)) {
      byte[] next = starts.higher(start);
      if (next == null || (after.length > 0 && Bytes.compareTo(next, after) >= 0)) {
        ranges.add(RowRange.of(rows.tableName(), start, after));
        break;
      }
      ranges.add(RowRange.of(rows.tableName(), start, next));
    }
    return ranges;
  }

  /** Throws unless this is a user's table that can be read now. */
  public void requireEnabled(TableName table) throws IOException {
    if (table.isSystemTable()) {
      throw new RefusedException(
          table + " is one of HBase's own tables, which Cellguard leaves be");
    }
    if (!admin.tableExists(table)) {
      throw new TableNotFoundException(table);
    }
    if (!admin.isTableEnabled(table)) {
      throw new TableNotEnabledException("table " + table + " is not enabled");
    }
  }

  /**
   * Passes on the stored cells that a scan returns.
   *
   * @return whether one scanner served it all, and so it shows one moment. A scanner that is opened
   *     again keeps its old read point, though versions may have been compacted away meanwhile.
   */
  public boolean scan(TableName name, Scan scan, Sink<Cell> cells) throws IOException {
    try (Table table = stock.getTable(name);
        ResultScanner scanner = table.getScanner(scan.setScanMetricsEnabled(true))) {
      for (Result part = scanner.next(); part != null; part = scanner.next()) {
        for (Cell cell : part.rawCells()) {
          cells.accept(cell);
        }
      }
      // Whatever a scanner makes of an interrupt, it must not pass for the end of the rows.
      if (Thread.currentThread().isInterrupted()) {
        throw new InterruptedIOException("Interrupted while scanning " + name);
      }
      return scanner.getScanMetrics().countOfRegions.get() == 1;
    }
  }

  /** Passes on, once each, the rows of a range that have a chunk in any family. */
  public void scanRowsWithChunks(RowRange rows, Sink<byte[]> found) throws IOException {
    AtomicReference<byte[]> previous = new AtomicReference<>();
    scan(
        rows.tableName(),
        rows.scan().setFilter(new FilterList(StoredParts.firstReservedCell(), new KeyOnlyFilter())),
        chunk -> {
          byte[] row = CellUtil.cloneRow(chunk);
          if (!Arrays.equals(previous.getAndSet(row), row)) {
            found.accept(row);
          }
        });
  }

  /** Refuses unless no cell is hidden from a user who holds these permissions, as this one does. */
  public void requireSight(List<Permission> needed) throws IOException {
    List<SecurityCapability> security = admin.getSecurityCapabilities();
    if (security.contains(SecurityCapability.CELL_VISIBILITY)) {
      throw new RefusedException(
          "this cluster has visibility labels, which may hide cells from any user, so nothing can"
              + " be removed safely");
    }
    if (security.contains(SecurityCapability.AUTHORIZATION)
        && admin.hasUserPermissions(needed).contains(false)) {
      throw new RefusedException(
          "cells may be hidden from this user; run as one who has been granted " + needed);
    }
  }

  /** Refuses unless this user sees every cell of the tables. */
  public void requireSightOf(Collection<TableName> tables) throws IOException {
    requireSight(
        tables.stream()
            .map(table -> Permission.newBuilder(table).withActions(Permission.Action.READ).build())
            .toList());
  }

  @Override
  public void close() throws IOException {
    try (guarded) {
      admin.close();
    }
  }
}
