package dev.cellguard.internal.mutator;

import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.backend.Nonces;
import dev.cellguard.internal.backend.Reply;
import dev.cellguard.internal.backend.Request;
import dev.cellguard.internal.concurrent.Futures;
import dev.cellguard.internal.requests.Actions;
import dev.cellguard.internal.retry.Regions;
import dev.cellguard.internal.retry.RetryBudget;
import dev.cellguard.internal.retry.Transport;
import java.io.IOException;
import java.net.ConnectException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import org.apache.hadoop.hbase.CallQueueTooBigException;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.HRegionLocation;
import org.apache.hadoop.hbase.MultiActionResultTooLarge;
import org.apache.hadoop.hbase.NotServingRegionException;
import org.apache.hadoop.hbase.RegionTooBusyException;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.CheckAndMutateResult;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.RegionInfoBuilder;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Row;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.ipc.CallTimeoutException;
import org.apache.hadoop.hbase.quotas.RpcThrottlingException;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * A table of three regions on two servers, which fails in the ways that HBase does and notes each
 * write that it applies. A row's first byte is its region, and a write's id is an attribute.
 */
final class ModelCluster implements Regions {
  static final TableName TABLE = TableName.valueOf("simulated");
  static final int REGIONS = 3;
  static final int LONGEST_REPLY_MS = 10;
  static final String ID = "id";

  private static final List<ServerName> SERVERS =
      List.of(ServerName.valueOf("one", 1, 1), ServerName.valueOf("two", 1, 1));

  /** Mistakes that the simulation must be able to find. */
  enum Planted {
    NONE,
    /** The transport says that it keeps nonces, and draws new ones. */
    FRESH_NONCES,
    /** A lost reply is taken for a refused connection. */
    LOSS_AS_ABSENCE,
    /** The writes of a batch are applied from the last to the first. */
    REVERSED_BATCHES,
    /** A reply says that a write was applied, and it was not. */
    DROPPED_WRITE,
    /** Timers fire late. */
    LATE_TIMERS
  }

  /** One application of a write. {@code turn} orders them all. */
  record Applied(int turn, long atMs) {}

  private record Span(long fromMs, long toMs) {
    boolean has(long ms) {
      return ms >= fromMs && ms < toMs;
    }
  }

  final Map<Integer, List<Applied>> applied = new HashMap<>();
  final Map<Integer, Long> lastSentMs = new HashMap<>();

  /** Whether regions go away, and nothing else goes wrong. */
  final boolean isMild;

  private final VirtualScheduler clock;
  private final Random random;
  private final Planted planted;
  private final Span[] away = new Span[REGIONS];
  private final boolean[] leavesMeta = new boolean[REGIONS];
  private final Span overloaded;
  private final Span throttled;
  private final double mishapRate;
  private final Set<Request> nonces = Collections.newSetFromMap(new IdentityHashMap<>());
  private int turns;

  ModelCluster(VirtualScheduler clock, Random random, Planted planted) {
    this.clock = clock;
    this.random = random;
    this.planted = planted;
    this.isMild = random.nextInt(4) == 0;
    for (int region = 0; region < REGIONS; region++) {
      away[region] = span(random.nextBoolean(), isMild || random.nextBoolean() ? 1_500 : 6_000);
      leavesMeta[region] = !isMild && random.nextInt(4) == 0;
    }
    this.overloaded = span(!isMild && random.nextInt(3) == 0, 1_000);
    this.throttled = span(!isMild && random.nextInt(3) == 0, 1_000);
    this.mishapRate = isMild ? 0 : random.nextDouble() / 4;
  }

  private Span span(boolean happens, int longestMs) {
    long fromMs = random.nextInt(500);
    return new Span(fromMs, happens ? fromMs + random.nextInt(longestMs) : fromMs);
  }

  static int idOf(Row action) {
    return Bytes.toInt(
        action instanceof Get get
            ? get.getAttribute(ID)
            : Actions.mutationsOf(action).get(0).getAttribute(ID));
  }

  /** When a row's region is there for good. */
  long backAtMs(byte[] row) {
    return away[row[0]].toMs();
  }

  /**
   * A table of this cluster.
   *
   * @param onCaller whether an attempt holds up the test's thread, as a blocking call's does
   * @param onBatch sees each request that is sent
   */
  Transport transport(
      RetryBudget budget, boolean blocks, boolean onCaller, Consumer<List<Request>> onBatch) {
    return new ModelTransport(budget, budget.timeoutMs(), blocks, onCaller, onBatch);
  }

  @Override
  public CompletableFuture<HRegionLocation> locate(TableName table, byte[] row) {
    int region = row[0];
    boolean moved = clock.nowMs() >= away[region].toMs();
    RegionInfo info =
        RegionInfoBuilder.newBuilder(TABLE)
            .setStartKey(region == 0 ? new byte[0] : new byte[] {(byte) region})
            .setEndKey(region == REGIONS - 1 ? new byte[0] : new byte[] {(byte) (region + 1)})
            .setRegionId(moved && leavesMeta[region] ? 2 : 1)
            .build();
    return later(
        new HRegionLocation(info, SERVERS.get((region + (moved ? 1 : 0)) % SERVERS.size())),
        isAway(row) && leavesMeta[region] ? new IOException("Unable to find region") : null);
  }

  @Override
  public CompletableFuture<Result> probe(TableName table, Get probe) {
    return later(
        Result.EMPTY_RESULT, isAway(probe.getRow()) ? new NotServingRegionException() : null);
  }

