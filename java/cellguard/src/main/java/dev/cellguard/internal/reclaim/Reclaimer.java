package dev.cellguard.internal.reclaim;

import static java.util.stream.Collectors.toList;

import dev.cellguard.errors.CorruptValueException;
import dev.cellguard.errors.OutcomeUnknownException;
import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.backend.Reply;
import dev.cellguard.internal.backend.Request;
import dev.cellguard.internal.concurrent.Futures;
import dev.cellguard.internal.concurrent.Workers;
import dev.cellguard.internal.messages.CellNames;
import dev.cellguard.internal.messages.ThrottledWarning;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellComparator;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.KeyValueUtil;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.TableNotEnabledException;
import org.apache.hadoop.hbase.TableNotFoundException;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * Sweeps, on a background thread, the columns that a connection has given large values or deleted.
 *
 * <p>Locking: this object's lock guards only the queue. The one thread takes the whole queue and
 * sweeps outside the lock, so a writer never waits for a sweep.
 */
public final class Reclaimer {
  /** Rows wait this long, so that a hot row is swept once for many writes. */
  private static final long GATHER_MS = 200;

  /** Past this bound work is dropped, which leaves garbage but never slows or bloats a writer. */
  private static final int MAX_QUEUED = 50_000;

  private static final long DRAIN_SECONDS = 30;
  private static final int ROWS_PER_LISTING = 500;

  private final Function<TableName, SweptTable> tables;
  private final ExecutorService thread = Workers.pool("cellguard-reclaimer", 1);
  private final CountDownLatch closing = new CountDownLatch(1);
  private final ThrottledWarning failures = new ThrottledWarning();

  private Map<TableName, Set<Cell>> queue = new HashMap<>();
  private int queued;

  /** {@code tables} must give ones that stay usable until {@link #close} has returned. */
  public Reclaimer(Function<TableName, SweptTable> tables) {
    this.tables = tables;
  }

  /** Queues the column of a cell or delete marker that was just acknowledged. Never blocks. */
  public synchronized void add(TableName table, Cell cell) {
    if (queued >= MAX_QUEUED || closing.getCount() == 0) {
      return;
    }
    if (queued == 0) {
      thread.execute(this::run);
    }
    Cell column =
        KeyValueUtil.createFirstOnRow(
            CellUtil.cloneRow(cell), CellUtil.cloneFamily(cell), CellUtil.cloneQualifier(cell));
    if (queue
        .computeIfAbsent(table, name -> new TreeSet<>(CellComparator.getInstance()))
        .add(column)) {
      queued++;
    }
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
    Map<TableName, Set<Cell>> batch;
    synchronized (this) {
      batch = queue;
      queue = new HashMap<>();
      queued = 0;
    }
    batch.forEach(
        (table, columns) -> {
          try {
            sweep(tables.apply(table), columns);
          } catch (TableNotFoundException | TableNotEnabledException gone) {
            // Dropping or disabling a table just after writing to it is no cause for a warning.
          } catch (IOException | RuntimeException e) {
            warn("table " + table, e);
          }
        });
  }

  private void sweep(SweptTable table, Set<Cell> columns) throws IOException {
    Backend backend = table.backend();
    List<Family> families = new ArrayList<>();
    Cell previous = null;
    for (Cell column : columns) {
      if (previous == null
          || !CellUtil.matchingRows(previous, column)
          || !CellUtil.matchingFamily(previous, column)) {
        families.add(new Family(table, column));
      }
      families.get(families.size() - 1).qualifiers.add(CellUtil.cloneQualifier(column));
      previous = column;
    }
    // Most rows have no labels, and one cheap request says so for many of them.
    for (int from = 0; from < families.size(); from += ROWS_PER_LISTING) {
      List<Family> some =
          families.subList(from, Math.min(families.size(), from + ROWS_PER_LISTING));
      List<CompletableFuture<Reply>> listings =
          backend.sendAll(
              some.stream().map(it -> Request.of(it.sweeper.labelListing())).collect(toList()));
      for (int i = 0; i < some.size(); i++) {
        Family family = some.get(i);
        try {
          family.sweeper.sweepColumns(family.qualifiers, Futures.await(listings.get(i)).row());
        } catch (CorruptValueException | RefusedException | OutcomeUnknownException e) {
          warn(CellNames.of(backend.table(), family.row), e);
        }
      }
    }
  }

  /** The queued columns of one family of one row. */
  private static final class Family {
    final byte[] row;
    final RowSweeper sweeper;
    final Set<byte[]> qualifiers = new TreeSet<>(Bytes.BYTES_COMPARATOR);

    Family(SweptTable table, Cell column) {
      this.row = CellUtil.cloneRow(column);
      this.sweeper = new RowSweeper(table, row, CellUtil.cloneFamily(column), true);
    }
  }

  private void warn(String where, Exception cause) {
    failures.warn(() -> "Chunks of replaced values stay in " + where + " for now: " + cause);
  }
}
