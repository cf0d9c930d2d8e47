package dev.cellguard.internal.outage;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.cellguard.internal.monitor.Monitor;
import dev.cellguard.metrics.Metric;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.HRegionLocation;
import org.apache.hadoop.hbase.NotServingRegionException;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.TableNotEnabledException;
import org.apache.hadoop.hbase.TableNotFoundException;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The regions of one table that are away, each with one gate at which its requests wait.
 *
 * <p>A failure does not say which region it concerns, so new waits gather at a gate without a
 * region. Its probe looks one of their rows up. The gate then takes that region's range, and the
 * waits outside it move on to the next gate without a region. A split or merge is handled the same
 * way. Only a gate whose probe has failed holds up new requests, so a stale cached location costs
 * one probe and is not logged.
 */
public final class Gates {
  private static final Logger LOG = LoggerFactory.getLogger(Gates.class);

  /** How long past its limit a wait gives a slow probe to answer. */
  private static final long PROBE_GRACE_NANOS = SECONDS.toNanos(5);

  private static final long SWEEP_INTERVAL_MS = 50;

  private final TableName table;
  private final Prober prober;
  private final Background background;

  /** By start key. Written under the lock, read without. */
  private final ConcurrentNavigableMap<byte[], Gate> located =
      new ConcurrentSkipListMap<>(Bytes.BYTES_COMPARATOR);

  private @Nullable Gate unlocated;
  private boolean sweeping;
  private boolean closed;

  Gates(TableName table, Prober prober, Background background) {
    this.table = table;
    this.prober = prober;
    this.background = background;
  }

  /** Returns why a row's region is known to be away, or null. It is cheap while none is. */
  public @Nullable Throwable absenceOf(byte[] row) {
    Gate gate = located.isEmpty() ? null : covering(row);
    return gate == null ? null : gate.absence;
  }

  /** Finds a row's region and server. It blocks unless the stock client has them cached. */
  public HRegionLocation locate(byte[] row) throws IOException {
    return prober.locate(table, row);
  }

  /** Holds items, at least one, for as long as their regions are away. */
  public <T> void await(Waiter<T> waiter, List<T> items) {
    await(waiter, items, Long.MAX_VALUE, Long.MAX_VALUE);
  }

  /**
   * Holds items until a probe finds their regions. The wait fails at the first probe that began
   * after it and fails past {@code limitMs}, and at the latest after {@code timeoutMs}.
   */
  synchronized <T> void await(Waiter<T> waiter, List<T> items, long limitMs, long timeoutMs) {
    if (closed) {
      background.run(() -> waiter.failed(items, closedException()));
      return;
    }
    long limitNanos = Math.min(MILLISECONDS.toNanos(limitMs), Long.MAX_VALUE / 2);
    long timeoutNanos = Math.min(MILLISECONDS.toNanos(timeoutMs), limitNanos + PROBE_GRACE_NANOS);
    admit(new Wait<>(waiter, items, System.nanoTime(), limitNanos, timeoutNanos));
    if (!sweeping) {
      sweeping = true;
      background.runAfter(SWEEP_INTERVAL_MS, this::sweep);
    }
  }

  /** Completes when a probe has found the row's region, or fails as a wait does. */
  CompletableFuture<Object> passage(byte[] row, Budget budget) {
    CompletableFuture<Object> passage = new CompletableFuture<>();
    Waiter<byte[]> waiter =
        new Waiter<byte[]>() {
          @Override
          public byte[] rowOf(byte[] item) {
            return item;
          }

          @Override
          public boolean isWanted() {
            return !passage.isDone();
          }

          @Override
          public void released(List<byte[]> items) {
            passage.complete(row);
          }

          @Override
          public void failed(List<byte[]> items, Throwable cause) {
            passage.completeExceptionally(cause);
          }
        };
    await(waiter, Collections.singletonList(row), budget.waitMs(), budget.timeoutMs());
    return passage;
  }

  /** Fails every wait, now and from now on. */
  void close() {
    List<Wait<?>> waits = new ArrayList<>();
    synchronized (this) {
      closed = true;
      all().forEach(gate -> waits.addAll(retire(gate)));
    }
    waits.forEach(wait -> wait.fail(closedException()));
  }

  private static IOException closedException() {
    return new DoNotRetryIOException("The connection is closed");
  }

  private List<Gate> all() {
    List<Gate> gates = new ArrayList<>(located.values());
    if (unlocated != null) {
      gates.add(unlocated);
    }
    return gates;
  }

  private @Nullable Gate covering(byte[] row) {
    Map.Entry<byte[], Gate> entry = located.floorEntry(row);
    return entry != null && entry.getValue().covers(row) ? entry.getValue() : null;
  }

  private void admit(Wait<?> wait) {
    Wait<?> part;
    do {
      Gate gate = covering(wait.firstRow());
      part = wait.take(row -> covering(row) == gate);
      if (part != null) {
        (gate != null ? gate : unlocatedGate(part)).add(part);
      }
    } while (part != wait);
  }

  private Gate unlocatedGate(Wait<?> first) {
    if (unlocated == null) {
      Gate gate = new Gate(first.firstRow());
      unlocated = gate;
      background.probeAfter(0, () -> probe(gate));
    }
    return unlocated;
  }

