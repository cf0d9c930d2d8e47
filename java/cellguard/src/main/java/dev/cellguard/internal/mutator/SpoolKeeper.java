package dev.cellguard.internal.mutator;

import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.config.Settings;
import dev.cellguard.internal.retry.Scheduler;
import dev.cellguard.internal.spool.Spool;
import dev.cellguard.internal.support.Futures;
import java.io.Closeable;
import java.io.IOException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.TableName;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Holds a connection's spool, and replays what an earlier run left in it. The directory is locked
 * from the first mutator on, and otherwise only during a replay, so that programs that share the
 * setting but buffer no writes are not in each other's way.
 */
final class SpoolKeeper implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(SpoolKeeper.class);

  private final Settings settings;
  private final Mutators.ClusterId clusterId;
  private final Scheduler background;
  private final BiFunction<TableName, Spool, Backlog> backlogs;

  private @Nullable Spool spool;
  private boolean hasMutators;
  private volatile CompletableFuture<?> startup = CompletableFuture.completedFuture(true);
  private volatile CompletableFuture<?> replay = CompletableFuture.completedFuture(true);
  private volatile boolean closing;

  SpoolKeeper(
      Settings settings,
      Mutators.ClusterId clusterId,
      Scheduler background,
      BiFunction<TableName, Spool, Backlog> backlogs) {
    this.settings = settings;
    this.clusterId = clusterId;
    this.background = background;
    this.backlogs = backlogs;
  }

  /** Replays in the background, unless there is nothing or a running program has the spool. */
  void replayLeftovers() throws IOException {
    if (Spool.hasFiles(settings)) {
      startup = CompletableFuture.runAsync(this::openIfFree, background::runApart);
    }
  }

  private synchronized void openIfFree() {
    try {
      if (spool == null) {
        adopt(Spool.openIfFree(settings, checkedClusterId(), background::runAfter));
      }
    } catch (IOException | RuntimeException e) {
      LOG.error("The spool was not replayed, and mutators will be refused: {}", e.getMessage());
    }
  }

  /** Returns the spool for a new mutator. */
  synchronized Spool spool() throws IOException {
    if (closing) {
      throw new RefusedException("The connection is closed");
    }
    hasMutators = true;
    Spool open = spool;
    if (open == null) {
      open = Spool.open(settings, checkedClusterId(), background::runAfter);
      adopt(open);
    }
    return open;
  }

  private String checkedClusterId() throws IOException {
    String id = clusterId.get();
    if (id == null || id.equals(HConstants.CLUSTER_ID_DEFAULT)) {
      throw new RefusedException(
          "The spool belongs to one cluster, and this connection was made while the cluster's id"
              + " could not be read; connect again once HBase is up");
    }
    return id;
  }

  private void adopt(@Nullable Spool opened) {
    spool = opened;
    if (opened != null) {
      replay = CompletableFuture.runAsync(() -> replayAndRelease(opened), background::runApart);
    }
  }

  private void replayAndRelease(Spool opened) {
    try {
      try {
        replay(opened);
      } finally {
        synchronized (this) {
          if (!hasMutators) {
            spool = null;
            opened.close();
          }
        }
      }
    } catch (IOException | RuntimeException e) {
      LOG.error("The replay of the spool stopped; the rest is kept for the next start", e);
    }
  }

  /** New writes need not wait for this: they have higher stamps. */
  private void replay(Spool opened) throws IOException {
    Map<TableName, Backlog> tables = new HashMap<>();
    long replayed = 0;
    try {
      for (Spool.Entry entry = opened.pollLeftover();
          entry != null;
          entry = opened.pollLeftover()) {
        Backlog backlog =
            tables.computeIfAbsent(entry.table, table -> backlogs.apply(table, opened));
        while (!backlog.awaitRoom()) {
          if (closing) {
            return;
          }
        }
        Write write = new Write(entry.mutation);
        write.ticket = entry.ticket;
        backlog.hold(Collections.singletonList(write));
        replayed += 1 - logFailures(backlog);
      }
      tables.values().forEach(Backlog::release);
      for (Backlog backlog : tables.values()) {
        while (backlog.flush() > 0) {
          if (closing) {
            return;
          }
        }
        replayed -= logFailures(backlog);
      }
    } finally {
      tables.values().forEach(Backlog::abandon);
    }
    if (replayed > 0) {
      LOG.info("Replayed {} writes from the spool", replayed);
    }
  }

  /** No listener is left to tell, so the log points to where the writes are kept. */
  private int logFailures(Backlog backlog) {
    List<Write> failed = backlog.hasFailures() ? backlog.takeFailures() : Collections.emptyList();
    if (!failed.isEmpty()) {
      LOG.error(
          "{} spooled writes to {} failed and are quarantined in {}: {}",
          failed.size(),
          backlog.destination().table,
          settings.spoolDirectory,
          String.valueOf(failed.get(0).failure));
    }
    return failed.size();
  }

  /** Gives a replay in progress the time that a flush would have. */
  @Override
  public void close() throws IOException {
    closing = true;
    try {
      Futures.await(startup);
      Futures.await(replay);
    } finally {
      synchronized (this) {
        if (spool != null) {
          spool.close();
        }
      }
    }
  }
}
