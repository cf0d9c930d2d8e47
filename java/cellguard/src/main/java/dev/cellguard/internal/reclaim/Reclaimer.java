package dev.cellguard.internal.reclaim;

import static java.util.Objects.requireNonNull;

import dev.cellguard.errors.CorruptValueException;
import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.backend.Request;
import dev.cellguard.internal.config.Settings;
import dev.cellguard.internal.filter.StoredFilters;
import dev.cellguard.internal.support.Futures;
import dev.cellguard.internal.support.Locations;
import dev.cellguard.internal.support.ThrottledWarning;
import dev.cellguard.internal.support.Workers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.TableNotEnabledException;
import org.apache.hadoop.hbase.TableNotFoundException;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.util.Bytes;

/** Sweeps, on a background thread, the rows that a connection has written or deleted from. */
public final class Reclaimer {
  /** Rows wait this long, so that a hot row is swept once for many writes. */
  private static final long GATHER_MS = 200;

  /** Past this bound work is dropped, which leaves garbage but never slows or bloats a writer. */
  private static final int MAX_QUEUED = 50_000;

  private static final long DRAIN_SECONDS = 30;
  private static final int ROWS_PER_PROBE = 500;

  private final Function<TableName, Backend> backends;
  private final RowSweeper.Precondition seesEveryCell;
  private final Settings settings;
  private final ExecutorService thread = Workers.pool("cellguard-reclaimer", 1);
  private final CountDownLatch closing = new CountDownLatch(1);
  private final ThrottledWarning failures = new ThrottledWarning();

  private Map<TableName, Map<byte[], List<Erasure>>> queue = new HashMap<>();
  private int queued;

  /** {@code backends} must give tables that stay usable until {@link #close} has returned. */
  public Reclaimer(
      Function<TableName, Backend> backends,
      RowSweeper.Precondition seesEveryCell,
      Settings settings) {
    this.backends = backends;
    this.seesEveryCell = seesEveryCell;
    this.settings = settings;
  }

  /** Queues a row, with the deletes in it that were just acknowledged. Never blocks. */
  public synchronized void add(TableName table, byte[] row, List<Erasure> erasures) {
    if (queued >= MAX_QUEUED || closing.getCount() == 0) {
      return;
    }
    if (queued == 0) {
      thread.execute(this::run);
    }
    queued += 1 + erasures.size();
    queue
        .computeIfAbsent(table, unused -> new TreeMap<>(Bytes.BYTES_COMPARATOR))
        .computeIfAbsent(row.clone(), unused -> new ArrayList<>())
        .addAll(erasures);
  }

  /** Sweeps what is queued, giving up after a while if HBase does not answer. */
  public void close() {
    synchronized (this) {
      closing.countDown();
      thread.shutdown();
    }
    try {
      thread.awaitTermination(DRAIN_SECONDS, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      thread.shutdownNow();
    }
  }

  private void run() {
    try {
      closing.await(GATHER_MS, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return;
    }
    Map<TableName, Map<byte[], List<Erasure>>> batch;
    synchronized (this) {
      batch = queue;
      queue = new HashMap<>();
      queued = 0;
    }
    batch.forEach(
        (table, rows) -> {
          try {
            sweep(backends.apply(table), rows);
          } catch (TableNotFoundException | TableNotEnabledException gone) {
            // Dropping or disabling a table just after writing to it is no cause for a warning.
          } catch (IOException | RuntimeException e) {
            warn("table " + table, e);
          }
        });
  }

  /** Most rows have no chunks, and one cheap request says so for many of them. */
  private void sweep(Backend backend, Map<byte[], List<Erasure>> rows) throws IOException {
    List<byte[]> keys = new ArrayList<>(rows.keySet());
    for (int from = 0; from < keys.size(); from += ROWS_PER_PROBE) {
      List<Request> probes = new ArrayList<>();
      for (byte[] row : keys.subList(from, Math.min(keys.size(), from + ROWS_PER_PROBE))) {
        Get probe = new Get(row).setCheckExistenceOnly(true).setCacheBlocks(false);
        probes.add(Request.of(probe.setFilter(StoredFilters.anyChunk())));
      }
      List<CompletableFuture<Object>> replies = backend.sendAll(probes);
      RowSweeper sweeper = new RowSweeper(backend, settings, seesEveryCell);
      for (int i = 0; i < replies.size(); i++) {
        byte[] row = keys.get(from + i);
        try {
          if (((Result) Futures.await(replies.get(i))).getExists()) {
            sweeper.sweep(row, requireNonNull(rows.get(row)));
          }
        } catch (CorruptValueException e) {
          warn(Locations.of(backend.table(), row), e);
        }
      }
    }
  }

  private void warn(String where, Exception cause) {
    failures.warn(() -> "Chunks of replaced values stay in " + where + " for now: " + cause);
  }
}