  @Override
  public CompletableFuture<Boolean> isDisabled(TableName table) {
    return later(false, null);
  }

  private <T> CompletableFuture<T> later(T value, @Nullable Throwable failure) {
    CompletableFuture<T> future = new CompletableFuture<>();
    clock.in(random.nextInt(LONGEST_REPLY_MS / 2), () -> Futures.complete(future, value, failure));
    return future;
  }

  private boolean isAway(byte[] row) {
    return away[row[0]].has(clock.nowMs());
  }

  private boolean mishap() {
    return random.nextDouble() < mishapRate;
  }

  /** Serves a request at once. Returns each action's failure, or null if it was applied. */
  private @Nullable Throwable[] serve(List<Request> requests, boolean isLost) {
    Throwable whole = null;
    if (overloaded.has(clock.nowMs())) {
      whole =
          random.nextBoolean() ? new CallQueueTooBigException() : new RejectedExecutionException();
    } else if (throttled.has(clock.nowMs())) {
      whole =
          new RpcThrottlingException(
              RpcThrottlingException.Type.WriteSizeExceeded, 1 + random.nextInt(200), "wait");
    }
    int deferredFrom = mishap() ? 1 + random.nextInt(requests.size()) : requests.size();
    @Nullable Throwable[] failures = new Throwable[requests.size()];
    for (int turn = 0; turn < failures.length; turn++) {
      int i = planted == Planted.REVERSED_BATCHES ? failures.length - 1 - turn : turn;
      Request request = requests.get(i);
      lastSentMs.put(idOf(request.row()), clock.nowMs());
      if (whole != null) {
        failures[i] = whole;
      } else if (isAway(request.row().getRow())) {
        failures[i] = new NotServingRegionException();
      } else if (i >= deferredFrom) {
        failures[i] = new MultiActionResultTooLarge("full");
      } else if (mishap()) {
        failures[i] =
            random.nextInt(5) == 0
                ? new DoNotRetryIOException("no")
                : new RegionTooBusyException("hot");
      } else if (!isLost || random.nextBoolean()) {
        apply(request);
      }
    }
    return failures;
  }

  private void apply(Request request) {
    boolean isDuplicate =
        Nonces.isNeededBy(request.row()) && !nonces.add(request) && planted != Planted.FRESH_NONCES;
    if (!isDuplicate && !(planted == Planted.DROPPED_WRITE && mishap())) {
      applied
          .computeIfAbsent(idOf(request.row()), id -> new ArrayList<>())
          .add(new Applied(turns++, clock.nowMs()));
    }
  }

  private final class ModelTransport implements Transport {
    private final RetryBudget budget;
    private final long timeoutMs;
    private final boolean blocks;
    private final boolean onCaller;
    private final Consumer<List<Request>> onBatch;

    ModelTransport(
        RetryBudget budget,
        long timeoutMs,
        boolean blocks,
        boolean onCaller,
        Consumer<List<Request>> onBatch) {
      this.budget = budget;
      this.timeoutMs = timeoutMs;
      this.blocks = blocks;
      this.onCaller = onCaller;
      this.onBatch = onBatch;
    }

    @Override
    public CompletableFuture<Reply> send(Request request) {
      return sendAll(List.of(request)).get(0);
    }

    @Override
    public List<CompletableFuture<Reply>> sendAll(List<Request> requests) {
      onBatch.accept(requests);
      long neededMs = mishap() ? 400 : random.nextInt(LONGEST_REPLY_MS);
      boolean isLost = neededMs > Math.min(timeoutMs, LONGEST_REPLY_MS);
      @Nullable Throwable[] failures = serve(requests, isLost);
      if (isLost) {
        Arrays.fill(
            failures,
            planted == Planted.LOSS_AS_ABSENCE
                ? new ConnectException()
                : new CallTimeoutException("late"));
      }
      List<CompletableFuture<Reply>> replies = new ArrayList<>();
      requests.forEach(request -> replies.add(new CompletableFuture<>()));
      List<Row> actions = requests.stream().map(Request::row).toList();
      Runnable answer =
          () -> {
            for (int i = 0; i < failures.length; i++) {
              Reply reply =
                  actions.get(i) instanceof CheckAndMutate
                      ? Reply.of(new CheckAndMutateResult(true, null))
                      : Reply.EMPTY;
              Futures.complete(replies.get(i), reply, failures[i]);
            }
          };
      if (onCaller) {
        clock.sleep(Math.min(neededMs, timeoutMs));
        answer.run();
      } else {
        clock.in(Math.min(neededMs, timeoutMs), answer);
      }
      return replies;
    }

    @Override
    public Backend within(long leftMs) {
      return new ModelTransport(budget, leftMs, blocks, onCaller, onBatch);
    }

    @Override
    public RetryBudget budget() {
      return budget;
    }

    @Override
    public boolean blocks() {
      return blocks;
    }

    @Override
    public boolean keepsNonces() {
      return true;
    }

    @Override
    public boolean stopsAtCursors() {
      return false;
    }

    @Override
    public boolean mayReplay() {
      return false;
    }

    @Override
    public TableName table() {
      return TABLE;
    }

    @Override
    public ResultScanner scan(Scan scan) {
      throw new UnsupportedOperationException("Small writes need no scan");
    }

    @Override
    public RegionInfo regionOf(byte[] row) {
      throw new UnsupportedOperationException("Only callbacks ask for this");
    }
  }
}