  private void probe(Gate gate) {
    long startNanos = System.nanoTime();
    byte[] row = nextProbeRow(gate);
    if (row == null) {
      return;
    }
    Throwable error = null;
    try {
      // The last failure emptied the cache, so this finds the region where it is now.
      if (!adopt(gate, prober.locate(table, row).getRegion())) {
        return;
      }
      // An empty time range spares the server every read.
      prober.send(table, new Get(row).setTimeRange(0, 1).setCheckExistenceOnly(true));
    } catch (IOException | RuntimeException e) {
      error = e;
    }
    List<Wait<?>> ended;
    Gate.Verdict verdict;
    synchronized (this) {
      if (gate.retired) {
        return;
      }
      verdict = gate.handleProbe(error);
      ended = verdict == Gate.Verdict.PROBE ? new ArrayList<>() : retire(gate);
    }
    if (error == null || verdict != Gate.Verdict.PROBE) {
      boolean gone = error != null && Fault.causeOf(error) instanceof TableNotFoundException;
      logEnd(
          gate,
          verdict != Gate.Verdict.OPEN
              ? "is no longer waited for"
              : gone ? "was dropped" : "is back");
      ended.forEach(Wait::release);
    } else if (gate.isTableCheckDue() && isDisabled()) {
      failDisabled(gate);
    } else {
      stayClosed(gate, Fault.causeOf(error), startNanos);
    }
  }

  private synchronized byte @Nullable [] nextProbeRow(Gate gate) {
    if (gate.region == null && !gate.waits.isEmpty()) {
      // Taking turns, the newest first, keeps a hole in hbase:meta from holding up other rows.
      Wait<?> wait = gate.waits.removeLast();
      gate.waits.addFirst(wait);
      gate.row = wait.anyRow();
    }
    return gate.retired ? null : gate.row;
  }

  /** Gives a gate the region that its row is in. Returns false if another gate takes its place. */
  private synchronized boolean adopt(Gate gate, RegionInfo region) {
    RegionInfo known = gate.region;
    if (gate.retired || (known != null && known.getEncodedName().equals(region.getEncodedName()))) {
      return !gate.retired;
    }
    List<Wait<?>> waits = retire(gate);
    Gate other = located.get(region.getStartKey());
    Gate keeper = other != null ? other : gate;
    waits.addAll(keeper.remove(wait -> true));
    keeper.retired = false;
    keeper.region = region;
    keeper.row = gate.row;
    located.put(region.getStartKey(), keeper);
    waits.sort((a, b) -> Long.signum(a.startNanos - b.startNanos));
    waits.forEach(this::admit);
    return keeper == gate;
  }

  private synchronized List<Wait<?>> retire(Gate gate) {
    gate.retired = true;
    RegionInfo region = gate.region;
    if (region != null) {
      located.remove(region.getStartKey(), gate);
    } else if (unlocated == gate) {
      unlocated = null;
    }
    return gate.remove(wait -> true);
  }

  private boolean isDisabled() {
    try {
      return prober.isDisabled(table);
    } catch (IOException | RuntimeException e) {
      // The next probe meets the same trouble, or finds that the table is gone.
      LOG.debug("Could not read the state of {}", table, e);
      return false;
    }
  }

  private void failDisabled(Gate gate) {
    logEnd(gate, "turns out to be disabled");
    for (Wait<?> wait : retire(gate)) {
      wait.fail(new TableNotEnabledException(table.getNameAsString() + " is disabled."));
    }
  }

  private void stayClosed(Gate gate, Throwable cause, long probeStartNanos) {
    if (gate.absence == null) {
      LOG.warn(
          "{} is away ({}); its requests wait", describe(gate), cause.getClass().getSimpleName());
    }
    gate.absence = cause;
    long nowNanos = System.nanoTime();
    List<Wait<?>> expired;
    synchronized (this) {
      expired =
          gate.remove(
              wait ->
                  probeStartNanos - wait.startNanos >= 0
                      && nowNanos - wait.startNanos >= wait.limitNanos);
    }
    background.probeAfter(gate.nextProbeMs(), () -> probe(gate));
    expired.forEach(wait -> wait.fail(cause));
  }

  private void logEnd(Gate gate, String how) {
    if (gate.absence != null) {
      Monitor.of(table).record(Metric.OUTAGE_MILLIS, gate.ageMs());
      LOG.info("{} {} after {} ms", describe(gate), how, gate.ageMs());
    }
  }

  private String describe(Gate gate) {
    RegionInfo region = gate.region;
    return region != null
        ? "Region " + region.getRegionNameAsString()
        : "A region of " + table + " that cannot be looked up";
  }

  /** Ends the waits that time out between probes, and drops those that nobody wants any more. */
  private void sweep() {
    List<Runnable> failures = new ArrayList<>();
    synchronized (this) {
      List<Gate> gates = all();
      long nowNanos = System.nanoTime();
      for (Gate gate : gates) {
        Throwable absence = gate.absence;
        for (Wait<?> wait :
            gate.remove(it -> !it.isWanted() || nowNanos - it.startNanos >= it.timeoutNanos)) {
          Throwable cause =
              absence != null
                  ? absence
                  : new NotServingRegionException(describe(gate) + " has not answered a probe");
          failures.add(() -> wait.fail(cause));
        }
      }
      sweeping = !gates.isEmpty();
      if (sweeping) {
        background.runAfter(SWEEP_INTERVAL_MS, this::sweep);
      }
    }
    failures.forEach(Runnable::run);
  }
}
