package dev.cellguard.internal.client;

import dev.cellguard.internal.compat.ClientInternals;
import dev.cellguard.internal.requests.FailureReports;
import dev.cellguard.internal.table.Guard;
import dev.cellguard.internal.table.ReclaimedCopies;
import dev.cellguard.internal.table.TableOperations;
import java.io.IOException;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.RetriesExhaustedWithDetailsException;
import org.jspecify.annotations.Nullable;

/**
 * Guards a stock mutator that the caller made.
 *
 * <p>Its failures come late, so sending a refused cell again could reorder a row. A Put with a cell
 * larger than any that the table has yet accepted therefore goes alone, between two flushes, where
 * a refusal can be answered safely.
 *
 * <p>Locking: {@code mutate} and {@code flush} write under this object's lock, so that no other
 * write comes between those flushes. The user's listener may take the user's locks, so the stock
 * mutator gets one that throws under this lock, and the user's is told afterwards.
 */
public final class WrappedMutator implements BufferedMutator {
  /** No working cluster has a cell limit below this. */
  private static final int SURELY_ACCEPTED_BYTES = 16 << 10;

  private static final int MAX_UNFLUSHED_DELETES = 10_000;

  private static final Set<String> STOCK_METHODS =
      new HashSet<>(
          Arrays.asList(
              "setWriteBufferPeriodicFlush",
              "disableWriteBufferPeriodicFlush",
              "getWriteBufferPeriodicFlushTimeoutMs",
              "getWriteBufferPeriodicFlushTimerTickMs",
              "getWriteBufferSize",
              "getMaxMutations",
              "getRequestAttributes",
              "setRpcTimeout",
              "setOperationTimeout"));

  private final Guard guard;
  private final BufferedMutator stock;
  private final TableOperations operations;
  private final long clientLimitBytes;
  private final boolean ownsGuard;
  private final List<Mutation> unflushedDeletes = new ArrayList<>();
  private long acceptedBytes = SURELY_ACCEPTED_BYTES;

  /** What the program holds. */
  private final BufferedMutator guarded;

  /** Null if the mutator is not HBase's own, and so keeps its listener. */
  private final @Nullable ExceptionListener listener;

  /** What has failed under the lock, until it is reported. */
  private @Nullable RetriesExhaustedWithDetailsException failures;

  private interface Step {
    void run() throws IOException;
  }

  private WrappedMutator(Guard guard, BufferedMutator stock, boolean ownsGuard) {
    this.guard = guard;
    this.stock = stock;
    this.operations = guard.blocking(new FlushingBackend(stock, guard.cluster()));
    this.clientLimitBytes = guard.settings().clientCellLimitBytes;
    this.ownsGuard = ownsGuard;
    this.guarded = Proxies.splitting(BufferedMutator.class, this, stock, STOCK_METHODS);
    Field field = ClientInternals.findField(stock.getClass(), "listener");
    Object held = field == null ? null : ClientInternals.read(field, stock);
    ExceptionListener users = held instanceof ExceptionListener ? (ExceptionListener) held : null;
    this.listener = users;
    if (field != null && users != null) {
      ExceptionListener outsideTheLock =
          (failed, mutator) -> {
            if (Thread.holdsLock(this)) {
              throw failed;
            }
            users.onException(failed, guarded);
          };
      ClientInternals.write(field, stock, outsideTheLock);
    }
  }

  /** Guards a stock mutator, unless its table is one of HBase's own. */
  public static BufferedMutator of(Guard guard, BufferedMutator stock, boolean ownsGuard) {
    return stock.getName().isSystemTable()
        ? stock
        : new WrappedMutator(guard, stock, ownsGuard).guarded;
  }

  @Override
  public TableName getName() {
    return stock.getName();
  }

  @Override
  public Configuration getConfiguration() {
    return guard.configuration();
  }

  @Override
  public void mutate(Mutation mutation) throws IOException {
    mutate(Collections.singletonList(mutation));
  }

  @Override
  public void mutate(List<? extends Mutation> mutations) throws IOException {
    for (Mutation mutation : mutations) {
      if (mutation instanceof Put) {
        operations.checkLikeStock((Put) mutation, clientLimitBytes);
      }
      operations.encoder().rules().check(mutation);
    }
    underLock(() -> write(mutations));
  }

  private void write(List<? extends Mutation> mutations) throws IOException {
    List<Mutation> buffered = new ArrayList<>();
    for (Mutation mutation : mutations) {
      long limitBytes = operations.encoder().limits().cellBytes(clientLimitBytes);
      if (operations.encoder().encodes(mutation, Math.min(limitBytes, acceptedBytes))
          || ReclaimedCopies.mayBeAmong(operations, Collections.singletonList(mutation))) {
        noting(() -> stock.mutate(buffered));
        buffered.clear();
        noting(this::flushStock);
        noting(() -> sendAlone(mutation, limitBytes));
        continue;
      }
      // Nothing is coded here: this gives the metrics, and the warning for a cell near the limit.
      operations.encoder().encode(mutation, limitBytes).report(operations.metrics());
      buffered.add(mutation);
      if (mutation instanceof Delete && unflushedDeletes.size() < MAX_UNFLUSHED_DELETES) {
        unflushedDeletes.add(mutation);
      }
    }
    stock.mutate(buffered);
  }

  @Override
  public void flush() throws IOException {
    underLock(this::flushStock);
  }

  @Override
  public void close() throws IOException {
    try {
      try {
        underLock(this::flushIfFailed);
      } finally {
        stock.close();
      }
      noteDeletes();
    } finally {
      if (ownsGuard) {
        guard.close();
      }
    }
  }

  /** If the step throws, the report waits for the next call, or one would hide the other. */
  private void underLock(Step step) throws IOException {
    RetriesExhaustedWithDetailsException failed;
    synchronized (this) {
      noting(step);
      failed = failures;
      failures = null;
    }
    report(failed);
  }

  /** A report lists only the writes that failed, so the rest of the call must go on. */
  private void noting(Step step) throws IOException {
    try {
      step.run();
    } catch (RetriesExhaustedWithDetailsException e) {
      failures = failures == null ? e : FailureReports.merge(failures, e);
    }
  }

  private void report(@Nullable RetriesExhaustedWithDetailsException failed) throws IOException {
    if (failed != null && listener != null) {
      listener.onException(failed, guarded);
    } else if (failed != null) {
      throw failed;
    }
  }

  /** The last report must also list what is still in the buffer and fails. */
  private void flushIfFailed() throws IOException {
    if (failures != null) {
      flushStock();
    }
  }

  private void flushStock() throws IOException {
    stock.flush();
    noteDeletes();
  }

  private void sendAlone(Mutation mutation, long limitBytes) throws IOException {
    operations.execute(mutation, clientLimitBytes);
    for (List<Cell> cells : mutation.getFamilyCellMap().values()) {
      for (Cell cell : cells) {
        if (cell.getSerializedSize() <= limitBytes) {
          acceptedBytes = Math.max(acceptedBytes, cell.getSerializedSize());
        }
      }
    }
  }

  /** A delete that failed does no harm here, since a sweep goes by what it reads. */
  private synchronized void noteDeletes() {
    unflushedDeletes.forEach(operations::noteApplied);
    unflushedDeletes.clear();
  }
}
