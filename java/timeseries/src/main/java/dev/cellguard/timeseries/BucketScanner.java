package dev.cellguard.timeseries;

import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one bucket in one slice. Under a limit it asks only for a share at first, since the
 * other buckets will give most of the events, and goes on if that runs out.
 */
final class BucketScanner implements Closeable {
  private static final int MAX_OPENING_THREADS = 16;

  /** Fetches first rows while the caller fetches another bucket's. Its threads end when idle. */
  private static final Executor OPENING =
      new ThreadPoolExecutor(
          0,
          MAX_OPENING_THREADS,
          1,
          TimeUnit.SECONDS,
          new SynchronousQueue<>(),
          task -> {
            Thread thread = new Thread(task, "cellguard-buckets");
            thread.setDaemon(true);
            return thread;
          },
          new ThreadPoolExecutor.DiscardPolicy());

  private final Table table;
  private final Scan scan;
  private ResultScanner scanner;
  private @Nullable FutureTask<Result> first;
  private int rowsLeftInShare;
  private int rowsLeftAfterShare;
  private byte @Nullable [] lastRow;

  /** {@code buckets} is how many share the scan's limit, if it has one. */
  BucketScanner(Table table, Scan scan, int buckets) throws IOException {
    this.table = table;
    this.scan = scan;
    int limit = scan.getLimit();
    // A filter may count rows, and would start afresh in a second scan.
    rowsLeftInShare = limit <= 0 || scan.hasFilter() ? limit : share(limit, buckets);
    rowsLeftAfterShare = limit - rowsLeftInShare;
    ResultScanner opened = table.getScanner(new Scan(scan).setLimit(rowsLeftInShare));
    scanner = opened;
    first = new FutureTask<>(opened::next);
  }

  /** Has another thread fetch the first row, if one is free. */
  void fetchAhead() {
    OPENING.execute(requireNonNull(first));
  }

  @Nullable Result next() throws IOException {
    if (rowsLeftInShare == 0 && rowsLeftAfterShare > 0) {
      scanner.close();
      scanner =
          table.getScanner(
              new Scan(scan).withStartRow(lastRow, false).setLimit(rowsLeftAfterShare));
      rowsLeftAfterShare = 0;
    }
    Result row = first == null ? scanner.next() : takeFirst(first);
    if (row != null) {
      lastRow = row.getRow();
      rowsLeftInShare--;
    }
    return row;
  }

  @Override
  public void close() {
    FutureTask<Result> fetching = first;
    if (fetching != null) {
      // A scanner is for one thread at a time, so a fetch that has begun must end first.
      try {
        takeFirst(fetching);
      } catch (IOException | RuntimeException unwanted) {
        // Nobody will ask for this row.
      }
    }
    scanner.close();
  }

  /** The mean and about three standard deviations, so that a second scan is rare. */
  private static int share(int limit, int buckets) {
    double mean = (double) limit / buckets;
    return (int) Math.min(limit, Math.ceil(mean + 3 * Math.sqrt(mean)) + 1);
  }

  private @Nullable Result takeFirst(FutureTask<Result> task) throws IOException {
    // Does the work here unless another thread has taken it up.
    task.run();
    try {
      Result row = task.get();
      first = null;
      return row;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw (IOException) new InterruptedIOException("Interrupted").initCause(e);
    } catch (ExecutionException e) {
      Throwable cause = e.getCause();
      throw cause instanceof IOException ? (IOException) cause : new IOException(cause);
    }
  }
}
