package dev.cellguard.internal.mutator;

import static java.util.Objects.requireNonNull;

import dev.cellguard.errors.OutcomeUnknownException;
import dev.cellguard.internal.backend.Backend;
import dev.cellguard.internal.backend.Reply;
import dev.cellguard.internal.backend.Request;
import dev.cellguard.internal.concurrent.Futures;
import dev.cellguard.internal.monitor.Monitor;
import dev.cellguard.internal.requests.Actions;
import dev.cellguard.internal.retry.RepeatEffect;
import dev.cellguard.internal.retry.RetryBudget;
import dev.cellguard.internal.retry.RetryEngine;
import dev.cellguard.internal.table.Guard;
import dev.cellguard.metrics.Metric;
import dev.cellguard.metrics.MetricsListener;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.client.Append;
import org.apache.hadoop.hbase.client.AsyncBufferedMutator;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Increment;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.RetriesExhaustedWithDetailsException;
import org.apache.hadoop.hbase.client.Row;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * One seeded run: a program that makes calls and uses a mutator while a {@link ModelCluster} fails
 * around it, and then a comparison of what the program was told with what the cluster applied.
 */
final class Schedule {
  private static final byte[] NAME = {'f'};
  private static final Configuration DEFAULTS = new Configuration(false);

  /** The hand-overs between a deadline and the caller's hearing of it. */
  private static final long SLACK_MS = 4 * VirtualScheduler.LONGEST_HANDOVER_MS;

  /** How soon after a region's return a waiting call must end. */
  private static final long PROMPT_MS = 250;

  enum Told {
    NOTHING,
    APPLIED,
    FAILED,
    UNKNOWN
  }

  /** One action of the program, and what it was told of it. */
  private final class Entry {
    final Row action;
    final boolean isBuffered;
    final long startMs = clock.nowMs();
    Told told = Told.NOTHING;
    long toldMs;

    Entry(Row action, boolean isBuffered) {
      this.action = action;
      this.isBuffered = isBuffered;
      entries.add(this);
    }

    void tell(@Nullable Throwable failure) {
      if (told != Told.NOTHING) {
        toldTwice.add(this);
      }
      boolean unknown =
          failure instanceof OutcomeUnknownException
              || (failure != null && failure.getClass() == InterruptedIOException.class);
      told = failure == null ? Told.APPLIED : unknown ? Told.UNKNOWN : Told.FAILED;
      toldMs = clock.nowMs();
      if (failure != null
          && !(failure instanceof IOException || failure instanceof RejectedExecutionException)) {
        crashes.add(failure);
      }
    }

    List<ModelCluster.Applied> applications() {
      return cluster.applied.getOrDefault(ModelCluster.idOf(action), List.of());
    }

    @Override
    public String toString() {
      return action.getClass().getSimpleName()
          + " "
          + ModelCluster.idOf(action)
          + " of "
          + startMs
          + " ms, told "
          + told
          + " at "
          + toldMs
          + " ms, "
          + applications();
    }
  }

  private final Random random;
  private final VirtualScheduler clock;
  private final ModelCluster cluster;
  private final RetryEngine engine;
  private final RetryBudget budget;
  private final Backlog backlog;
  private final int maxMutations;
  private final @Nullable BufferedMutator blocking;
  private final @Nullable AsyncBufferedMutator async;
  private final List<Entry> entries = new ArrayList<>();
  private final List<Entry> toldTwice = new ArrayList<>();
  private final List<Throwable> crashes = new ArrayList<>();
  private final Set<Backlog> busy = new HashSet<>();

  /** For each action of a call, the actions that the call had to wait for. */
  private final Map<Entry, List<Entry>> callEnds = new HashMap<>();

  private int largestBatch;
  private long settledMs;
  private boolean wasCutShort;

  Schedule(Guard guard, long seed, ModelCluster.Planted planted) {
    random = new Random(new SplittableRandom(seed).nextLong());
    clock = new VirtualScheduler(random);
    clock.lagMs = planted == ModelCluster.Planted.LATE_TIMERS ? 100 : 0;
    cluster = new ModelCluster(clock, random, planted);
    engine = new RetryEngine(clock, cluster);
    budget =
        cluster.isMild
            ? RetryBudget.of(DEFAULTS, OptionalLong.empty())
            : RetryBudget.of(
                    DEFAULTS,
                    random.nextBoolean()
                        ? OptionalLong.empty()
                        : OptionalLong.of(random.nextInt(3_000)))
                .withRetries(random.nextInt(7))
                .withPauseMs(random.nextInt(60))
                .withTimeoutMs(100 + random.nextInt(5_000));

    boolean blocks = random.nextBoolean();
    maxMutations = 1 + random.nextInt(12);
    Destination destination =
        new Destination(
            guard,
            engine,
            cluster.transport(
                budget,
                blocks,
                false,
                batch -> largestBatch = Math.max(largestBatch, batch.size())),
            new SendLimits(
                1 + random.nextInt(20),
                1 << 20,
                1 + random.nextInt(2),
                1 + random.nextInt(3),
                1 + random.nextInt(4)),
            0,
            random.nextBoolean() ? null : this::crowdedPool,
            null);
    backlog =
        new Backlog(
            destination, busy, 2_000 + random.nextInt(20_000), false, 1 << 20, maxMutations);
    blocking =
        blocks
            ? new BlockingMutator(
                backlog,
                DEFAULTS,
                options(BufferedMutator.class),
                options(Table.class),
                (failed, mutator) -> hear(failed))
            : null;
    async =
        blocks
            ? null
            : new AsyncMutator(
                backlog, DEFAULTS, options(AsyncBufferedMutator.class), Runnable::run);
  }

