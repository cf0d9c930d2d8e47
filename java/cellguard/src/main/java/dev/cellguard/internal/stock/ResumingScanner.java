package dev.cellguard.internal.stock;

import dev.cellguard.internal.concurrent.Futures;
import java.io.IOException;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.metrics.ScanMetrics;
import org.jspecify.annotations.Nullable;

/** The asynchronous client's {@link ResultScanner}, in as many legs as it takes. */
final class ResumingScanner implements ResultScanner {
  private final ScanProgress progress;
  private volatile ResultScanner leg;
  private volatile boolean closed;

  ResumingScanner(ScanProgress progress, Scan scan) {
    this.progress = progress;
    this.leg = progress.table().getScanner(scan);
  }

  @Override
  public @Nullable Result next() throws IOException {
    while (!closed) {
      try {
        Result result = leg.next();
        if (result != null) {
          progress.note(result);
        }
        return result;
      } catch (IOException e) {
        Futures.await(progress.recover(e));
        leg.close();
        Scan rest = progress.rest();
        if (rest == null) {
          closed = true;
        } else if (!closed) {
          leg = progress.table().getScanner(rest);
        }
      }
    }
    return null;
  }

  @Override
  public void close() {
    closed = true;
    leg.close();
  }

  @Override
  public boolean renewLease() {
    return leg.renewLease();
  }

  @Override
  public ScanMetrics getScanMetrics() {
    return leg.getScanMetrics();
  }
}
