package dev.cellguard.internal.hbase2;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.backend.ForwardingBackend;
import dev.cellguard.internal.backend.Reply;
import dev.cellguard.internal.backend.Request;
import dev.cellguard.internal.backend.SyncBackend;
import dev.cellguard.internal.concurrent.Futures;
import dev.cellguard.internal.requests.Actions;
import dev.cellguard.internal.retry.Fault;
import dev.cellguard.internal.retry.RetryBudget;
import dev.cellguard.internal.retry.Transport;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import org.apache.hadoop.hbase.client.Consistency;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableBuilder;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * The stock handles behind one blocking table. They follow a <i>model</i>, the table that the user
 * built, whose timeouts the deprecated setters can change at any time.
 *
 * <p>Only batches and reads of replicas use the user's pool. Everything else runs on the caller, so
 * a call that needs no pool on the stock client cannot wait for one here.
 */
final class BlockingTransport extends ForwardingBackend implements Transport {
  /** Once lookups have failed for this long, the rest of a batch is left to the gates. */
  private static final long LOOKUP_PATIENCE_NANOS = MILLISECONDS.toNanos(100);

  private final BlockingClient client;
  private final Table model;
  private final Backend plain;
  private final ExecutorService pool;
  private final @Nullable ConnectionView once;
  private final @Nullable ConnectionView scans;
  private volatile @Nullable Attempts current;

  BlockingTransport(
      BlockingClient client,
      Table model,
      Executor pool,
      @Nullable ConnectionView once,
      @Nullable ConnectionView scans) {
    this.client = client;
    this.model = model;
    this.plain = new SyncBackend(model);
    this.pool = new CallerRunsPool(pool);
    this.once = once;
    this.scans = scans;
  }

  @Override
  protected Backend delegate() {
    return plain;
  }

  @Override
  public CompletableFuture<Reply> send(Request request) {
    return attempts().send(request);
  }

  @Override
  public List<CompletableFuture<Reply>> sendAll(List<Request> requests) {
    return attempts().sendAll(requests);
  }

  @Override
  public Backend within(long timeoutMs) {
    return once == null ? plain : new Attempts(once, timeoutMs);
  }

  @Override
  public ResultScanner scan(Scan scan) throws IOException {
    if (once == null || scan.getConsistency() == Consistency.TIMELINE) {
      return plain.scan(scan);
    }
    Table table = client.builderLike(model, CallerRunsPool.DIRECT).build();
    return (scans == null ? table : scans.adopt(table)).getScanner(scan);
  }

  @Override
  public boolean mayReplay() {
    return once == null;
  }

  @Override
  public RetryBudget budget() {
    RetryBudget budget = client.budget().withTimeoutMs(model.getOperationTimeout(MILLISECONDS));
    return once == null ? budget.withoutRetries() : budget;
  }

  @Override
  public boolean blocks() {
    return true;
  }

  @Override
  public boolean keepsNonces() {
    return once != null && once.getNonceGenerator().areEnabled();
  }

  private Backend attempts() {
    if (once == null) {
      return plain;
    }
    Attempts attempts = current;
    if (attempts == null || !attempts.followsModel()) {
      attempts = new Attempts(once, model.getOperationTimeout(MILLISECONDS));
      current = attempts;
    }
    return attempts;
  }

  /** The model as a table that tries once. */
  private final class Attempts extends ForwardingBackend {
    private final long readMs = model.getReadRpcTimeout(MILLISECONDS);
    private final long writeMs = model.getWriteRpcTimeout(MILLISECONDS);
    private final ConnectionView view;
    private final long timeoutMs;
    private final Backend direct;

    Attempts(ConnectionView view, long timeoutMs) {
      this.view = view;
      this.timeoutMs = timeoutMs;
      this.direct = on(builder(CallerRunsPool.DIRECT));
    }

    boolean followsModel() {
      return readMs == model.getReadRpcTimeout(MILLISECONDS)
          && writeMs == model.getWriteRpcTimeout(MILLISECONDS)
          && timeoutMs == model.getOperationTimeout(MILLISECONDS);
    }

    @Override
    protected Backend delegate() {
      return plain;
    }

    @Override
    public CompletableFuture<Reply> send(Request request) {
      if (request.needsCellBlock() && readMs != writeMs) {
        // A batch takes all but a lone mutation for a read, which the call for one does not.
        return on(builder(CallerRunsPool.DIRECT).setReadRpcTimeout((int) writeMs)).send(request);
      }
      return (Actions.mayReadReplica(request.row()) ? on(builder(pool)) : direct).send(request);
    }

    /**
     * Looks the rows up first. The stock batch would log each row that it cannot place, with its
     * columns, and wait for hbase:meta once for each.
     */
    @Override
    public List<CompletableFuture<Reply>> sendAll(List<Request> requests) {
      @Nullable IOException[] failures = lookUp(requests);
      List<Request> placed = new ArrayList<>(requests.size());
      for (int i = 0; i < failures.length; i++) {
        if (failures[i] == null) {
          placed.add(requests.get(i));
        }
      }
      Iterator<CompletableFuture<Reply>> sent = on(builder(pool)).sendAll(placed).iterator();
      List<CompletableFuture<Reply>> replies = new ArrayList<>(failures.length);
      for (IOException failure : failures) {
        replies.add(failure == null ? sent.next() : Futures.failed(failure));
      }
      return replies;
    }

    private @Nullable IOException[] lookUp(List<Request> requests) {
      @Nullable IOException[] failures = new IOException[requests.size()];
      NavigableMap<byte[], RegionInfo> found = new TreeMap<>(Bytes.BYTES_COMPARATOR);
      long failingNanos = 0;
      for (int i = 0; i < failures.length; i++) {
        byte[] row = requests.get(i).row().getRow();
        Map.Entry<byte[], RegionInfo> nearest = found.floorEntry(row);
        if (nearest != null && nearest.getValue().containsRow(row)) {
          continue;
        }
        long startNanos = System.nanoTime();
        try {
          RegionInfo region = view.locateRegion(model.getName(), row).getRegion();
          found.put(region.getStartKey(), region);
        } catch (IOException e) {
          failures[i] = e;
          failingNanos += System.nanoTime() - startNanos;
          if (failingNanos > LOOKUP_PATIENCE_NANOS || Fault.of(e) == Fault.REJECTED) {
            Arrays.fill(failures, i, failures.length, e);
            break;
          }
        }
      }
      return failures;
    }

    private TableBuilder builder(ExecutorService threads) {
      return client
          .builderLike(model, threads)
          .setOperationTimeout((int) Math.min(timeoutMs, Integer.MAX_VALUE));
    }

    private Backend on(TableBuilder builder) {
      return new SyncBackend(view.adopt(builder.build()), false);
    }
  }
}