  /** Stands for the stock objects whose getters a mutator repeats. */
  private static <T> T options(Class<T> type) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) ->
                method.getName().equals("getName") ? ModelCluster.TABLE : 0L));
  }

  private void crowdedPool(Runnable task) {
    if (random.nextBoolean()) {
      throw new RejectedExecutionException("full");
    }
    clock.run(task);
  }

  private void hear(RetriesExhaustedWithDetailsException failed) {
    for (int i = 0; i < failed.getNumExceptions(); i++) {
      entries.get(ModelCluster.idOf(failed.getRow(i))).tell(failed.getCause(i));
    }
  }

  /** Runs the program, checks it, and returns what it was told of each action and when. */
  List<String> run(Map<Told, Integer> tally) throws IOException {
    MetricsListener progress =
        (table, metric, value) ->
            settledMs = metric == Metric.BACKLOG_BYTES && value < 0 ? clock.nowMs() : settledMs;
    Monitor.add(progress);
    try {
      for (int steps = 10 + random.nextInt(30); steps > 0; steps--) {
        step();
      }
      if (!cluster.isMild && random.nextInt(8) == 0) {
        clock.in(random.nextInt(500), engine::close);
      }
      close();
      clock.drain();
    } finally {
      Monitor.remove(progress);
    }
    check();
    entries.forEach(entry -> tally.merge(entry.told, 1, Integer::sum));
    return entries.stream().map(entry -> entry.told + "@" + entry.toldMs).toList();
  }

  private void step() throws IOException {
    int choice = random.nextInt(20);
    if (choice < 12) {
      mutate();
    } else if (choice < 15) {
      call(random.nextInt(3) == 0);
    } else if (choice < 16) {
      flush();
    } else {
      clock.sleep(random.nextInt(150));
    }
  }

  private void mutate() throws IOException {
    Mutation mutation = newMutation();
    Entry entry = new Entry(mutation, true);
    if (async != null) {
      waiting(
          () -> Futures.onDone(async.mutate(mutation), (unused, failure) -> entry.tell(failure)));
    } else if (!waiting(() -> requireNonNull(blocking).mutate(mutation))) {
      // An interrupted call has accepted nothing.
      entry.tell(new IOException("Not accepted"));
    }
  }

  private void flush() throws IOException {
    if (async != null) {
      async.flush();
    } else if (waiting(requireNonNull(blocking)::flush)) {
      acknowledgeBuffered();
    }
  }

  private void close() throws IOException {
    if (async != null) {
      async.close();
    } else {
      waiting(requireNonNull(blocking)::close);
      // After an interrupt, a batch that was being settled reports to the next call.
      clock.sleep(SLACK_MS);
      blocking.close();
      acknowledgeBuffered();
    }
  }

  /** What a flush or close has not reported has been applied. */
  private void acknowledgeBuffered() {
    entries.stream()
        .filter(entry -> entry.isBuffered && entry.told == Told.NOTHING)
        .forEach(entry -> entry.tell(null));
  }

  private interface Wait {
    void run() throws IOException;
  }

  /** Runs a call that may wait. Returns false if it was interrupted, or a flush that gave up. */
  private boolean waiting(Wait call) throws IOException {
    long startMs = clock.nowMs();
    boolean interrupts = !cluster.isMild && random.nextInt(6) == 0;
    clock.interruptAtMs = interrupts ? startMs + random.nextInt(300) : Long.MAX_VALUE;
    try {
      call.run();
      return true;
    } catch (InterruptedIOException | OutcomeUnknownException e) {
      wasCutShort = true;
      return false;
    } finally {
      Thread.interrupted();
      clock.interruptAtMs = Long.MAX_VALUE;
      long deadlineMs = Math.max(startMs, settledMs) + budget.timeoutMs() + SLACK_MS;
      require(clock.nowMs() <= deadlineMs, "a wait past its deadline", startMs);
    }
  }

  private void call(boolean blocks) throws IOException {
    Backend backend = engine.backend(cluster.transport(budget, blocks, blocks, batch -> {}));
    List<Entry> own = new ArrayList<>();
    for (int count = random.nextBoolean() ? 1 : 2 + random.nextInt(4); count > 0; count--) {
      own.add(new Entry(newAction(), false));
    }
    List<Request> requests = own.stream().map(entry -> Request.of(entry.action)).toList();
    waiting(
        () -> {
          List<CompletableFuture<Reply>> replies =
              own.size() == 1 ? List.of(backend.send(requests.get(0))) : backend.sendAll(requests);
          for (int i = 0; i < own.size(); i++) {
            Entry entry = own.get(i);
            Futures.onDone(replies.get(i), (reply, failure) -> entry.tell(failure));
          }
        });
    own.forEach(entry -> callEnds.put(entry, blocks ? own : List.of(entry)));
  }

  private Row newAction() {
    int choice = random.nextInt(5);
    if (choice == 0) {
      return new Get(newRow()).setAttribute(ModelCluster.ID, Bytes.toBytes(entries.size()));
    }
    Mutation mutation = newMutation();
    return choice == 1
        ? Actions.conditional(
            CheckAndMutate.newBuilder(mutation.getRow()).ifNotExists(NAME, NAME), mutation)
        : mutation;
  }

  private Mutation newMutation() {
    byte[] row = newRow();
    Mutation mutation =
        switch (random.nextInt(10)) {
          case 0 -> new Delete(row);
          case 1 -> new Delete(row).addColumn(NAME, NAME);
          case 2, 3 -> new Increment(row).addColumn(NAME, NAME, 1);
          case 4 -> new Append(row).addColumn(NAME, NAME, NAME);
          default -> new Put(row).addColumn(NAME, NAME, NAME);
        };
    mutation.setAttribute(ModelCluster.ID, Bytes.toBytes(entries.size()));
    return mutation;
  }

  private byte[] newRow() {
    return new byte[] {(byte) random.nextInt(ModelCluster.REGIONS), (byte) random.nextInt(2)};
  }

  private void check() {
    require(crashes.isEmpty(), "an unchecked exception", crashes);
    require(toldTwice.isEmpty(), "two outcomes", toldTwice);
    require(busy.isEmpty(), "a backlog that still holds writes", busy);
    require(largestBatch <= maxMutations, "a batch above maxMutations", largestBatch);
    require(!cluster.isMild || !wasCutShort, "a wait that a short outage ended", budget.waitMs());
    for (Entry entry : entries) {
      checkOutcome(entry);
      if (entry.isBuffered) {
        checkOrder(entry);
      } else {
        checkTime(entry);
      }
    }
  }

  private void checkOutcome(Entry entry) {
    int times = entry.applications().size();
    require(entry.told != Told.NOTHING, "no outcome", entry);
    require(!cluster.isMild || entry.told == Told.APPLIED, "a failure in a short outage", entry);
    if (!(entry.action instanceof Get)) {
      require(entry.told != Told.APPLIED || times > 0, "lost", entry);
      require(
          times <= 1 || RepeatEffect.of(entry.action) == RepeatEffect.REPEATABLE,
          "repeated",
          entry);
      require(entry.told != Told.FAILED || times == 0, "applied though reported as failed", entry);
    }
    long sentMs = cluster.lastSentMs.getOrDefault(ModelCluster.idOf(entry.action), 0L);
    require(sentMs <= entry.toldMs, "sent after it was reported", entry);
  }

  /** An acknowledged write has the last word over every earlier one of its row. */
  private void checkOrder(Entry entry) {
    if (entry.told != Told.APPLIED) {
      return;
    }
    ModelCluster.Applied last = entry.applications().get(entry.applications().size() - 1);
    for (Entry earlier : entries.subList(0, ModelCluster.idOf(entry.action))) {
      boolean commutes = earlier.action instanceof Increment && entry.action instanceof Increment;
      if (earlier.isBuffered
          && !commutes
          && Arrays.equals(earlier.action.getRow(), entry.action.getRow())) {
        boolean masks = earlier.action instanceof Delete && !(entry.action instanceof Delete);
        for (ModelCluster.Applied before : earlier.applications()) {
          boolean inOrder = before.turn() < last.turn() && (!masks || before.atMs() < last.atMs());
          require(inOrder, "reordered", List.of(earlier, entry));
        }
      }
    }
  }

  private void checkTime(Entry entry) {
    require(
        entry.toldMs <= entry.startMs + budget.timeoutMs() + SLACK_MS,
        "a call past its deadline",
        entry);
    long backMs = entry.startMs;
    for (Entry awaited : callEnds.get(entry)) {
      backMs = Math.max(backMs, cluster.backAtMs(awaited.action.getRow()));
    }
    require(!cluster.isMild || entry.toldMs <= backMs + PROMPT_MS, "a call that ended late", entry);
  }

  private static void require(boolean holds, String violation, Object evidence) {
    if (!holds) {
      throw new AssertionError(violation + ": " + evidence);
    }
  }
}
