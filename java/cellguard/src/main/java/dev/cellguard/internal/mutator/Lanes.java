package dev.cellguard.internal.mutator;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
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
 * The rows that are ready to go, sorted by where they go, so that a slow destination holds up only
 * its own. Guarded by the {@link Courier}.
 *
 * <p>A single attempt fails at once for an absent region, so the regions of a server can share a
 * lane and its requests. Stock retries block instead, so writes that use them get a lane per
 * region. A stale entry here costs only efficiency: the stock client does the real routing.
 */
final class Lanes {
  /** Keeps a server busy while replies and new requests are on their way. */
  private static final int BATCHES_PER_LANE = 4;

  /** Bounds the threads. Each of the two kinds of lane has this many, so neither starves. */
  private static final int BATCHES_PER_KIND = 32;

  /** Rows with one destination. */
  static final class Lane {
    final Deque<RowQueue> ready = new ArrayDeque<>();
    private final int kind;
    private int batches;

    private Lane(boolean ofRegion) {
      this.kind = ofRegion ? 1 : 0;
    }
  }

  private static final class Region {
    final RegionInfo info;
    final Lane shared;
    final Lane own = new Lane(true);

    Region(RegionInfo info, Lane shared) {
      this.info = info;
      this.shared = shared;
    }
  }

  private final boolean hasQuickPath;
  private final NavigableMap<byte[], Region> regions = new TreeMap<>(Bytes.BYTES_COMPARATOR);
  private final Map<ServerName, Lane> servers = new HashMap<>();

  /** The lanes with ready rows, the one served longest ago first. */
  private final Set<Lane> waiting = new LinkedHashSet<>();

  private final int[] batchesOfKind = new int[2];

  Lanes(boolean hasQuickPath) {
    this.hasQuickPath = hasQuickPath;
  }

  /** Queues a row. Returns false if its region is not known. */
  boolean offer(RowQueue row) {
    Region region = regionOf(row.row);
    if (region == null) {
      return false;
    }
    boolean quick = hasQuickPath && !requireNonNull(row.head).kind.hasNonce();
    Lane lane = quick ? region.shared : region.own;
    if (lane.ready.isEmpty()) {
      waiting.add(lane);
    }
    lane.ready.add(row);
    return true;
  }

  boolean knows(byte[] row) {
    return regionOf(row) != null;
  }

  void learn(HRegionLocation location) {
    RegionInfo info = location.getRegion();
    NavigableMap<byte[], Region> later = regions.tailMap(info.getStartKey(), true);
    (info.isLast() ? later : later.headMap(info.getEndKey())).clear();
    Lane shared = servers.computeIfAbsent(location.getServerName(), unused -> new Lane(false));
    regions.put(info.getStartKey(), new Region(info, shared));
  }

  void forget(byte[] row) {
    Region region = regionOf(row);
    if (region != null) {
      regions.remove(region.info.getStartKey());
    }
  }

  /** Returns a lane that may send a batch now, which must be followed by {@link #taken}. */
  @Nullable Lane poll() {
    for (Lane lane : waiting) {
      if (lane.batches < BATCHES_PER_LANE && batchesOfKind[lane.kind] < BATCHES_PER_KIND) {
        waiting.remove(lane);
        return lane;
      }
    }
    return null;
  }

  /** Notes that rows were taken from a lane, and whether they make a batch. */
  void taken(Lane lane, boolean sent) {
    count(lane, sent ? 1 : 0);
    if (!lane.ready.isEmpty()) {
      waiting.add(lane);
    }
  }

  void finished(Lane lane) {
    count(lane, -1);
  }

  void clear() {
    waiting.forEach(lane -> lane.ready.clear());
    waiting.clear();
  }

  private void count(Lane lane, int change) {
    lane.batches += change;
    batchesOfKind[lane.kind] += change;
  }

  private @Nullable Region regionOf(byte[] row) {
    Map.Entry<byte[], Region> entry = regions.floorEntry(row);
    if (entry == null) {
      return null;
    }
    byte[] end = entry.getValue().info.getEndKey();
    return end.length == 0 || Bytes.compareTo(row, end) < 0 ? entry.getValue() : null;
  }
}
