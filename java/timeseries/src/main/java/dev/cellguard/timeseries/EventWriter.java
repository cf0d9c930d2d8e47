package dev.cellguard.timeseries;

import java.io.Closeable;
import java.io.Flushable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.TableNotFoundException;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.BufferedMutatorParams;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.RetriesExhaustedWithDetailsException;

/**
 * Buffers events in one {@link BufferedMutator} for each table in use. Over a guarded connection
 * these carry on through outages. A write that fails is reported as the mutator reports it: to its
 * listener, or else from a later call, with the caller's own Put. Safe for many threads.
 */
public final class EventWriter implements Flushable, Closeable {
  private static final long IDLE_MILLIS = TimeUnit.MINUTES.toMillis(1);

  private final TimeSeries series;
  private final UnaryOperator<BufferedMutatorParams> adjust;

  /** In order of last use. */
  private final Map<TableName, Open> mutators = new LinkedHashMap<>(4, 0.75f, true);

  private boolean closed;

  private interface Step {
    void take(BufferedMutator mutator) throws IOException;
  }

  EventWriter(TimeSeries series, UnaryOperator<BufferedMutatorParams> adjust) {
    this.series = series;
    this.adjust = adjust;
  }

  /**
   * Takes an event that {@link TimeSeries#newPut} started. One that is refused for its time, or
   * whose table cannot be created, throws at once and is not buffered.
   */
  public void write(Put event) throws IOException {
    TableName table = series.admit(event);
    synchronized (this) {
      if (closed) {
        throw new IllegalStateException("The writer is closed");
      }
      Open open = mutators.get(table);
      if (open == null) {
        open = new Open(series.connection.getBufferedMutator(parameters(table)));
        mutators.put(table, open);
      }
      open.usedMillis = series.clock.millis();
      open.mutator.mutate(event);
      retireIdle(open.usedMillis);
    }
  }

  /** Returns once every event taken so far has been written or reported. */
  @Override
  public synchronized void flush() throws IOException {
    onEach(BufferedMutator::flush);
  }

  /** Flushes, and closes the mutators. */
  @Override
  public synchronized void close() throws IOException {
    closed = true;
    try {
      onEach(BufferedMutator::close);
    } finally {
      mutators.clear();
    }
  }

  static boolean isMissingTable(Throwable failure) {
    if (failure instanceof RetriesExhaustedWithDetailsException) {
      List<Throwable> causes = ((RetriesExhaustedWithDetailsException) failure).getCauses();
      return causes != null && causes.stream().anyMatch(EventWriter::isMissingTable);
    }
    return failure instanceof TableNotFoundException;
  }

  /** Once a table is known to have gone, the next event for it creates it or is refused at once. */
  private BufferedMutatorParams parameters(TableName table) {
    BufferedMutatorParams parameters = adjust.apply(new BufferedMutatorParams(table));
    BufferedMutator.ExceptionListener listener = parameters.getListener();
    return parameters.listener(
        (failure, mutator) -> {
          if (isMissingTable(failure)) {
            series.forget(table);
          }
          listener.onException(failure, mutator);
        });
  }

  /** Yesterday's last events would otherwise wait for a buffer that never fills. */
  private void retireIdle(long nowMillis) throws IOException {
    Map.Entry<TableName, Open> eldest = mutators.entrySet().iterator().next();
    Open open = eldest.getValue();
    if (nowMillis - open.usedMillis > IDLE_MILLIS) {
      // A flush that fails keeps what it could not send, and is tried again a minute later.
      open.usedMillis = nowMillis;
      open.mutator.flush();
      mutators.remove(eldest.getKey());
      open.mutator.close();
    }
  }

  /** One table's failure must not keep another's events from being sent. */
  private void onEach(Step step) throws IOException {
    IOException failure = null;
    for (Open open : new ArrayList<>(mutators.values())) {
      try {
        step.take(open.mutator);
      } catch (IOException e) {
        if (failure == null) {
          failure = e;
        } else {
          failure.addSuppressed(e);
        }
      }
    }
    if (failure != null) {
      throw failure;
    }
  }

  private static final class Open {
    final BufferedMutator mutator;
    long usedMillis;

    Open(BufferedMutator mutator) {
      this.mutator = mutator;
    }
  }
}
