package dev.cellguard.internal.stock;

import dev.cellguard.internal.compat.ClientInternals;
import dev.cellguard.internal.concurrent.Futures;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Queue;
import org.apache.hadoop.hbase.client.AdvancedScanResultConsumer;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.metrics.ScanMetrics;
import org.jspecify.annotations.Nullable;

/**
 * The asynchronous client's {@link ResultScanner}: a queue that a scan fills ahead of the caller.
 *
 * <p>The stock one neither pauses nor wakes its caller at a cursor, and so reads on through a row
 * of any size. This one hands a cursor over first, so that the caller can give the scan up.
 *
 * <p>Locking: this object's lock guards everything. The scan calls in from an event loop.
 */
final class QueueingScanner implements ResultScanner, AdvancedScanResultConsumer {
  private final Queue<Result> queue = new ArrayDeque<>();
  private final long maxQueuedBytes;
  private final boolean wantsCursors;
  private long queuedBytes;
  private boolean hasCursor;
  private @Nullable ScanResumer paused;
  private @Nullable ScanMetrics metrics;
  private @Nullable Throwable failure;
  private boolean isOver;

  /** Like the stock one, it runs two replies ahead. */
  QueueingScanner(Scan scan, long usualReplyBytes) {
    long replyBytes = scan.getMaxResultSize() > 0 ? scan.getMaxResultSize() : usualReplyBytes;
    this.maxQueuedBytes = 2 * Math.min(replyBytes, Long.MAX_VALUE / 2);
    this.wantsCursors = scan.isNeedCursorResult();
  }

  @Override
  public synchronized void onNext(Result[] results, ScanController controller) {
    if (isOver) {
      controller.terminate();
      return;
    }
    for (Result result : results) {
      queue.add(result);
      queuedBytes += Result.getTotalSizeOfCells(result);
    }
    if (queuedBytes >= maxQueuedBytes) {
      paused = controller.suspend();
    }
    notifyAll();
  }

  @Override
  public synchronized void onHeartbeat(ScanController controller) {
    if (isOver) {
      controller.terminate();
    } else if (wantsCursors && controller.cursor().isPresent()) {
      queue.add(Result.createCursorResult(controller.cursor().get()));
      hasCursor = true;
      paused = controller.suspend();
      notifyAll();
    }
  }

  @Override
  public synchronized void onError(Throwable error) {
    failure = error;
    notifyAll();
  }

  @Override
  public synchronized void onComplete() {
    isOver = true;
    notifyAll();
  }

  @Override
  public synchronized void onScanMetricsCreated(ScanMetrics created) {
    metrics = created;
  }

  @Override
  public synchronized @Nullable Result next() throws IOException {
    // A cursor's pause ends only now, when its caller has shown that it wants more.
    resumeIfLow();
    while (queue.isEmpty() && !isOver) {
      if (failure != null) {
        throw Futures.rethrow(failure);
      }
      try {
        wait();
      } catch (InterruptedException e) {
        throw Futures.interrupted(e);
      }
    }
    Result result = queue.poll();
    if (result != null && result.isCursor()) {
      hasCursor = false;
    } else if (result != null) {
      queuedBytes -= Result.getTotalSizeOfCells(result);
      resumeIfLow();
    }
    return result;
  }

  @Override
  public synchronized void close() {
    isOver = true;
    queue.clear();
    ScanResumer resumer = paused;
    paused = null;
    if (resumer != null) {
      ClientInternals.endScan(resumer);
    }
    notifyAll();
  }

  /** A paused scan renews its own lease. */
  @Override
  public boolean renewLease() {
    return false;
  }

  @Override
  public synchronized @Nullable ScanMetrics getScanMetrics() {
    return metrics;
  }

  private void resumeIfLow() {
    ScanResumer resumer = paused;
    if (resumer != null && !hasCursor && queuedBytes <= maxQueuedBytes / 2) {
      paused = null;
      resumer.resume();
    }
  }
}
