package dev.cellguard.internal.mutator;

import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.backend.WaitingBackend;
import dev.cellguard.internal.outage.Background;
import dev.cellguard.internal.outage.Budget;
import dev.cellguard.internal.outage.Gates;
import dev.cellguard.internal.outage.Outages;
import dev.cellguard.internal.outage.Routes;
import dev.cellguard.internal.spool.Spool;
import dev.cellguard.internal.support.Futures;
import dev.cellguard.internal.table.Call;
import dev.cellguard.internal.table.Guard;
import dev.cellguard.internal.table.TableOperations;
import dev.cellguard.metrics.Metric;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Put;
import org.jspecify.annotations.Nullable;

/** The table that a mutator writes to, with all that the connection has for it. */
final class Destination {
  final TableName table;
  final Gates gates;
  final Background background;
  final boolean hasQuickPath;
  final @Nullable Spool spool;

  private final Guard guard;
  private final Outages outages;
  private final Routes routes;
  private final TableOperations plain;
  private final long clientLimitBytes;

  Destination(
      Guard guard, Outages outages, Routes routes, long clientLimitBytes, @Nullable Spool spool) {
    this.table = routes.plain().table();
    this.gates = outages.gates(table);
    this.background = outages.background();
    this.hasQuickPath = outages.hasQuickPath();
    this.spool = spool;
    this.guard = guard;
    this.outages = outages;
    this.routes = routes;
    this.plain = guard.blocking(routes.plain());
    this.clientLimitBytes = clientLimitBytes;
  }

  void backlogChanged(long bytes) {
    plain.metrics().record(Metric.BACKLOG_BYTES, bytes);
  }

  Budget budget() {
    return routes.budget();
  }

  /** Throws if a mutation could never be sent, so that the caller learns it at once. */
  void check(Mutation mutation) throws IOException {
    if (mutation instanceof Put) {
      plain.checkLikeStock((Put) mutation, clientLimitBytes);
    }
    plain.encoder().rules().check(mutation);
    if (spool != null) {
      Spool.check(table, mutation);
    }
  }

  /** Sends a batch and waits for it. Returns each write's error, or null if it was applied. */
  @Nullable Throwable[] send(Batch batch) {
    List<Mutation> mutations = new ArrayList<>(batch.writes.size());
    batch.writes.forEach(write -> mutations.add(write.sent));
    Backend backend = batch.hasNonces() ? outages.backend(routes) : routes.quick();
    TableOperations operations =
        guard.blocking(routes.blocks() ? backend : new WaitingBackend(backend));
    List<Call> calls = operations.submitAll(mutations, clientLimitBytes);
    @Nullable Throwable[] errors = new Throwable[calls.size()];
    for (int i = 0; i < errors.length; i++) {
      Call call = calls.get(i);
      try {
        call.join();
      } catch (CompletionException e) {
        errors[i] = Futures.unwrap(e);
        batch.writes.get(i).failedServer = call.failedServer();
      }
    }
    return errors;
  }
}
