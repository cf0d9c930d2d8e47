package dev.cellguard.internal.retry;

import static java.util.Objects.requireNonNull;

import dev.cellguard.internal.backend.RegionLookupException;
import dev.cellguard.internal.concurrent.Futures;
import dev.cellguard.internal.monitor.Monitor;
import dev.cellguard.metrics.Metric;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Predicate;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.NotServingRegionException;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.TableNotEnabledException;
import org.apache.hadoop.hbase.TableNotFoundException;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The regions that are away, each with one <i>gate</i> at which its requests wait while one probe
 * at a time asks for it.
 *
 * <p>A failure does not say which region it concerns, so new waits gather at their table's gate
 * without a region. Its probe looks one of their rows up. The gate then takes that region's range,
 * and the rows outside it move on to a new gate without a region. A split or merge is handled the
 * same way. Only a gate whose probe has found the region absent holds up new requests, so a stale
 * cached location costs one probe and is not logged.
 *
 * <p>Locking: this object's lock guards every gate. HBase and waiters are called outside it, and
 * {@link #absenceOf}, which every request passes, takes no lock.
 */
final class RegionGates {
  /** How often waits are checked against their timeouts. A wait ends early by up to this much. */
  static final long SWEEP_INTERVAL_MS = 50;

  private static final Logger LOG = LoggerFactory.getLogger(RegionGates.class);

  /** How long past its limit a wait gives a slow lookup to answer. */
  private static final long LOOKUP_GRACE_MS = 5_000;

  private final Scheduler scheduler;
  private final Regions regions;

  /** By {@link #key} of their first row. */
  private final ConcurrentNavigableMap<byte[], Gate> located =
      new ConcurrentSkipListMap<>(Bytes.BYTES_COMPARATOR);

  private final Map<TableName, Gate> unlocated = new LinkedHashMap<>();
  private long arrivals;
  private boolean sweeping;
  private boolean closed;

  /** The owner of rows that wait, which it knows by their places in its list. It must not block. */
  interface Waiter {
    /** Tells whether anyone still cares about a row. This is called under the gates' lock. */
    boolean isWanted(int place);

    /** Says that some rows' region is back, or else why their wait is over. Once for each row. */
    void waited(List<Integer> places, @Nullable Throwable failure);
  }

  /** One row of one waiter. */
  private static final class Wait {
    final Waiter waiter;
    final int place;
    final byte[] row;
    final long arrival;
    final long startMs;
    final long limitMs;
    final long timeoutMs;

    Wait(
        Waiter waiter,
        int place,
        byte[] row,
        long arrival,
        long startMs,
        long limitMs,
        long timeoutMs) {
      this.waiter = waiter;
      this.place = place;
      this.row = row;
      this.arrival = arrival;
      this.startMs = startMs;
      this.limitMs = limitMs;
      this.timeoutMs = Math.min(timeoutMs, limitMs + LOOKUP_GRACE_MS);
    }
  }

  private static final class Gate {
    final TableName table;
    final long closedMs;
    final RetryPolicy.Probes probes = new RetryPolicy.Probes();
    List<Wait> waits = new ArrayList<>();

    /** The row that probes ask for. */
    byte[] row;

    /** When somebody last waited here. */
    long wantedMs;

    /** Set when the gate is taken out of use, which ends its probes. */
    boolean retired;

    /** Null until a lookup succeeds. */
    volatile @Nullable RegionInfo region;

    /** Why the last probe failed, or null if none has. */
    volatile @Nullable Throwable absence;

    Gate(TableName table, byte[] row, long nowMs) {
      this.table = table;
      this.row = row;
      this.closedMs = nowMs;
      this.wantedMs = nowMs;
    }

    List<Wait> remove(Predicate<Wait> matches) {
      List<Wait> all = waits;
      List<Wait> removed = new ArrayList<>();
      waits = new ArrayList<>();
      all.forEach(wait -> (matches.test(wait) ? removed : waits).add(wait));
      return removed;
    }

    @Override
    public String toString() {
      RegionInfo known = region;
      return known != null
          ? "Region " + known.getRegionNameAsString()
          : "A region of " + table + " that cannot be looked up";
    }
  }

  RegionGates(Scheduler scheduler, Regions regions) {
    this.scheduler = scheduler;
    this.regions = regions;
  }

  /** Returns why a row's region is known to be away, or null. It is cheap while none is. */
  @Nullable Throwable absenceOf(TableName table, byte[] row) {
    Gate gate = located.isEmpty() ? null : covering(table, row);
    return gate == null ? null : gate.absence;
  }

  /**
   * Holds rows until a probe finds their regions. A wait fails with the first probe that began
   * after it and fails past {@code limitMs}, and at the latest after {@code timeoutMs}.
   */
  void await(TableName table, List<byte[]> rows, Waiter waiter, long limitMs, long timeoutMs) {
    List<Wait> waits = new ArrayList<>(rows.size());
    long nowMs = scheduler.nowMs();
    synchronized (this) {
      for (byte[] row : rows) {
        waits.add(new Wait(waiter, waits.size(), row, arrivals++, nowMs, limitMs, timeoutMs));
      }
      if (!closed && timeoutMs > SWEEP_INTERVAL_MS) {
        waits.forEach(wait -> admit(table, wait));
        keepSweeping();
        return;
      }
    }
    end(waits, timeoutMs > SWEEP_INTERVAL_MS ? closedException() : unanswered(table));
  }

  void close() {
    List<Wait> waits = new ArrayList<>();
    synchronized (this) {
      closed = true;
      all().forEach(gate -> waits.addAll(retire(gate)));
    }
    end(waits, closedException());
  }

  private static IOException closedException() {
    return new DoNotRetryIOException("The connection is closed");
  }

  private static IOException unanswered(TableName table) {
    return new NotServingRegionException("A region of " + table + " has not answered a probe");
  }

  /** No table's name has a zero byte, so each table's keys stand together. */
  private static byte[] key(TableName table, byte[] row) {
    return Bytes.add(table.getName(), new byte[1], row);
  }

  private List<Gate> all() {
    List<Gate> gates = new ArrayList<>(located.values());
    gates.addAll(unlocated.values());
    return gates;
  }

  private @Nullable Gate covering(TableName table, byte[] row) {
    Map.Entry<byte[], Gate> entry = located.floorEntry(key(table, row));
    Gate gate = entry == null ? null : entry.getValue();
    return gate != null && gate.table.equals(table) && requireNonNull(gate.region).containsRow(row)
        ? gate
        : null;
  }

  private void admit(TableName table, Wait wait) {
    Gate gate = covering(table, wait.row);
    gate = gate != null ? gate : unlocated.get(table);
    if (gate == null) {
      Gate fresh = new Gate(table, wait.row, scheduler.nowMs());
      unlocated.put(table, fresh);
      scheduler.after(0, () -> probe(fresh));
      gate = fresh;
    }
    gate.waits.add(wait);
    gate.wantedMs = Math.max(gate.wantedMs, wait.startMs);
  }

  private void probe(Gate gate) {
    long startMs = scheduler.nowMs();
    byte[] row;
    synchronized (this) {
      if (gate.retired) {
        return;
      }
      if (gate.region == null && !gate.waits.isEmpty()) {
        // The newest every other time, else any: a hole in hbase:meta must not hide other rows.
        long seed = scheduler.nextSeed() >>> 1;
        int count = gate.waits.size();
        gate.row = gate.waits.get(seed % 2 == 0 ? count - 1 : (int) (seed / 2 % count)).row;
      }
      row = gate.row;
    }
    // The last failure emptied the cache, so this finds the region where it is now.
    Futures.onDone(
        regions.locate(gate.table, row),
        (location, failure) -> {
          if (failure != null) {
            probed(gate, RegionLookupException.of(failure), startMs);
          } else if (adopt(gate, location.getRegion())) {
            Futures.onDone(
                regions.probe(gate.table, Regions.probeOf(row)),
                (reply, error) -> probed(gate, error, startMs));
          }
        });
  }

  /** Gives a gate the region that its row is in. Returns false if another gate takes its place. */
  private synchronized boolean adopt(Gate gate, RegionInfo region) {
    RegionInfo known = gate.region;
    if (gate.retired || (known != null && known.getEncodedName().equals(region.getEncodedName()))) {
      return !gate.retired;
    }
    List<Wait> waits = retire(gate);
    byte[] key = key(gate.table, region.getStartKey());
    Gate keeper = located.getOrDefault(key, gate);
    waits.addAll(keeper.remove(wait -> true));
    keeper.retired = false;
    keeper.region = region;
    keeper.row = gate.row;
    located.put(key, keeper);
    waits.sort(Comparator.comparingLong(wait -> wait.arrival));
    waits.forEach(wait -> admit(gate.table, wait));
    return keeper == gate;
  }

  private synchronized List<Wait> retire(Gate gate) {
    gate.retired = true;
    RegionInfo region = gate.region;
    if (region != null) {
      located.remove(key(gate.table, region.getStartKey()), gate);
    } else {
      unlocated.remove(gate.table, gate);
    }
    return gate.remove(wait -> true);
  }

  private void probed(Gate gate, @Nullable Throwable error, long startMs) {
    if (error == null) {
      open(gate, "is back", null);
      return;
    }
    RetryPolicy.Verdict verdict;
    synchronized (this) {
      long nowMs = scheduler.nowMs();
      long idleMs = gate.waits.isEmpty() ? nowMs - gate.wantedMs : 0;
      verdict = gate.probes.after(error, nowMs - gate.closedMs, idleMs, scheduler.nextSeed());
    }
    Throwable cause = Fault.causeOf(error);
    switch (verdict) {
      case OPEN:
        open(gate, cause instanceof TableNotFoundException ? "was dropped" : "is back", null);
        break;
      case ABANDON:
        open(gate, "is no longer waited for", null);
        break;
      case CHECK_TABLE:
        // If this fails, the next probe meets the same trouble, or finds that the table is gone.
        Futures.onDone(
            regions.isDisabled(gate.table),
            (disabled, failure) -> {
              if (failure == null && disabled) {
                String message = gate.table + " is disabled.";
                open(gate, "turns out to be disabled", new TableNotEnabledException(message));
              } else {
                stayClosed(gate, error, startMs);
              }
            });
        break;
      default:
        stayClosed(gate, error, startMs);
    }
  }

  private void open(Gate gate, String how, @Nullable Throwable failure) {
    List<Wait> waits;
    synchronized (this) {
      if (gate.retired) {
        return;
      }
      waits = retire(gate);
    }
    if (gate.absence != null) {
      long ageMs = scheduler.nowMs() - gate.closedMs;
      Monitor.of(gate.table).record(Metric.OUTAGE_MILLIS, ageMs);
      LOG.info("{} {} after {} ms", gate, how, ageMs);
    }
    end(waits, failure);
  }

  private void stayClosed(Gate gate, Throwable error, long probeStartMs) {
    if (gate.absence == null) {
      String type = Fault.causeOf(error).getClass().getSimpleName();
      LOG.warn("{} is away ({}); its requests wait", gate, type);
    }
    gate.absence = error;
    long nowMs = scheduler.nowMs();
    List<Wait> expired;
    synchronized (this) {
      expired =
          gate.remove(wait -> probeStartMs >= wait.startMs && nowMs - wait.startMs >= wait.limitMs);
      scheduler.after(gate.probes.pauseMs(), () -> probe(gate));
    }
    end(expired, error);
  }

  private void keepSweeping() {
    if (!sweeping) {
      sweeping = true;
      scheduler.after(SWEEP_INTERVAL_MS, this::sweep);
    }
  }

  /** Ends the waits that would time out before the next sweep, and those that nobody wants. */
  private void sweep() {
    List<Runnable> ends = new ArrayList<>();
    synchronized (this) {
      sweeping = false;
      long nowMs = scheduler.nowMs();
      for (Gate gate : all()) {
        if (gate.waits.isEmpty()) {
          continue;
        }
        gate.wantedMs = nowMs;
        keepSweeping();
        List<Wait> over =
            gate.remove(
                wait ->
                    nowMs + SWEEP_INTERVAL_MS - wait.startMs >= wait.timeoutMs
                        || !wait.waiter.isWanted(wait.place));
        Throwable absence = gate.absence;
        if (!over.isEmpty()) {
          ends.add(() -> end(over, absence != null ? absence : unanswered(gate.table)));
        }
      }
    }
    ends.forEach(Runnable::run);
  }

  private static void end(List<Wait> waits, @Nullable Throwable failure) {
    Map<Waiter, List<Integer>> places = new LinkedHashMap<>();
    for (Wait wait : waits) {
      places.computeIfAbsent(wait.waiter, unused -> new ArrayList<>()).add(wait.place);
    }
    places.forEach((waiter, own) -> waiter.waited(own, failure));
  }
}
