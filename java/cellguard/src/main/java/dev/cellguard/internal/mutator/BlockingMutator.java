package dev.cellguard.internal.mutator;

import static java.util.Objects.requireNonNull;

import dev.cellguard.errors.OutcomeUnknownException;
import dev.cellguard.internal.concurrent.Futures;
import dev.cellguard.internal.requests.FailureReports;
import dev.cellguard.internal.retry.Scheduler;
import dev.cellguard.internal.spool.Spool;
import dev.cellguard.internal.stock.Guarded;
import dev.cellguard.internal.table.CopyAssembler;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.RetriesExhaustedWithDetailsException;
import org.apache.hadoop.hbase.client.Row;
import org.apache.hadoop.hbase.client.Table;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The blocking client's mutator. Failures reach the listener at the caller's next call, or at the
 * next periodic flush. The listener is the user's code and may take the user's locks, so no lock is
 * held while it runs, and nothing waits for a periodic flush to end.
 */
final class BlockingMutator implements BufferedMutator, Guarded {
  private static final Logger LOG = LoggerFactory.getLogger(BlockingMutator.class);

  private final Backlog backlog;
  private final CopyAssembler copies;
  private final Configuration conf;

  /** A closed stock mutator, which has applied HBase's defaults to the caller's options. */
  private final BufferedMutator options;

  /**
   * The stock table whose timeouts the backlog follows. Null on HBase 3, which ignores a change.
   */
  private final @Nullable Table timeouts;

  /** Null if failures are to be thrown. */
  private final @Nullable ExceptionListener listener;

  /** What the listener threw during a periodic flush, for the next caller. */
  private final AtomicReference<@Nullable Exception> deferred = new AtomicReference<>();

  private volatile Period period = new Period(0, MIN_WRITE_BUFFER_PERIODIC_FLUSH_TIMERTICK_MS);
  private volatile boolean closed;

  private static final class Period {
    final long timeoutMs;
    final long tickMs;

    Period(long timeoutMs, long tickMs) {
      this.timeoutMs = Math.max(timeoutMs, 0);
      this.tickMs = Math.max(tickMs, MIN_WRITE_BUFFER_PERIODIC_FLUSH_TIMERTICK_MS);
    }
  }

  BlockingMutator(
      Backlog backlog,
      Configuration conf,
      BufferedMutator options,
      @Nullable Table timeouts,
      @Nullable ExceptionListener listener) {
    this.backlog = backlog;
    this.copies = backlog.destination().newAssembler();
    this.conf = conf;
    this.options = options;
    this.timeouts = timeouts;
    this.listener = listener;
  }

  @Override
  public TableName getName() {
    return options.getName();
  }

  @Override
  public Configuration getConfiguration() {
    return conf;
  }

  @Override
  public void mutate(Mutation mutation) throws IOException {
    mutate(Collections.singletonList(mutation));
  }

  @Override
  public void mutate(List<? extends Mutation> mutations) throws IOException {
    checkOpen();
    backlog.add(backlog.prepare(copies.take(mutations)), true);
    report();
  }

  @Override
  public void flush() throws IOException {
    checkOpen();
    long unsettled;
    try {
      finishCopies();
    } finally {
      unsettled = backlog.flush();
    }
    Spool spool = backlog.destination().spool;
    if (spool != null) {
      spool.sync();
    }
    report();
    if (unsettled > 0) {
      throw new OutcomeUnknownException(
          "The flush gave up waiting for "
              + unsettled
              + " writes to "
              + getName()
              + ". They are kept and will still be sent; flush again, or close to be told which",
          null);
    }
  }

  @Override
  public void close() throws IOException {
    try {
      finishCopies();
      // The listener hears while the mutator is still open, since it may answer by writing.
      if (backlog.drain(backlog.destination().scheduler.nowMs()) == 0) {
        report();
      }
    } finally {
      closeBacklog();
    }
  }

  private void finishCopies() throws IOException {
    List<Mutation> rest = copies.finish();
    if (!rest.isEmpty()) {
      backlog.add(backlog.prepare(rest), true);
    }
  }

