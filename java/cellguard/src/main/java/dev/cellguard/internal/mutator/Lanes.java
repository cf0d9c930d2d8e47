package dev.cellguard.internal.mutator;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hadoop.hbase.HRegionLocation;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * The rows that are ready to go, in one <i>lane</i> for each region, so that a slow or absent
 * region holds up only its own. A batch takes from the lanes of one server. A stale entry here
 * costs only efficiency, since the stock client does the real routing. Guarded by the {@link
 * MutationSender}.
 */
final class Lanes {
  private final SendLimits limits;
  private final NavigableMap<byte[], Lane> byStartKey = new TreeMap<>(Bytes.BYTES_COMPARATOR);

  /** Also has forgotten lanes with batches under way, so that a lookup cannot start a second. */
  private final Map<String, Lane> byName = new HashMap<>();

  private final Map<ServerName, Server> servers = new HashMap<>();

  /** For rows whose lookup has failed. The retry engine sorts them by region as it can. */
  private final Lane strays = new Lane(null, new Server());

  /** The lanes with ready rows, the one served longest ago first. */
  private final Set<Lane> waiting = new LinkedHashSet<>();

  private int requests;

  /** Counts the requests under way to one server. */
  static final class Server {
    private int requests;
  }

  /** The rows of one region. */
  static final class Lane {
    private final Deque<RowQueue> ready = new ArrayDeque<>();
    private final @Nullable RegionInfo region;
    private Server server;
    private int batches;

    private Lane(@Nullable RegionInfo region, Server server) {
      this.region = region;
      this.server = server;
    }
  }

  Lanes(SendLimits limits) {
    this.limits = limits;
  }

  /** Queues a row. Returns false if its region is not known. */
  boolean offer(RowQueue row) {
    Map.Entry<byte[], Lane> entry = byStartKey.floorEntry(row.row);
    if (entry == null || !requireNonNull(entry.getValue().region).containsRow(row.row)) {
      return false;
    }
    enqueue(entry.getValue(), row);
    return true;
  }

  void offerStray(RowQueue row) {
    enqueue(strays, row);
  }

  private void enqueue(Lane lane, RowQueue row) {
    if (lane.ready.isEmpty()) {
      waiting.add(lane);
    }
    lane.ready.add(row);
  }

  void learn(HRegionLocation location) {
    RegionInfo region = location.getRegion();
    NavigableMap<byte[], Lane> later = byStartKey.tailMap(region.getStartKey(), true);
    (region.isLast() ? later : later.headMap(region.getEndKey())).clear();
    Server server = servers.computeIfAbsent(location.getServerName(), unused -> new Server());
    Lane lane = byName.computeIfAbsent(region.getEncodedName(), unused -> new Lane(region, server));
    lane.server = server;
    byStartKey.put(region.getStartKey(), lane);
  }

  /** Forgets where a lane's region is, and returns its ready rows, to be looked up again. */
  List<RowQueue> forget(Lane lane) {
    if (lane.region == null) {
      return new ArrayList<>();
    }
    byStartKey.remove(lane.region.getStartKey(), lane);
    if (lane.batches == 0) {
      byName.remove(lane.region.getEncodedName(), lane);
    }
    List<RowQueue> rows = new ArrayList<>(lane.ready);
    lane.ready.clear();
    waiting.remove(lane);
    return rows;
  }

  /** Takes the rows of the next batch that the limits allow, or returns null. */
  @Nullable MutationBatch poll(long maxWrites, long maxBytes) {
    MutationBatch batch = null;
    List<Lane> served = new ArrayList<>();
    for (Lane lane : requests < limits.total ? waiting : Collections.<Lane>emptySet()) {
      boolean isFree = lane == strays || lane.batches < limits.perRegion;
      if (batch == null && isFree && lane.server.requests < limits.perServer) {
        batch = new MutationBatch(lane.server, maxWrites, maxBytes);
      }
      if (batch != null && isFree && lane.server == batch.server && batch.take(lane, lane.ready)) {
        lane.batches++;
        served.add(lane);
      }
    }
    for (Lane lane : served) {
      waiting.remove(lane);
      if (!lane.ready.isEmpty()) {
        waiting.add(lane);
      }
    }
    if (batch != null) {
      batch.server.requests++;
      requests++;
    }
    return batch;
  }

  /** Notes that a batch no longer keeps its server busy. */
  void release(Server server) {
    server.requests--;
    requests--;
  }

  /** Notes that a batch's rows of one region are settled. */
  void release(Lane lane) {
    lane.batches--;
  }

  void clear() {
    waiting.forEach(lane -> lane.ready.clear());
    waiting.clear();
  }
}
