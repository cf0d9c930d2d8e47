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
 * <p>It queues whole replies, so that a row costs no lock and no weighing. That pays for the look
 * that each row gets for envelopes.
 *
 * <p>Locking: this object's lock guards all but the place in the reply that is being read, which
 * belongs to the one thread at a time that calls {@link #next}. The scan calls in from an event
 * loop.
 */
final class QueueingScanner implements ResultScanner, AdvancedScanResultConsumer {
  private static final int MAX_WEIGHED_RESULTS = 64;
  private static final Batch NONE = new Batch(0);

  private final Queue<Batch> queue = new ArrayDeque<>();
  private final long replyBytes;
  private final boolean wantsCursors;
  private Batch current = NONE;
  private int place;
  private long queuedBytes;
  private boolean hasCursor;
  private @Nullable ScanResumer paused;
  private @Nullable ScanMetrics metrics;
  private @Nullable Throwable failure;
  private boolean isOver;
  private volatile boolean isClosed;

  /** The results of one reply. */
  private static final class Batch {
    final Result[] results;
    final long bytes;

    Batch(long bytes, Result... results) {
      this.bytes = bytes;
      this.results = results;
    }
  }

  /** Like the stock one, it runs two replies ahead. */
  QueueingScanner(Scan scan, long usualReplyBytes) {
    long bytes = scan.getMaxResultSize() > 0 ? scan.getMaxResultSize() : usualReplyBytes;
    this.replyBytes = Math.max(1, Math.min(bytes, Integer.MAX_VALUE));
    this.wantsCursors = scan.isNeedCursorResult();
  }

  @Override
  public synchronized void onNext(Result[] results, ScanController controller) {
    if (isClosed) {
      controller.terminate();
      return;
    }
    Batch batch = new Batch(weigh(results), results);
    queue.add(batch);
    queuedBytes += batch.bytes;
    if (isFull()) {
      paused = controller.suspend();
    }
    notifyAll();
  }

  @Override
  public synchronized void onHeartbeat(ScanController controller) {
    if (isClosed) {
      controller.terminate();
    } else if (wantsCursors && controller.cursor().isPresent()) {
      queue.add(new Batch(0, Result.createCursorResult(controller.cursor().get())));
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
  public @Nullable Result next() throws IOException {
    boolean hasResult = !isClosed && (place < current.results.length || awaitBatch());
    return hasResult ? current.results[place++] : null;
  }

  @Override
  public synchronized void close() {
    isClosed = true;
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

  /** Lets go of the batch that has been read. Returns false if no other follows. */
  private synchronized boolean awaitBatch() throws IOException {
    queuedBytes -= current.bytes;
    // A cursor's pause ends only now, when its caller has shown that it wants more.
    hasCursor &= !queue.isEmpty();
    current = NONE;
    place = 0;
    resumeIfRoom();
    while (queue.isEmpty() && !isOver && !isClosed) {
      if (failure != null) {
        throw Futures.rethrow(failure);
      }
      try {
        wait();
      } catch (InterruptedException e) {
        throw Futures.interruptedCall(e);
      }
    }
    if (isClosed || queue.isEmpty()) {
      return false;
    }
    current = queue.remove();
    return true;
  }

  /**
   * Many results count as a full reply, since the next request would wait while they were weighed.
   * Only the first, joined from parts, and the last can take a reply past its limit.
   */
  private long weigh(Result[] results) {
    if (results.length > MAX_WEIGHED_RESULTS) {
      return replyBytes + weigh(new Result[] {results[0], results[results.length - 1]});
    }
    long bytes = 0;
    for (Result result : results) {
      bytes += Result.getTotalSizeOfCells(result);
    }
    return bytes;
  }

  private boolean isFull() {
    return queuedBytes >= 2 * replyBytes;
  }

  private void resumeIfRoom() {
    ScanResumer resumer = paused;
    if (resumer != null && !hasCursor && !isFull()) {
      paused = null;
      resumer.resume();
    }
  }
}
