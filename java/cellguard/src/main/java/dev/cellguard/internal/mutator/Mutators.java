package dev.cellguard.internal.mutator;

import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.backend.WaitingBackend;
import dev.cellguard.internal.compat.ClientVersion;
import dev.cellguard.internal.config.Settings;
import dev.cellguard.internal.retry.Transport;
import dev.cellguard.internal.spool.Spool;
import dev.cellguard.internal.spool.SpoolKeeper;
import dev.cellguard.internal.stock.StockClient;
import dev.cellguard.internal.table.BatchFailures;
import dev.cellguard.internal.table.Guard;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.AsyncBufferedMutator;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.BufferedMutatorParams;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.security.User;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes the mutators of one connection, and sees their writes out when it closes. */
public final class Mutators implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Mutators.class);

  /** The listener of parameters that were given none. It throws what it is told. */
  private static final Class<?> NO_LISTENER =
      new BufferedMutatorParams(TableName.META_TABLE_NAME).getListener().getClass();

  private final Guard guard;
  private final StockClient client;
  private final Set<Backlog> busy = ConcurrentHashMap.newKeySet();
  private final @Nullable SpoolKeeper spools;

  /** Starts the replay of what an earlier run left in the spool. It does not block. */
  public Mutators(Guard guard, StockClient client, User user) throws IOException {
    this.guard = guard;
    this.client = client;
    Settings settings = guard.settings();
    this.spools =
        settings.spoolDirectory == null
            ? null
            : new SpoolKeeper(
                settings,
                guard.configuration(),
                user,
                client.budget().waitMs(),
                this::sendLeftovers,
                guard::clusterId);
    if (spools != null) {
      spools.replayLeftovers();
    }
  }

  /**
   * Makes a blocking mutator.
   *
   * @param params with the connection's defaults filled in
   * @param options a stock mutator made from them, whose getters answer for this one
   * @param timeouts the stock table whose timeouts {@code transport} follows, or null if they are
   *     fixed
   */
  public BufferedMutator blocking(
      Transport transport,
      BufferedMutatorParams params,
      BufferedMutator options,
      @Nullable Table timeouts)
      throws IOException {
    Backlog backlog =
        backlog(
            destination(
                transport,
                SendLimits.of(guard.configuration()),
                params.getMaxKeyValueSize(),
                params.getPool()),
            !guard.settings().isBacklogStated,
            params.getWriteBufferSize(),
            ClientVersion.HAS_MAX_MUTATIONS ? params.getMaxMutations() : 0);
    BufferedMutator.ExceptionListener listener =
        NO_LISTENER.isInstance(params.getListener()) ? null : params.getListener();
    BufferedMutator mutator =
        new BlockingMutator(backlog, guard.configuration(), options, timeouts, listener);
    mutator.setWriteBufferPeriodicFlush(
        params.getWriteBufferPeriodicFlushTimeoutMs(),
        params.getWriteBufferPeriodicFlushTimerTickMs());
    return mutator;
  }

  /** Makes an asynchronous mutator with the options of an unused stock one. */
  public AsyncBufferedMutator async(
      Transport transport, long clientLimitBytes, AsyncBufferedMutator stock, Executor callbacks)
      throws IOException {
    int maxWrites = ClientVersion.HAS_MAX_MUTATIONS ? stock.getMaxMutations() : 0;
    // Unlike the blocking one, the stock mutator sends a buffer that is exactly full.
    Backlog backlog =
        backlog(
            destination(transport, SendLimits.ASYNC, clientLimitBytes, null),
            /* sharesHeap= */ false,
            stock.getWriteBufferSize() - 1,
            maxWrites);
    return new AsyncMutator(backlog, guard.configuration(), stock, callbacks);
  }

  private Destination destination(
      Transport transport, SendLimits limits, long clientLimitBytes, @Nullable Executor pool)
      throws IOException {
    Spool spool = spools == null ? null : spools.spool();
    return new Destination(
        guard, client.engine(), transport, limits, clientLimitBytes, pool, spool);
  }

  private Backlog backlog(
      Destination destination, boolean sharesHeap, long bufferBytes, int bufferWrites) {
    return new Backlog(
        destination, busy, guard.settings().backlogBytes, sharesHeap, bufferBytes, bufferWrites);
  }

  private void sendLeftovers(TableName table, List<Mutation> mutations, Object[] results)
      throws IOException {
    Backend backend = new WaitingBackend(client.engine().backend(client.transport(table)));
    long limitBytes = guard.settings().clientCellLimitBytes;
    BatchFailures.collect(guard.blocking(backend).submitAll(mutations, limitBytes), results);
  }

  /** Sends what open mutators still hold. A stock one would have written most of it already. */
  @Override
  @SuppressWarnings("try") // The resource is named only to have it closed.
  public void close() throws IOException {
    long startMs = client.engine().scheduler().nowMs();
    try (SpoolKeeper closing = spools) {
      busy.forEach(Backlog::release);
      for (Backlog backlog : new ArrayList<>(busy)) {
        int unsent = backlog.close(startMs);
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
