package dev.cellguard.internal.spool;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.concurrent.Futures;
import dev.cellguard.internal.config.Settings;
import dev.cellguard.internal.external.ObjectStore.ClusterId;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.security.User;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Holds a connection's spool, and replays what an earlier run left in it. The directory is locked
 * from the first mutator on, and otherwise only during a replay, so that programs that share the
 * setting but buffer no writes are not in each other's way.
 *
 * <p>The monitor guards opening and closing the spool. A replay runs outside it, on one of two
 * threads; the other is there for the spool's syncs. New writes need not wait for a replay, since
 * they have higher stamps.
 */
public final class SpoolKeeper implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(SpoolKeeper.class);
  private static final long MIN_PAUSE_MS = 200;

  private final Settings settings;
  private final Configuration conf;
  private final User user;
  private final long outageWaitMs;
  private final Sender sender;
  private final ClusterId clusterId;
  private final ScheduledThreadPoolExecutor threads =
      new ScheduledThreadPoolExecutor(2, SpoolKeeper::newThread);

  private @Nullable Spool spool;
  private boolean hasMutators;
  private volatile CompletableFuture<?> startup = CompletableFuture.completedFuture(true);
  private volatile CompletableFuture<?> replay = CompletableFuture.completedFuture(true);
  private volatile long closingSinceNanos;
  private volatile boolean closing;

  /** Writes as a guarded table does, and not through the spool. */
  public interface Sender {
    /**
     * Sends mutations of distinct rows, and blocks. As in {@code Table.batch}, each gets a result
     * or its failure, and what is thrown stands for those that have neither.
     */
    void batch(TableName table, List<Mutation> mutations, Object[] results) throws IOException;
  }

  /** Does not block. {@code outageWaitMs} is how long {@link #close} waits for absent regions. */
  public SpoolKeeper(
      Settings settings,
      Configuration conf,
      User user,
      long outageWaitMs,
      Sender sender,
      ClusterId clusterId) {
    this.settings = settings;
    this.conf = conf;
    this.user = user;
    this.outageWaitMs = outageWaitMs;
    this.sender = sender;
    this.clusterId = clusterId;
    threads.setKeepAliveTime(10, SECONDS);
    threads.allowCoreThreadTimeOut(true);
    // A closed spool has been synced.
    threads.setRejectedExecutionHandler(new ThreadPoolExecutor.DiscardPolicy());
  }

  /** Replays in the background, unless there is nothing or a running program has the spool. */
  public void replayLeftovers() {
    if (Spool.hasFiles(settings)) {
      startup = CompletableFuture.runAsync(this::openIfFree, threads);
    }
  }

  /** Returns the spool for a new mutator. */
  public synchronized Spool spool() throws IOException {
    if (closing) {
      throw new RefusedException("The connection is closed");
    }
    hasMutators = true;
    Spool open = spool;
    if (open == null) {
      open = Spool.open(settings, checkedClusterId(), this::runAfter);
      adopt(open);
    }
    return open;
  }

  /** Gives a replay in progress the time that a flush would have. */
  @Override
  public void close() throws IOException {
    synchronized (this) {
      closingSinceNanos = System.nanoTime();
      closing = true;
    }
    try {
      Futures.await(startup);
      Futures.await(replay);
    } finally {
      threads.shutdownNow();
      synchronized (this) {
        if (spool != null) {
          spool.close();
        }
      }
    }
  }

  private synchronized void openIfFree() {
    try {
      if (spool == null) {
        adopt(Spool.openIfFree(settings, checkedClusterId(), this::runAfter));
      }
    } catch (IOException | RuntimeException e) {
      LOG.error("The spool was not replayed, and mutators will be refused: {}", e.getMessage());
    }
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
      replay = CompletableFuture.runAsync(() -> replayAndRelease(opened), threads);
    }
  }

  private void replayAndRelease(Spool opened) {
    try {
      try {
        if (opened.nextLeftover(0) != null) {
          replay(opened);
        }
      } finally {
        synchronized (this) {
          if (!hasMutators) {
            spool = null;
            opened.close();
          }
        }
      }
    } catch (IOException | InterruptedException | RuntimeException e) {
      LOG.error("The replay of the spool stopped; the rest is kept for the next start", e);
    }
  }

  /** The connection for questions is a brief one of its own, because they must not be retried. */
  private void replay(Spool opened) throws IOException, InterruptedException {
    Configuration impatient = Settings.withoutHooks(conf);
    impatient.setInt(HConstants.HBASE_CLIENT_RETRIES_NUMBER, 1);
    // A connection class of the user's own may be guarded too.
    impatient.set("cellguard.spool.dir", "");
    try (Connection stock = ConnectionFactory.createConnection(impatient, user);
        Replay passes = new Replay(opened, stock, sender, settings)) {
      for (long startNanos = System.nanoTime(); !passes.pass(); startNanos = System.nanoTime()) {
        long nowNanos = System.nanoTime();
        if (closing && nowNanos - closingSinceNanos >= MILLISECONDS.toNanos(outageWaitMs)) {
          return;
        }
        // Each pass reads all that is left, so a large spool gets a longer rest.
        Thread.sleep(MIN_PAUSE_MS + (nowNanos - startNanos) / MILLISECONDS.toNanos(1) / 4);
      }
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A failed sync is reported by the next call.
  private void runAfter(long delayMs, Runnable task) {
    threads.schedule(task, delayMs, MILLISECONDS);
  }

  private static Thread newThread(Runnable work) {
    Thread thread = new Thread(work, "cellguard-spool");
    thread.setDaemon(true);
    return thread;
  }
}