  private void closeBacklog() throws IOException {
    closed = true;
    disableWriteBufferPeriodicFlush();
    try {
      backlog.close(backlog.destination().scheduler.nowMs());
      Spool spool = backlog.destination().spool;
      if (spool != null) {
        spool.sync();
      }
    } finally {
      report();
    }
  }

  private void checkOpen() {
    if (closed) {
      throw new IllegalStateException("Cannot put when the BufferedMutator is closed.");
    }
  }

  private void report() throws IOException {
    Exception earlier = deferred.get() == null ? null : deferred.getAndSet(null);
    if (earlier == null) {
      tellListener();
      return;
    }
    try {
      tellListener();
    } catch (RetriesExhaustedWithDetailsException later) {
      if (earlier instanceof RetriesExhaustedWithDetailsException) {
        throw FailureReports.merge((RetriesExhaustedWithDetailsException) earlier, later);
      }
      earlier.addSuppressed(later);
    }
    throw Futures.rethrow(earlier);
  }

  private void tellListener() throws RetriesExhaustedWithDetailsException {
    List<Write> failed = backlog.hasFailures() ? backlog.takeFailures() : Collections.emptyList();
    if (failed.isEmpty()) {
      return;
    }
    List<Throwable> causes = new ArrayList<>();
    List<Row> actions = new ArrayList<>();
    List<String> servers = new ArrayList<>();
    for (Write write : failed) {
      causes.add(requireNonNull(write.failure));
      actions.add(write.original);
      servers.add(write.failedServer);
    }
    RetriesExhaustedWithDetailsException report =
        new RetriesExhaustedWithDetailsException(causes, actions, servers);
    if (listener == null) {
      throw report;
    }
    listener.onException(report, this);
  }

  @Override
  public void setWriteBufferPeriodicFlush(long timeoutMs, long timerTickMs) {
    Period chosen = new Period(timeoutMs, timerTickMs);
    Period current = period;
    // Starting over each time would let a program that keeps setting it put off every tick.
    if (chosen.timeoutMs != current.timeoutMs || chosen.tickMs != current.tickMs) {
      period = chosen;
      scheduleTick(chosen, chosen.tickMs);
    }
  }

  private void scheduleTick(Period chosen, long delayMs) {
    if (chosen.timeoutMs > 0 && period == chosen) {
      Scheduler scheduler = backlog.destination().scheduler;
      long stepMs = Math.min(delayMs, Backlog.LONGEST_TIMER_MS);
      scheduler.after(
          stepMs,
          stepMs < delayMs
              ? () -> scheduleTick(chosen, delayMs - stepMs)
              : () -> scheduler.runApart(() -> tick(chosen)));
    }
  }

  private void tick(Period chosen) {
    if (period != chosen || backlog.isClosed()) {
      return;
    }
    backlog.releaseIfOlderThan(chosen.timeoutMs);
    try {
      if (listener != null && deferred.get() == null) {
        tellListener();
      }
    } catch (RetriesExhaustedWithDetailsException | RuntimeException e) {
      deferred.set(e);
      if (closed && deferred.compareAndSet(e, null)) {
        LOG.error("The listener of a mutator for {} threw while that was closed", getName(), e);
      }
    }
    scheduleTick(chosen, chosen.tickMs);
  }

  @Override
  public long getWriteBufferPeriodicFlushTimeoutMs() {
    return period.timeoutMs;
  }

  @Override
  public long getWriteBufferPeriodicFlushTimerTickMs() {
    return period.tickMs;
  }

  @Override
  public long getWriteBufferSize() {
    return options.getWriteBufferSize();
  }

  @Override
  public int getMaxMutations() {
    return backlog.bufferLimitWrites();
  }

  @Override
  public Map<String, byte[]> getRequestAttributes() {
    return options.getRequestAttributes();
  }

  @Override
  @SuppressWarnings("deprecation") // A built table has no other way.
  public void setRpcTimeout(int timeoutMs) {
    if (timeouts != null) {
      timeouts.setWriteRpcTimeout(timeoutMs);
    }
  }

  @Override
  @SuppressWarnings("deprecation") // A built table has no other way.
  public void setOperationTimeout(int timeoutMs) {
    if (timeouts != null) {
      timeouts.setOperationTimeout(timeoutMs);
    }
  }
}
