package dev.cellguard.internal.stock;

import dev.cellguard.internal.concurrent.Futures;
import org.apache.hadoop.hbase.client.AdvancedScanResultConsumer;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;

/** Feeds a consumer from as many legs as it takes. No callback runs between two legs. */
final class ResumingConsumer implements AdvancedScanResultConsumer {
  private final ScanProgress progress;
  private final AdvancedScanResultConsumer consumer;

  ResumingConsumer(ScanProgress progress, AdvancedScanResultConsumer consumer) {
    this.progress = progress;
    this.consumer = consumer;
  }

  @Override
  public void onNext(Result[] results, ScanController controller) {
    progress.note(results);
    consumer.onNext(results, controller);
  }

  @Override
  public void onHeartbeat(ScanController controller) {
    consumer.onHeartbeat(controller);
  }

  @Override
  public void onComplete() {
    consumer.onComplete();
  }

  @Override
  public void onError(Throwable error) {
    Futures.onDone(
        progress.recover(error),
        (unused, failure) -> {
          Scan rest = progress.rest();
          if (failure != null) {
            consumer.onError(Futures.unwrap(failure));
          } else if (rest == null) {
            consumer.onComplete();
          } else {
            progress.table().scan(rest, this);
          }
        });
  }
}
