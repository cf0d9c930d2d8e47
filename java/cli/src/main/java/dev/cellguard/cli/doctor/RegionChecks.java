package dev.cellguard.cli.doctor;

import static dev.cellguard.jobs.Units.count;
import static dev.cellguard.jobs.Units.percent;

import dev.cellguard.internal.maintenance.Threads;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.hadoop.hbase.ClusterMetrics;
import org.apache.hadoop.hbase.RegionMetrics;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.master.RegionState;
import org.apache.hadoop.hbase.util.Bytes;

/** Judges where regions are, and which of them take the writes. */
final class RegionChecks {
  private static final Duration SECOND_LOOK = Duration.ofSeconds(5);
  private static final double CROWDED_RATIO = 1.5;
  private static final int CROWDED_EXCESS = 3;
  private static final double HOT_SHARE = 0.9;
  private static final long MIN_WRITES = 1_000;

  private final ClusterMetrics cluster;
  private final List<Server> servers;
  private final Predicate<TableName> wanted;
  private final Diagnosis diagnosis;

  RegionChecks(
      ClusterMetrics cluster,
      List<Server> servers,
      Predicate<TableName> wanted,
      Diagnosis diagnosis) {
    this.cluster = cluster;
    this.servers = servers;
    this.wanted = wanted;
    this.diagnosis = diagnosis;
  }

  /** Healthy regions move too, and a failing one's time stamp is renewed by every retry. */
  void transitions(Admin admin) throws IOException {
    Set<String> moving =
        cluster.getRegionStatesInTransition().stream()
            .map(RegionState::getRegion)
            .filter(region -> wanted.test(region.getTable()) || region.getTable().isSystemTable())
            .map(RegionInfo::getEncodedName)
            .collect(Collectors.toSet());
    if (moving.isEmpty()) {
      return;
    }
    Threads.sleep(SECOND_LOOK);
    ClusterMetrics later =
        admin.getClusterMetrics(EnumSet.of(ClusterMetrics.Option.REGIONS_IN_TRANSITION));
    for (RegionState state : later.getRegionStatesInTransition()) {
      RegionInfo region = state.getRegion();
      if (moving.contains(region.getEncodedName())) {
        diagnosis.found(
            Check.REGIONS_IN_TRANSITION,
            "region " + region.getEncodedName(),
            ("In transition for over " + SECOND_LOOK.toSeconds() + " s, and now ")
                + (state.getState() + ". Requests for these rows of " + region.getTable())
                + " wait or fail.");
      }
    }
  }

  void placementAndWrites() throws IOException {
    Map<String, Integer> regionsByServer = new TreeMap<>();
    Map<TableName, Map<String, Integer>> byTable = new HashMap<>();
    Map<TableName, NavigableMap<byte[], Long>> writesByStart = new HashMap<>();
    for (Server server : servers) {
      for (RegionMetrics region : server.load().getRegionMetrics().values()) {
        regionsByServer.merge(server.name(), 1, Integer::sum);
        TableName table = RegionInfo.getTable(region.getRegionName());
        if (wanted.test(table)) {
          byTable
              .computeIfAbsent(table, unused -> new TreeMap<>())
              .merge(server.name(), 1, Integer::sum);
          writesByStart
              .computeIfAbsent(table, unused -> new TreeMap<>(Bytes.BYTES_COMPARATOR))
              .merge(
                  RegionInfo.getStartKey(region.getRegionName()), server.writes(region), Long::sum);
        }
      }
    }
    writesByStart.forEach(this::hotLastRegion);
    if (cluster.getMasterCoprocessorNames().contains("RSGroupAdminEndpoint")) {
      diagnosis.missed(
          Doctor.CLUSTER, "server groups place regions unevenly by design", Check.UNEVEN_PLACEMENT);
    } else if (!regionsByServer.isEmpty()) {
      crowding(Doctor.CLUSTER, regionsByServer);
      byTable.forEach((table, regions) -> crowding("table " + table, regions));
    }
  }

  private void crowding(String where, Map<String, Integer> regionsByServer) {
    Map.Entry<String, Integer> fullest =
        Collections.max(regionsByServer.entrySet(), Map.Entry.comparingByValue());
    int regions = regionsByServer.values().stream().mapToInt(Integer::intValue).sum();
    double fair = (double) regions / servers.size();
    if (fullest.getValue() > CROWDED_RATIO * fair && fullest.getValue() >= fair + CROWDED_EXCESS) {
      diagnosis.found(
          Check.UNEVEN_PLACEMENT,
          where,
          (fullest.getKey() + ", one of " + count(servers.size(), "server") + ", has ")
              + (count(fullest.getValue()) + " of the " + count(regions, "region") + ".")
              + (Boolean.FALSE.equals(cluster.getBalancerOn()) ? " The balancer is off." : ""));
    }
  }

  private void hotLastRegion(TableName table, NavigableMap<byte[], Long> writesByStart) {
    long writes = writesByStart.values().stream().mapToLong(Long::longValue).sum();
    long last = writesByStart.lastEntry().getValue();
    if (writesByStart.size() > 1 && writes >= MIN_WRITES && last >= HOT_SHARE * writes) {
      diagnosis.found(
          Check.HOT_LAST_REGION,
          "table " + table,
          ("The last of " + count(writesByStart.size(), "region") + " took ")
              + (percent((double) last / writes) + " of " + count(writes, "write"))
              + ". That is the mark of row keys that grow with time.");
    }
  }
}
