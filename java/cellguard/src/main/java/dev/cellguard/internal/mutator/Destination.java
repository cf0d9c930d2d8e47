package dev.cellguard.internal.mutator;

import dev.cellguard.internal.concurrent.Futures;
import dev.cellguard.internal.retry.BackgroundBackend;
import dev.cellguard.internal.retry.RetryBudget;
import dev.cellguard.internal.retry.RetryEngine;
import dev.cellguard.internal.retry.Scheduler;
import dev.cellguard.internal.retry.Transport;
import dev.cellguard.internal.spool.Spool;
import dev.cellguard.internal.table.Call;
import dev.cellguard.internal.table.CopyAssembler;
import dev.cellguard.internal.table.Guard;
import dev.cellguard.internal.table.TableOperations;
import dev.cellguard.metrics.Metric;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Executor;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Put;
import org.jspecify.annotations.Nullable;

/** The table that a mutator writes to, with all that the connection has for it. */
final class Destination {
  final TableName table;
  final RetryEngine engine;
  final Scheduler scheduler;
  final SendLimits limits;
  final @Nullable Spool spool;

  private final Guard guard;
  private final Transport transport;
  private final TableOperations checks;
  private final long clientLimitBytes;
  private final @Nullable Executor pool;

  /** {@code pool} is the one that the user gave the mutator for its requests, if any. */
  Destination(
      Guard guard,
      RetryEngine engine,
      Transport transport,
      SendLimits limits,
      long clientLimitBytes,
      @Nullable Executor pool,
      @Nullable Spool spool) {
    this.table = transport.table();
    this.engine = engine;
    this.scheduler = engine.scheduler();
    this.limits = limits;
    this.spool = spool;
    this.guard = guard;
    this.transport = transport;
    this.checks = guard.blocking(transport);
    this.clientLimitBytes = clientLimitBytes;
    this.pool = pool;
  }

  CopyAssembler newAssembler() {
    return new CopyAssembler(checks);
  }

  void backlogChanged(long bytes) {
    checks.metrics().record(Metric.BACKLOG_BYTES, bytes);
  }

  RetryBudget budget() {
    return transport.budget();
  }

  /** Throws if a mutation could never be sent, so that the caller learns it at once. */
  void check(Mutation mutation) throws IOException {
    if (mutation instanceof Put) {
      checks.checkLikeStock((Put) mutation, clientLimitBytes);
    }
    checks.encoder().rules().check(mutation);
    if (spool != null) {
      Spool.check(table, mutation);
    }
  }

  /**
   * Runs an attempt in the user's pool, or on the connection's threads if that has no room. A pool
   * is foreign code, which may block or run the task itself, so it is never called under a lock.
   */
  void execute(Runnable attempt) {
    Executor users = pool;
    scheduler.run(users == null ? attempt : () -> Futures.completeOn(users, attempt));
  }

  /** Runs a step that settles writes. An asynchronous mutator's runs the user's callbacks. */
  void settleOn(Runnable step) {
    if (transport.blocks()) {
      scheduler.run(step);
    } else {
      scheduler.runApart(step);
    }
  }

  /** The table for one batch. */
  BackgroundBackend open(Runnable onWait) {
    return engine.background(transport, this::execute, onWait);
  }

  /** Codes writes and makes their first attempt. Call it from {@link #execute}. */
  List<Call> submit(BackgroundBackend backend, List<Mutation> mutations) {
    TableOperations operations =
        transport.blocks() ? guard.blocking(backend) : guard.nonBlocking(backend, scheduler::run);
    return operations.submitAll(mutations, clientLimitBytes);
  }
}
