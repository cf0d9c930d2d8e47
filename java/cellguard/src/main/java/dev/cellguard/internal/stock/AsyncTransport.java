package dev.cellguard.internal.stock;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.cellguard.internal.backend.AsyncBackend;
import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.backend.ForwardingBackend;
import dev.cellguard.internal.backend.Reply;
import dev.cellguard.internal.backend.Request;
import dev.cellguard.internal.requests.Actions;
import dev.cellguard.internal.retry.RetryBudget;
import dev.cellguard.internal.retry.Transport;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.hadoop.hbase.client.AdvancedScanResultConsumer;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.AsyncTableBuilder;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.RowMutations;
import org.apache.hadoop.hbase.client.Scan;
import org.jspecify.annotations.Nullable;

/** The stock handles behind one asynchronous table. They differ only in how they retry. */
public final class AsyncTransport extends ForwardingBackend implements Transport {
  /** With the tiny pause, about half a second: enough for a move that goes well. */
  private static final int BRISK_ATTEMPTS = 12;

  private final AsyncClient client;
  private final Supplier<AsyncTableBuilder<AdvancedScanResultConsumer>> builders;
  private final AsyncTable<AdvancedScanResultConsumer> plain;
  private final Backend plainBackend;
  private final Backend once;
  private final RetryBudget budget;

  /** Built at the first scan, since most handles never have one. */
  private volatile ScanProgress.@Nullable Legs scanLegs;

  AsyncTransport(
      AsyncClient client,
      Supplier<AsyncTableBuilder<AdvancedScanResultConsumer>> builders,
      RetryBudget base) {
    this.client = client;
    this.builders = builders;
    this.plain = builders.get().build();
    this.plainBackend = new AsyncBackend(plain);
    this.once = new AsyncBackend(quiet(builders, 1).build(), false);
    this.budget = base.withTimeoutMs(plain.getOperationTimeout(MILLISECONDS));
  }

  /** An outage is logged once, by its gate, and not by each attempt. */
  private static AsyncTableBuilder<AdvancedScanResultConsumer> quiet(
      Supplier<AsyncTableBuilder<AdvancedScanResultConsumer>> builders, int attempts) {
    return builders.get().setMaxAttempts(attempts).setStartLogErrorsCnt(Integer.MAX_VALUE);
  }

  /** Returns the same table with another timeout for the requests of a batch. */
  public AsyncTransport withRpcTimeoutMs(long timeoutMs) {
    return with(builder -> builder.setRpcTimeout(timeoutMs, MILLISECONDS));
  }

  /** Returns the table with the user's own options. */
  public AsyncTable<AdvancedScanResultConsumer> stock() {
    return plain;
  }

  @Override
  protected Backend delegate() {
    return plainBackend;
  }

  /**
   * The stock client asks replicas only while it is still trying the primary. A single attempt
   * there would fail the read before they had answered.
   */
  @Override
  public boolean retries(Request request) {
    return Actions.mayReadReplica(request.row());
  }

  @Override
  public CompletableFuture<Reply> send(Request request) {
    if (retries(request)) {
      return plainBackend.send(request);
    }
    // As a batch, it would otherwise lose the write timeout that its own call has.
    return request.needsCellBlock() && request.row() instanceof RowMutations
        ? withRpcTimeoutMs(plain.getWriteRpcTimeout(MILLISECONDS)).once.send(request)
        : once.send(request);
  }

  @Override
  public List<CompletableFuture<Reply>> sendAll(List<Request> requests) {
    return once.sendAll(requests);
  }

  @Override
  public Backend within(long timeoutMs) {
    return with(builder -> builder.setOperationTimeout(timeoutMs, MILLISECONDS));
  }

  @Override
  public ResultScanner scan(Scan scan) {
    QueueingScanner scanner = new QueueingScanner(scan, client.settings().scannerResultBytes);
    scan(scan, scanner);
    return scanner;
  }

  @Override
  public boolean stopsAtCursors() {
    return true;
  }

  /** Starts a scan that outlasts outages. */
  public void scan(Scan scan, AdvancedScanResultConsumer consumer) {
    ScanProgress.Legs legs = scanLegs;
    if (legs == null) {
      legs = newLegs();
      scanLegs = legs;
    }
    if (isOneLeg(scan)) {
      legs.patient.scan(scan, consumer);
    } else {
      ScanProgress progress = new ScanProgress(scan, client.engine(), legs);
      progress.table().scan(scan, new ResumingConsumer(progress, consumer));
    }
  }

  @Override
  public boolean mayReplay() {
    return false;
  }

  @Override
  public RetryBudget budget() {
    return budget;
  }

  @Override
  public boolean blocks() {
    return false;
  }

  @Override
  public boolean keepsNonces() {
    return client.keepsNonces();
  }

  private AsyncTransport with(UnaryOperator<AsyncTableBuilder<AdvancedScanResultConsumer>> option) {
    return new AsyncTransport(client, () -> option.apply(builders.get()), budget);
  }

  /** Each stock scanner has metrics of its own, so a second leg would make the caller's wrong. */
  private boolean isOneLeg(Scan scan) {
    return budget.isBrief() || scan.isScanMetricsEnabled();
  }

  private ScanProgress.Legs newLegs() {
    return new ScanProgress.Legs(
        polling(BRISK_ATTEMPTS),
        budget.isBrief() ? plain : polling(budget.scanRetries() + 1),
        plain,
        budget.withTimeoutMs(plain.getScanTimeout(MILLISECONDS)));
  }

  private AsyncTable<AdvancedScanResultConsumer> polling(int attempts) {
    return quiet(builders, attempts).setRetryPause(RetryBudget.SCAN_PAUSE_MS, MILLISECONDS).build();
  }
}
