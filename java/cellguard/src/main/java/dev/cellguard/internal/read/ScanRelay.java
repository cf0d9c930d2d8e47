package dev.cellguard.internal.read;

import dev.cellguard.internal.backend.RegionAwayException;
import dev.cellguard.internal.compat.ClientInternals;
import dev.cellguard.internal.concurrent.Futures;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import org.apache.hadoop.hbase.client.AdvancedScanResultConsumer;
import org.apache.hadoop.hbase.client.Cursor;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.metrics.ScanMetrics;
import org.jspecify.annotations.Nullable;

/**
 * Stands between an asynchronous stock scan and the caller's consumer.
 *
 * <p>A batch that needs no work passes through on the event loop. For any other, the stock scan is
 * suspended, which keeps its lease alive, and a worker hands on one resolved row at a time. If a
 * fetch finds its region away, the worker is let go, and another repeats the step when it is back.
 *
 * <p>Locking: this object's lock guards the backlog and the scan's state. The consumer is called,
 * and rows are resolved, outside it, by one thread at a time: the event loop, or whoever has the
 * job that {@code working} stands for.
 */
public final class ScanRelay implements AdvancedScanResultConsumer {
  private final ScanSteps resolver;
  private final AdvancedScanResultConsumer consumer;
  private final BiConsumer<Scan, AdvancedScanResultConsumer> stock;
  private final Executor workers;

  private final Queue<Result> backlog = new ArrayDeque<>();
  private @Nullable ScanResumer stockResumer;
  private boolean stockEnded;
  private @Nullable Throwable failure;
  private boolean callerQuit;
  private boolean metricsSent;

  /** Whether a worker, or a suspension by the caller, has the job of going on. */
  private boolean working;

  private ScanRelay(
      ScanSteps resolver,
      AdvancedScanResultConsumer consumer,
      BiConsumer<Scan, AdvancedScanResultConsumer> stock,
      Executor workers) {
    this.resolver = resolver;
    this.consumer = consumer;
    this.stock = stock;
    this.workers = workers;
  }

  /** Starts a scan. {@code stock} starts a stock one. */
  public static void start(
      ScanSteps resolver,
      AdvancedScanResultConsumer consumer,
      BiConsumer<Scan, AdvancedScanResultConsumer> stock,
      Executor workers) {
    stock.accept(resolver.serverScan(), new ScanRelay(resolver, consumer, stock, workers));
  }

  @Override
  public void onNext(Result[] results, ScanController controller) {
    if (isUnwanted()) {
      controller.terminate();
      return;
    }
    int passed = 0;
    while (passed < results.length && resolver.tryPass(results[passed])) {
      passed++;
    }
    if (passed == results.length) {
      consumer.onNext(results, new Passing(controller, Optional.empty()));
      return;
    }
    synchronized (this) {
      backlog.addAll(Arrays.asList(results).subList(passed, results.length));
      stockResumer = controller.suspend();
      working = true;
    }
    List<Result> first = Arrays.asList(results).subList(0, passed);
    onWorker(() -> deliver(first));
  }

  @Override
  public void onHeartbeat(ScanController controller) {
    Optional<Cursor> cursor = controller.cursor().filter(unused -> resolver.passesCursor());
    if (isUnwanted()) {
      controller.terminate();
    } else {
      consumer.onHeartbeat(new Passing(controller, cursor));
    }
  }

  @Override
  public void onScanMetricsCreated(ScanMetrics metrics) {
    if (!metricsSent) {
      metricsSent = true;
      consumer.onScanMetricsCreated(metrics);
    }
  }

  @Override
  public void onError(Throwable error) {
    // A scan that could not be ended at once may fail on rows that nobody wants.
    if (!isUnwanted()) {
      fail(error);
    }
    onComplete();
  }

  @Override
  public void onComplete() {
    synchronized (this) {
      stockEnded = true;
      if (working) {
        return;
      }
      working = true;
    }
    if (resolver.drainsQuickly()) {
      pump();
    } else {
      onWorker(() -> true);
    }
  }

  private synchronized boolean isUnwanted() {
    return callerQuit || failure != null || resolver.isSatisfied();
  }

  private synchronized void fail(Throwable error) {
    failure = failure == null ? error : failure;
  }

  /** A step that says whether to go on at once. */
  private interface Step {
    boolean run() throws IOException;
  }

  private void onWorker(Step first) {
    try {
      workers.execute(
          () -> {
            if (attempt(first)) {
              pump();
            }
          });
    } catch (RejectedExecutionException e) {
      fail(new IOException("The connection is closed", e));
      pump();
    }
  }

