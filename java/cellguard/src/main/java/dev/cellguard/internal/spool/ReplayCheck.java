package dev.cellguard.internal.spool;

import static java.util.stream.Collectors.toList;

import dev.cellguard.internal.spool.Spool.Entry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.HRegionLocation;
import org.apache.hadoop.hbase.RegionMetrics;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.TableNotFoundException;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.RegionLocator;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.security.AccessDeniedException;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Decides which of a table's spooled writes can be sent without undoing a newer write.
 *
 * <p>A Put keeps its old timestamp, so a newer delete's marker hides it. That takes two things: the
 * marker must still be there, which {@link RegionFiles} or the table's settings must show, and it
 * must hide later Puts, which it does not under {@code NEW_VERSION_BEHAVIOR}. Where the schema
 * cannot be read, the rows are searched for {@link DeleteMarkers} instead.
 *
 * <p>A Delete is safe but under {@code NEW_VERSION_BEHAVIOR}, where it would take a newer Put that
 * names an old timestamp.
 *
 * <p>An instance serves one pass, since it keeps the schema and the places of the regions.
 */
final class ReplayCheck {
  private static final String KEEP_MARKERS = "hbase.hstore.time.to.purge.deletes";
  private static final String STORE_ENGINE = "hbase.hstore.engine.class";

  private final Connection stock;
  private final TableName table;
  private final NavigableMap<byte[], HRegionLocation> regions =
      new TreeMap<>(Bytes.BYTES_COMPARATOR);

  /** What holds for every write, if the table cannot take any. */
  private @Nullable ReplayVerdict ofTable;

  private @Nullable TableDescriptor schema;

  /** Why the schema could not be read, if a later pass may have more luck. */
  private @Nullable IOException masterFailure;

  ReplayCheck(Connection stock, TableName table) {
    this.stock = stock;
    this.table = table;
    try (Admin admin = stock.getAdmin();
        RegionLocator locator = stock.getRegionLocator(table)) {
      if (admin.isTableDisabled(table)) {
        ofTable = ReplayVerdict.quarantine("the table is disabled");
        return;
      }
      for (HRegionLocation location : locator.getAllRegionLocations()) {
        if (location != null
            && location.getRegion().getReplicaId() == RegionInfo.DEFAULT_REPLICA_ID) {
          regions.put(location.getRegion().getStartKey(), location);
        }
      }
      readSchema(admin);
    } catch (TableNotFoundException e) {
      ofTable = ReplayVerdict.quarantine("the table does not exist");
    } catch (IOException e) {
      ofTable = ReplayVerdict.waitFor("the regions of " + table + " cannot be found: " + e);
    }
  }

  /** Returns a verdict for each write. */
  List<ReplayVerdict> judge(List<Entry> entries) {
    if (ofTable != null) {
      return Collections.nCopies(entries.size(), ofTable);
    }
    IdentityHashMap<HRegionLocation, List<Entry>> byRegion = new IdentityHashMap<>();
    Map<Entry, ReplayVerdict> verdicts = new HashMap<>();
    for (Entry entry : entries) {
      Map.Entry<byte[], HRegionLocation> found = regions.floorEntry(entry.mutation.getRow());
      if (found != null && found.getValue().getRegion().containsRow(entry.mutation.getRow())) {
        byRegion.computeIfAbsent(found.getValue(), region -> new ArrayList<>()).add(entry);
      }
    }
    // Markers first: one that a compaction drops after the search shows in the files.
    if (schema == null) {
      byRegion.values().forEach(ofRegion -> searchForMarkers(ofRegion, verdicts));
    }
    Map<ServerName, List<RegionMetrics>> servers = new HashMap<>();
    byRegion.forEach(
        (location, ofRegion) -> {
          RegionFiles files = filesOf(location, servers);
          if (files != null) {
            ofRegion.forEach(entry -> verdicts.putIfAbsent(entry, judge(entry, files)));
          }
        });
    ReplayVerdict away = ReplayVerdict.waitFor("a region of " + table + " is away");
    return entries.stream().map(entry -> verdicts.getOrDefault(entry, away)).collect(toList());
  }

  private ReplayVerdict judge(Entry entry, RegionFiles files) {
    if (!entry.released && touchesNewVersionBehavior(entry.mutation)) {
      return ReplayVerdict.quarantine("under NEW_VERSION_BEHAVIOR they could undo newer writes");
    }
    if (!isAtRisk(entry)) {
      return ReplayVerdict.SEND;
    }
    for (Cell cell : Payloads.cellsOf(entry.mutation)) {
      ColumnFamilyDescriptor family =
          schema == null ? null : schema.getColumnFamily(CellUtil.cloneFamily(cell));
      if (files.createdAfter(entry.stamp) && !hasOlderRegion(entry.stamp)) {
        return ReplayVerdict.quarantine(
            "every region is younger than they are, so the table may have been truncated");
      }
      if (!keepsMarkersOver(cell, family)
          && !files.keptMarkersSince(entry.stamp, flagsLast(family))) {
        return unlessMasterIsAway(
            "a compaction may have dropped a newer delete that should hide them; a table with "
                + (KEEP_MARKERS + " rules that out"));
      }
    }
    return ReplayVerdict.SEND;
  }

