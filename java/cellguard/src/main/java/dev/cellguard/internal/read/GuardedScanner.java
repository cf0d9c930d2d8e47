package dev.cellguard.internal.read;

import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.backend.RegionAwayException;
import dev.cellguard.internal.concurrent.Futures;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.metrics.ScanMetrics;
import org.jspecify.annotations.Nullable;

/** A blocking scanner that decodes one row at a time, when it is asked for. */
public final class GuardedScanner implements ResultScanner {
  private static final String METRICS_ATTRIBUTE = "scan.attributes.metrics.data";

  private final Backend backend;
  private final Scan scan;
  private final ScanSteps resolver;
  private final long leaseMs;
  private final Queue<Result> ready = new ArrayDeque<>();
  private volatile ResultScanner stock;
  private volatile boolean ended;
  private volatile boolean isClosed;
  private long renewedNanos = System.nanoTime();

  /** A result that failed to resolve. It is tried again, because skipping it would lose a row. */
  private @Nullable Result unresolved;

  /** Opens the scan. */
  public GuardedScanner(TableReader reader, Backend backend, Scan scan) throws IOException {
    this.backend = backend;
    this.scan = scan;
    this.resolver = ScanSteps.of(reader, backend.impatient(), scan);
    this.leaseMs = reader.settings().scannerTimeoutMs;
    this.stock = backend.scan(resolver.serverScan());
  }

  @Override
  public @Nullable Result next() throws IOException {
    while (true) {
      try {
        return advance();
      } catch (RegionAwayException away) {
        // Here, and not inside the fetch, which holds part of the connection's budget.
        Futures.await(away.whenBack());
      }
    }
  }

  private @Nullable Result advance() throws IOException {
    while (ready.isEmpty() && !ended) {
      Result stored =
          unresolved != null ? unresolved : resolver.isSatisfied() ? null : stock.next();
      if (stored == null) {
        moveOn();
      } else if (stored.isCursor()) {
        if (resolver.passesCursor()) {
          return stored;
        }
      } else if (resolver.tryPass(stored)) {
        return stored;
      } else {
        unresolved = stored;
        ready.addAll(resolver.resolve(stored));
        unresolved = null;
        keepLease();
      }
    }
    return ready.poll();
  }

  @Override
  public void close() {
    isClosed = true;
    closeStock();
  }

  private void closeStock() {
    stock.close();
    publishMetrics();
  }

  @Override
  public boolean renewLease() {
    return stock.renewLease();
  }

  @Override
  public @Nullable ScanMetrics getScanMetrics() {
    return stock.getScanMetrics();
  }

  private void moveOn() throws IOException {
    if (!isClosed) {
      ready.addAll(resolver.drain());
    }
    Scan next = isClosed ? null : resolver.nextScan();
    // A stock scanner that is still open would swallow the interrupt as it closes.
    boolean isInterrupted = Thread.interrupted();
    closeStock();
    if (isInterrupted) {
      Thread.currentThread().interrupt();
    }
    if (next == null) {
      ended = true;
    } else {
      stock = backend.scan(next);
      if (isClosed) {
        // Another thread has closed the one before.
        closeStock();
      }
    }
  }

  /** Decoding stretches the time between the stock scanner's calls, which its lease counts. */
  private void keepLease() {
    if (TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - renewedNanos) > leaseMs / 3) {
      stock.renewLease();
      renewedNanos = System.nanoTime();
    }
  }

  /** The stock client leaves metrics on the Scan that it was given, for Scan.getScanMetrics. */
  private void publishMetrics() {
    byte[] metrics = resolver.serverScan().getAttribute(METRICS_ATTRIBUTE);
    if (metrics != null) {
      scan.setAttribute(METRICS_ATTRIBUTE, metrics);
    }
  }
}
