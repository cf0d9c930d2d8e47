package dev.cellguard.internal.table;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.backend.Reply;
import dev.cellguard.internal.backend.WaitingBackend;
import dev.cellguard.internal.concurrent.Futures;
import dev.cellguard.internal.concurrent.ReplyBudget;
import dev.cellguard.internal.config.Settings;
import dev.cellguard.internal.monitor.TableMetrics;
import dev.cellguard.internal.read.EnvelopeSearch;
import dev.cellguard.internal.read.GuardedScanner;
import dev.cellguard.internal.read.ScanSteps;
import dev.cellguard.internal.read.TableReader;
import dev.cellguard.internal.requests.Actions;
import dev.cellguard.internal.requests.Copies;
import dev.cellguard.internal.write.EncodedWrite;
import dev.cellguard.internal.write.WriteEncoder;
import dev.cellguard.metrics.Metric;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Row;
import org.apache.hadoop.hbase.client.Scan;

/**
 * Everything that a guarded table does, for either client.
 *
 * <p>{@code clientLimitBytes} is the cell limit that the stock client enforces on the call being
 * served, or 0. It checks some calls and not others, and a cell that it would send stays plain.
 */
public final class TableOperations {
  private final Guard guard;
  private final Backend backend;
  private final TableState state;
  private final Executor slow;

  TableOperations(Guard guard, Backend backend, TableState state, Executor slow) {
    this.guard = guard;
    this.backend = backend;
    this.state = state;
    this.slow = slow;
  }

  /** Starts one action. */
  public Call submit(Row action, long clientLimitBytes) {
    Call call = newCall(action, clientLimitBytes);
    if (action instanceof Get || action instanceof Put) {
      time(call, action instanceof Get ? Metric.GET_MICROS : Metric.PUT_MICROS, System.nanoTime());
    }
    return start(call);
  }

  /** Starts a batch, which is split into as many requests as its bytes need. */
  public List<Call> submitAll(List<? extends Row> actions, long clientLimitBytes) {
    List<Call> calls = new ArrayList<>(actions.size());
    for (Row action : actions) {
      calls.add(newCall(action, clientLimitBytes));
    }
    long startNanos = System.nanoTime();
    dispatch(true).start(calls);
    Call[] unfinished = calls.stream().filter(call -> !call.isDone()).toArray(Call[]::new);
    time(CompletableFuture.allOf(unfinished), Metric.BATCH_MICROS, startNanos);
    return calls;
  }

  /** Runs one action and waits for its outcome. */
  public Reply execute(Row action, long clientLimitBytes) throws IOException {
    return Futures.await(submit(action, clientLimitBytes));
  }

  /** Opens a scanner whose calls block. */
  public ResultScanner scan(Scan scan) throws IOException {
    return new GuardedScanner(state.reader, backend, scan);
  }

  /** Plans a scan whose results the caller will feed in. */
  public ScanSteps resolver(Scan scan) throws IOException {
    return ScanSteps.of(state.reader, backend.impatient(), scan);
  }

  /** Throws what the stock client throws for a Put that it would not even queue. */
  public void checkLikeStock(Put put, long clientLimitBytes) {
    if (put.isEmpty()) {
      throw new IllegalArgumentException("No columns to insert");
    }
    if (clientLimitBytes > 0 && state.encoder.cannotFit(put, clientLimitBytes)) {
      state.encoder.rules().countRefusal();
      throw new IllegalArgumentException("KeyValue size too large");
    }
  }

  /** The table's encoder, with its limits and its rules for input. */
  public WriteEncoder encoder() {
    return state.encoder;
  }

  /** The stock table underneath. */
  public Backend backend() {
    return backend;
  }

  /** The table's metrics. */
  public TableMetrics metrics() {
    return state.metrics;
  }

  /** The connection's settings. */
  public Settings settings() {
    return guard.settings();
  }

  /** Has the columns swept in which an acknowledged action may have killed a large value. */
  public void noteApplied(Row action) {
    for (Mutation mutation : Actions.mutationsOf(action)) {
      if (mutation instanceof Delete && state.encoder.mayEncode()) {
        for (Cell marker : Copies.cellsOf(mutation)) {
          // The marker of a family takes chunks with it.
          if (marker.getType() == Cell.Type.DeleteColumn || marker.getType() == Cell.Type.Delete) {
            guard.reclaimer().add(backend.table(), marker);
          }
        }
      }
    }
  }

  /** The same for an action that was encoded, whose values it also counts. */
  void noteApplied(Row action, EncodedWrite write) {
    write.report(state.metrics);
    noteApplied(action);
    write.encodedCells().forEach(cell -> guard.reclaimer().add(backend.table(), cell));
  }

  /** Runs a write whose condition is about stored bytes, and so goes to the server as it is. */
  Reply executeOnStored(CheckAndMutate write, long limitBytes) throws IOException {
    return Futures.await(start(new WriteCall(this, write, null, limitBytes)));
  }

  /** For a step that is on a worker already, and would starve the pool by waiting for another. */
  TableOperations inline() {
    return guard.blocking(new WaitingBackend(backend));
  }

  /** For the requests that a write's own steps make, which must not wait for a region. */
  TableOperations impatient() {
    return new TableOperations(guard, backend.impatient(), state, slow);
  }

  TableState state() {
    return state;
  }

  TableReader reader() {
    return state.reader;
  }

  Guard guard() {
    return guard;
  }

  SideConnection side() {
    return guard.side();
  }

  private Call newCall(Row action, long clientLimitBytes) {
    if (action instanceof Get) {
      return EnvelopeSearch.isNeededFor((Get) action, state.reader)
          ? new CustomFilterGet(backend.impatient(), state.reader, (Get) action)
          : new GetCall(backend.impatient(), state.reader, (Get) action);
    }
    Condition condition =
        action instanceof CheckAndMutate
            ? new Condition(impatient(), (CheckAndMutate) action)
            : null;
    return new WriteCall(this, action, condition, clientLimitBytes);
  }

  private void time(CompletableFuture<?> work, Metric metric, long startNanos) {
    Futures.onDone(
        work,
        (outcome, failure) ->
            state.metrics.record(metric, NANOSECONDS.toMicros(System.nanoTime() - startNanos)));
  }

  private Call start(Call call) {
    dispatch(false).start(Collections.singletonList(call));
    return call;
  }

  private CallDispatcher dispatch(boolean asBatch) {
    // A blocking call holds one reply for each of the user's threads, and a batch holds all of its.
    boolean mayPileUp = !asBatch && slow == guard.workers().blocking();
    ReplyBudget replies = mayPileUp ? guard.workers().replies() : null;
    return new CallDispatcher(backend, slow, replies, asBatch, state.encoder.requestPayloadBytes());
  }
}
