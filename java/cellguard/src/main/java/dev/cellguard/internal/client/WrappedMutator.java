package dev.cellguard.internal.client;

import dev.cellguard.internal.table.Guard;
import dev.cellguard.internal.table.TableOperations;
import java.io.IOException;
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

/**
 * Guards a stock mutator that the caller made.
 *
 * <p>Its failures come late and go to a listener that is out of reach, so sending a refused cell
 * again could reorder a row. A Put with a cell larger than any that the table has yet accepted
 * therefore goes alone, between two flushes, where a refusal can be answered safely.
 *
 * <p>Locking: {@code mutate}, {@code flush} and {@code close} hold this object's lock throughout,
 * so that no other write comes between those flushes.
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

  private WrappedMutator(Guard guard, BufferedMutator stock, boolean ownsGuard) {
    this.guard = guard;
    this.stock = stock;
    this.operations = guard.blocking(new FlushingBackend(stock, guard.cluster()));
    this.clientLimitBytes = guard.settings().clientCellLimitBytes;
    this.ownsGuard = ownsGuard;
  }

  /** Guards a stock mutator, unless its table is one of HBase's own. */
  public static BufferedMutator of(Guard guard, BufferedMutator stock, boolean ownsGuard) {
    return stock.getName().isSystemTable()
        ? stock
        : Proxies.splitting(
            BufferedMutator.class,
            new WrappedMutator(guard, stock, ownsGuard),
            stock,
            STOCK_METHODS);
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
  public synchronized void mutate(List<? extends Mutation> mutations) throws IOException {
    for (Mutation mutation : mutations) {
      if (mutation instanceof Put) {
        operations.checkLikeStock((Put) mutation, clientLimitBytes);
      }
      operations.encoder().rules().check(mutation);
    }
    List<Mutation> buffered = new ArrayList<>();
    for (Mutation mutation : mutations) {
      long limitBytes = operations.encoder().limits().cellBytes(clientLimitBytes);
      if (operations.encoder().encodes(mutation, Math.min(limitBytes, acceptedBytes))) {
        stock.mutate(buffered);
        buffered.clear();
        sendAlone(mutation, limitBytes);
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
  public synchronized void flush() throws IOException {
    stock.flush();
    noteDeletes();
  }

  @Override
  public synchronized void close() throws IOException {
    try {
      stock.close();
      noteDeletes();
    } finally {
      if (ownsGuard) {
        guard.close();
      }
    }
  }

  private void sendAlone(Mutation mutation, long limitBytes) throws IOException {
    flush();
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
  private void noteDeletes() {
    unflushedDeletes.forEach(operations::noteApplied);
    unflushedDeletes.clear();
  }
}
