package dev.cellguard.internal.mutator;

import dev.cellguard.internal.config.Settings;
import dev.cellguard.internal.outage.Outages;
import dev.cellguard.internal.outage.Routes;
import dev.cellguard.internal.outage.SyncOutages;
import dev.cellguard.internal.spool.Spool;
import dev.cellguard.internal.support.Versions;
import dev.cellguard.internal.table.Guard;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.AsyncBufferedMutator;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.BufferedMutatorParams;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableBuilder;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes the mutators of one connection, and sees their writes out when it closes. */
public final class Mutators implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Mutators.class);

  private static final long REPLAY_BUFFER_BYTES = 2 << 20;

  /** What {@link BufferedMutatorParams} gives for an option that was not set. */
  private static final int UNSET = -1;

  private final Guard guard;
  private final Outages outages;
  private final Set<Backlog> busy = ConcurrentHashMap.newKeySet();
  private final @Nullable SpoolKeeper spools;

  /** Asks the cluster for its id. It may block. */
  public interface ClusterId {
    /** Returns the id, or null if the connection does not know it. */
    @Nullable String get() throws IOException;
  }

  /** Starts the replay of what an earlier run left in the spool. It does not block. */
  public Mutators(Guard guard, Outages outages, ClusterId clusterId) throws IOException {
    this.guard = guard;
    this.outages = outages;
    Settings settings = guard.settings();
    this.spools =
        settings.spoolDirectory == null
            ? null
            : new SpoolKeeper(settings, clusterId, outages.background(), this::replayBacklog);
    if (spools != null) {
      spools.replayLeftovers();
    }
  }

  /**
   * Makes a blocking mutator.
   *
   * @param stock a stock mutator made from {@code params}, which has put its defaults in them
   */
  public BufferedMutator blocking(
      SyncOutages tables, BufferedMutatorParams params, BufferedMutator stock) throws IOException {
    stock.close();
    TableBuilder builder = tables.builder(params.getTableName(), params.getPool());
    if (params.getRpcTimeout() != UNSET) {
      builder.setWriteRpcTimeout(params.getRpcTimeout());
    }
    if (params.getOperationTimeout() != UNSET) {
      builder.setOperationTimeout(params.getOperationTimeout());
    }
    if (Versions.HAS_REQUEST_ATTRIBUTES) {
      params.getRequestAttributes().forEach(builder::setRequestAttribute);
    }
    Table table = builder.build();
    Backlog backlog =
        backlog(
            tables.routes(table, params.getPool()),
            params.getMaxKeyValueSize(),
            params.getWriteBufferSize(),
            Versions.HAS_MAX_MUTATIONS ? params.getMaxMutations() : 0);
    BufferedMutator mutator =
        new BlockingMutator(backlog, guard.configuration(), stock, table, params.getListener());
    mutator.setWriteBufferPeriodicFlush(
        params.getWriteBufferPeriodicFlushTimeoutMs(),
        params.getWriteBufferPeriodicFlushTimerTickMs());
    return mutator;
  }

  /** Makes an asynchronous mutator with the options of an unused stock one. */
  public AsyncBufferedMutator async(
      Routes routes, long clientLimitBytes, AsyncBufferedMutator stock, Executor callbacks)
      throws IOException {
    int maxWrites = Versions.HAS_MAX_MUTATIONS ? stock.getMaxMutations() : 0;
    // Unlike the blocking one, the stock mutator sends a buffer that is exactly full.
    Backlog backlog = backlog(routes, clientLimitBytes, stock.getWriteBufferSize() - 1, maxWrites);
    return new AsyncMutator(backlog, guard.configuration(), stock, callbacks);
  }

  private Backlog backlog(Routes routes, long clientLimitBytes, long bufferBytes, int bufferWrites)
      throws IOException {
    Spool spool = spools == null ? null : spools.spool();
    Destination destination = new Destination(guard, outages, routes, clientLimitBytes, spool);
    return new Backlog(destination, busy, guard.settings().backlogBytes, bufferBytes, bufferWrites);
  }

  /** The replay closes these itself, so they stay out of {@link #busy}. */
  private Backlog replayBacklog(TableName table, Spool spool) {
    Settings settings = guard.settings();
    Destination destination =
        new Destination(
            guard, outages, outages.routes(table), settings.clientCellLimitBytes, spool);
    return new Backlog(
        destination, ConcurrentHashMap.newKeySet(), settings.backlogBytes, REPLAY_BUFFER_BYTES, 0);
  }

  /** Sends what open mutators still hold. A stock one would have written most of it already. */
  @Override
  @SuppressWarnings("try") // The resource is named only to have it closed.
  public void close() throws IOException {
    long startNanos = System.nanoTime();
    try (SpoolKeeper closing = spools) {
      busy.forEach(Backlog::release);
      for (Backlog backlog : new ArrayList<>(busy)) {
        int unsent = backlog.close(startNanos);
        if (unsent > 0) {
          LOG.error(
              "The connection closed before {} writes to {} were through; their mutator reports"
                  + " each",
              unsent,
              backlog.destination().table);
        }
      }
    }
  }
}