  private boolean attempt(Step step) {
    return attempt(step, step);
  }

  /** {@code again} takes the step's place if that has to wait for a region. */
  private boolean attempt(Step step, Step again) {
    try {
      return step.run();
    } catch (RegionAwayException away) {
      Futures.onDone(
          away.whenBack(),
          (back, error) -> {
            if (error != null) {
              fail(error);
            }
            onWorker(error == null ? again : () -> true);
          });
      return false;
    } catch (IOException | RuntimeException | Error e) {
      fail(e);
      return true;
    }
  }

  private void pump() {
    for (Result stored = take(); stored != null; stored = take()) {
      Result row = stored;
      if (!attempt(() -> deliver(resolve(row)))) {
        return;
      }
    }
    ScanResumer resumer;
    boolean ended;
    synchronized (this) {
      resumer = stockResumer;
      stockResumer = null;
      ended = stockEnded;
      working = ended;
    }
    if (ended) {
      finish();
    } else if (resumer != null && isUnwanted()) {
      ClientInternals.endScan(resumer);
    } else if (resumer != null) {
      resumer.resume();
    }
  }

  private synchronized @Nullable Result take() {
    if (isUnwanted()) {
      backlog.clear();
    }
    return backlog.poll();
  }

  /** Rows that need no work go on together, since each delivery may have to wake the caller. */
  private List<Result> resolve(Result stored) throws IOException {
    if (!resolver.tryPass(stored)) {
      return resolver.resolve(stored);
    }
    List<Result> passed = new ArrayList<>(Collections.singleton(stored));
    synchronized (this) {
      while (!backlog.isEmpty() && !isUnwanted() && resolver.tryPass(backlog.element())) {
        passed.add(backlog.remove());
      }
    }
    return passed;
  }

  private void finish() {
    boolean wanted;
    synchronized (this) {
      wanted = !callerQuit && failure == null;
    }
    if (wanted && !attempt(this::drainAndMoveOn, () -> true)) {
      return;
    }
    Throwable error;
    synchronized (this) {
      error = failure;
    }
    if (error == null) {
      consumer.onComplete();
    } else {
      consumer.onError(error);
    }
  }

  /** Returns true if the scan is over, and false if something else will carry it on. */
  private boolean drainAndMoveOn() throws IOException {
    List<Result> held = resolver.drain();
    if (!held.isEmpty()) {
      if (deliver(held)) {
        pump();
      }
      return false;
    }
    Scan next = resolver.nextScan();
    if (next == null) {
      return true;
    }
    synchronized (this) {
      stockEnded = false;
      working = false;
    }
    stock.accept(next, this);
    return false;
  }

  /** Returns false if the caller suspended the scan, in which case resuming it pumps again. */
  private boolean deliver(List<Result> results) {
    if (results.isEmpty()) {
      return true;
    }
    Turn turn = new Turn();
    consumer.onNext(results.toArray(new Result[0]), turn);
    return turn.end();
  }

  /** The stock controller, but for noting that the caller wants no further stock scan either. */
  private final class Passing implements ScanController {
    private final ScanController controller;
    private final Optional<Cursor> cursor;

    Passing(ScanController controller, Optional<Cursor> cursor) {
      this.controller = controller;
      this.cursor = cursor;
    }

    @Override
    public ScanResumer suspend() {
      return controller.suspend();
    }

    @Override
    public void terminate() {
      controller.terminate();
      synchronized (ScanRelay.this) {
        callerQuit = true;
      }
    }

    @Override
    public Optional<Cursor> cursor() {
      return cursor;
    }
  }

  /** The controller for one delivery. */
  private final class Turn implements ScanController {
    private boolean open = true;
    private boolean suspended;

    @Override
    public synchronized ScanResumer suspend() {
      use();
      suspended = true;
      AtomicBoolean resumed = new AtomicBoolean();
      return () -> {
        if (!resumed.getAndSet(true) && release()) {
          onWorker(() -> true);
        }
      };
    }

    @Override
    public void terminate() {
      use();
      synchronized (ScanRelay.this) {
        callerQuit = true;
      }
    }

    @Override
    public Optional<Cursor> cursor() {
      return Optional.empty();
    }

    private synchronized void use() {
      if (!open || suspended) {
        throw new IllegalStateException(
            "A scan can be suspended or ended only inside onNext, once");
      }
    }

    /** Returns whether the delivery has returned, so that the resumer must restart the pump. */
    private synchronized boolean release() {
      suspended = false;
      return !open;
    }

    synchronized boolean end() {
      open = false;
      return !suspended;
    }
  }
}