  /** A Delete that names no family is for all of them. */
  private boolean touchesNewVersionBehavior(Mutation mutation) {
    Set<byte[]> named = mutation.getFamilyCellMap().keySet();
    return schema != null
        && Arrays.stream(schema.getColumnFamilies())
            .filter(ColumnFamilyDescriptor::isNewVersionBehavior)
            .anyMatch(family -> named.isEmpty() || named.contains(family.getName()));
  }

  private static boolean isAtRisk(Entry entry) {
    return entry.mutation instanceof Put && !entry.released;
  }

  private boolean hasOlderRegion(long stamp) {
    return regions.values().stream().anyMatch(it -> it.getRegion().getRegionId() <= stamp);
  }

  /** A marker that hides the cell is no older than the cell, and its age is what HBase goes by. */
  private boolean keepsMarkersOver(Cell cell, @Nullable ColumnFamilyDescriptor family) {
    String keptMs = setting(family, KEEP_MARKERS);
    return keptMs != null
        && keptMs.matches("\\d{1,18}")
        && System.currentTimeMillis() - cell.getTimestamp() < Long.parseLong(keptMs);
  }

  /** A file whose cells have expired is removed, and other engines drop markers without a flag. */
  private boolean flagsLast(@Nullable ColumnFamilyDescriptor family) {
    return family != null
        && family.getTimeToLive() == HConstants.FOREVER
        && setting(family, STORE_ENGINE) == null;
  }

  /** Looks where a server does, with the client's configuration standing for the server's. */
  private @Nullable String setting(@Nullable ColumnFamilyDescriptor family, String key) {
    String value = null;
    if (family != null && schema != null) {
      value = Bytes.toString(family.getValue(Bytes.toBytes(key)));
      value = value == null ? family.getConfigurationValue(key) : value;
      value = value == null ? schema.getValue(key) : value;
    }
    value = value == null ? stock.getConfiguration().get(key) : value;
    return value == null ? null : value.trim();
  }

  private ReplayVerdict unlessMasterIsAway(String reason) {
    return masterFailure == null
        ? ReplayVerdict.quarantine(reason)
        : ReplayVerdict.waitFor("the schema of " + table + " cannot be read: " + masterFailure);
  }

  private void readSchema(Admin admin) {
    try {
      schema = admin.getDescriptor(table);
    } catch (IOException e) {
      masterFailure = isDenied(e) ? null : e;
    }
  }

  private void searchForMarkers(List<Entry> ofRegion, Map<Entry, ReplayVerdict> verdicts) {
    List<Entry> puts = ofRegion.stream().filter(ReplayCheck::isAtRisk).collect(toList());
    try {
      for (Entry deleted : DeleteMarkers.deletedSince(stock, puts)) {
        verdicts.put(deleted, unlessMasterIsAway("a newer delete covers a cell of each"));
      }
    } catch (IOException e) {
      ReplayVerdict verdict =
          isDenied(e)
              ? ReplayVerdict.quarantine(
                  "this user may not read the table, to look for newer deletes")
              : ReplayVerdict.waitFor("a region of " + table + " cannot be read: " + e);
      puts.forEach(put -> verdicts.put(put, verdict));
    }
  }

  /** Asks the region's own server, since the master's figures are seconds old. Null if away. */
  private @Nullable RegionFiles filesOf(
      HRegionLocation location, Map<ServerName, List<RegionMetrics>> servers) {
    if (location.getServerName() == null) {
      return null;
    }
    RegionInfo region = location.getRegion();
    for (RegionMetrics open : servers.computeIfAbsent(location.getServerName(), this::regionsOn)) {
      if (Bytes.equals(open.getRegionName(), region.getRegionName())) {
        return new RegionFiles(
            region.getRegionId(),
            open.getStoreCount(),
            open.getStoreFileCount(),
            open.getLastMajorCompactionTimestamp());
      }
    }
    return null;
  }

  private List<RegionMetrics> regionsOn(ServerName server) {
    try (Admin admin = stock.getAdmin()) {
      return admin.getRegionMetrics(server, table);
    } catch (IOException down) {
      return Collections.emptyList();
    }
  }

  private static boolean isDenied(@Nullable Throwable failure) {
    return failure != null
        && (failure instanceof AccessDeniedException || isDenied(failure.getCause()));
  }
}
