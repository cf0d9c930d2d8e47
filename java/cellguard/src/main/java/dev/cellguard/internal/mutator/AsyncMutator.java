package dev.cellguard.internal.mutator;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.cellguard.internal.concurrent.EventLoops;
import dev.cellguard.internal.concurrent.Futures;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.AsyncBufferedMutator;
import org.apache.hadoop.hbase.client.Mutation;
import org.jspecify.annotations.Nullable;

/** The asynchronous client's mutator. Only {@code mutate} on a full backlog ever waits. */
final class AsyncMutator implements AsyncBufferedMutator {
  private final Backlog backlog;
  private final Configuration conf;

  /** An unused stock mutator, which has applied HBase's defaults to the caller's options. */
  private final AsyncBufferedMutator options;

  private final Executor callbacks;
  private final long periodMs;
  private final AtomicBoolean flushScheduled = new AtomicBoolean();
  private final AtomicBoolean closed = new AtomicBoolean();

  AsyncMutator(
      Backlog backlog, Configuration conf, AsyncBufferedMutator options, Executor callbacks) {
    this.callbacks = callbacks;
    this.backlog = backlog;
    this.conf = conf;
    this.options = options;
    this.periodMs =
        options.getPeriodicalFlushTimeout(NANOSECONDS) > 0
            ? Math.max(1, options.getPeriodicalFlushTimeout(MILLISECONDS))
            : 0;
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
  public List<CompletableFuture<@Nullable Void>> mutate(List<? extends Mutation> mutations) {
    List<CompletableFuture<@Nullable Void>> futures = new ArrayList<>(mutations.size());
    List<Write> writes = new ArrayList<>(mutations.size());
    for (Mutation mutation : mutations) {
      CompletableFuture<@Nullable Void> future = new CompletableFuture<>();
      futures.add(future);
      try {
        backlog.destination().check(mutation);
        Write write = new Write(mutation);
        write.onSettled = () -> complete(future, write.failure);
        writes.add(write);
      } catch (IOException refusal) {
        future.completeExceptionally(refusal);
      }
    }
    try {
      if (closed.get()) {
        throw new IOException("Already closed");
      }
      backlog.add(writes, !EventLoops.isCurrent());
    } catch (IOException e) {
      if (e instanceof InterruptedIOException) {
        // Nothing is thrown from here, so only the flag can stop the caller.
        Thread.currentThread().interrupt();
      }
      futures.forEach(future -> future.completeExceptionally(e));
    }
    scheduleFlush(periodMs);
    return futures;
  }

  private void complete(CompletableFuture<@Nullable Void> future, @Nullable Throwable failure) {
    Futures.completeOn(callbacks, () -> Futures.complete(future, null, failure));
  }

  private void scheduleFlush(long delayMs) {
    if (delayMs > 0 && !flushScheduled.get() && flushScheduled.compareAndSet(false, true)) {
      backlog
          .destination()
          .scheduler
          .after(
              Math.min(delayMs, Backlog.LONGEST_TIMER_MS),
              () -> {
                flushScheduled.set(false);
                scheduleFlush(backlog.releaseIfOlderThan(periodMs));
              });
    }
  }

  @Override
  public void flush() {
    backlog.release();
  }

  @Override
  public void close() {
    if (closed.compareAndSet(false, true)) {
      backlog.closeInBackground(backlog.destination().scheduler.nowMs());
    }
  }

  @Override
  public long getWriteBufferSize() {
    return options.getWriteBufferSize();
  }

  @Override
  public int getMaxMutations() {
    return options.getMaxMutations();
  }

  @Override
  public long getPeriodicalFlushTimeout(TimeUnit unit) {
    return options.getPeriodicalFlushTimeout(unit);
  }

  @Override
  public Map<String, byte[]> getRequestAttributes() {
    return options.getRequestAttributes();
  }
}
