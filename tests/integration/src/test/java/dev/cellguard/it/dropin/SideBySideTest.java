package dev.cellguard.it.dropin;

import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.cellguard.testing.EmbeddedHBase;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.client.Append;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.BufferedMutatorParams;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.HTable;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.RetriesExhaustedWithDetailsException;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.quotas.QuotaSettingsFactory;
import org.apache.hadoop.hbase.quotas.RpcThrottlingException;
import org.apache.hadoop.hbase.quotas.ThrottleType;
import org.apache.hadoop.hbase.regionserver.NoSuchColumnFamilyException;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Programs in trouble, each run on the stock client and with the hook. Both must complete them. */
@ParameterizedClass
@EnumSource(SideBySideTest.Client.class)
class SideBySideTest extends Fixture {
  private static final int READ_HANDLERS = 3;

  /** With this, the guarded mutator is a stock one in a wrapper. */
  private static final String OWN_CONTROLLER =
      "hbase.client.request.controller.impl=org.apache.hadoop.hbase.client.SimpleRequestController";

  private static EmbeddedHBase server;

  enum Client {
    STOCK,
    GUARDED
  }

  @Parameter Client client;

  private final List<Throwable> failures = new CopyOnWriteArrayList<>();

  @BeforeAll
  static void start() throws IOException {
    server =
        EmbeddedHBase.start(
            Map.of(
                "hbase.quota.enabled", "true",
                "hbase.quota.refresh.period", "200",
                // Reads and writes then have queues of their own.
                "hbase.regionserver.handler.count", Integer.toString(2 * READ_HANDLERS),
                "hbase.ipc.server.callqueue.handler.factor", "0.34",
                "hbase.ipc.server.callqueue.read.ratio", "0.5"));
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @Override
  EmbeddedHBase server() {
    return server;
  }

  private Configuration clientSettings(String... more) {
    return client == Client.STOCK ? settings(more) : Hooks.inXml(settings(more));
  }

  private BufferedMutatorParams listening() {
    return new BufferedMutatorParams(name)
        .listener((failed, mutator) -> failures.addAll(failed.getCauses()));
  }

  private static Put unwritable() {
    return new Put(Q).addColumn(Bytes.toBytes("missing"), Q, Q);
  }

  private void mutate(Connection connection, BufferedMutatorParams params, int rows, byte[] value)
      throws IOException {
    try (BufferedMutator mutator = connection.getBufferedMutator(params)) {
      for (int i = 0; i < rows; i++) {
        mutator.mutate(put("r" + i, value));
      }
    }
    assertThat(failures).isEmpty();
    assertThat(requests()).hasSize(rows);
  }

  /**
   * The whole run takes longer than the operation timeout, and each buffer more than the retries.
   */
  @Test
  void underAWriteQuota() throws Exception {
    stock
        .getAdmin()
        .setQuota(
            QuotaSettingsFactory.throttleTable(name, ThrottleType.WRITE_SIZE, 512 << 10, SECONDS));
    Table unretried = connect(settings("hbase.client.retries.number=0")).getTable(name);
    Throwable throttled = null;
    while (throttled == null) {
      throttled = catchThrowable(() -> unretried.put(put("r0", new byte[100 << 10])));
    }
    assertThat(throttled).hasCauseInstanceOf(RpcThrottlingException.class);

    Connection connection =
        connect(
            clientSettings(
                "hbase.client.operation.timeout=4000",
                "hbase.client.retries.number=3",
                "hbase.client.pause=400"));
    mutate(connection, listening().writeBufferSize(200 << 10), 2_500, new byte[1 << 10]);
  }

  @Test
  void withAMutatorsPoolThatIsFull() throws Exception {
    ExecutorService pool = HTable.getDefaultExecutor(settings("hbase.htable.threads.max=2"));
    closeLater(pool::shutdownNow);

    mutate(connect(clientSettings()), listening().pool(pool).writeBufferSize(100 << 10), 10_000, Q);

    assertThat(((ThreadPoolExecutor) pool).getCompletedTaskCount()).isPositive();
  }

  @Test
  void withATablesPoolThatIsFullForAWhile() throws Exception {
    CountDownLatch rejected = new CountDownLatch(1);
    ExecutorService pool =
        new ThreadPoolExecutor(
            1,
            1,
            0,
            SECONDS,
            new SynchronousQueue<>(),
            (task, executor) -> {
              rejected.countDown();
              throw new RejectedExecutionException("full");
            });
    closeLater(pool::shutdownNow);
    pool.submit(() -> rejected.await(1, MINUTES));
    Table table = connect(clientSettings()).getTable(name, pool);

    table.put(List.of(put("a", Q), put("b", Q)));

    assertThat(rejected.getCount()).isZero();
    assertThat(table.get(List.of(get("a"), get("b"))))
        .extracting(Result::value)
        .containsExactly(Q, Q);
  }

  @Test
  void fromEveryThreadOfTheConnectionsPool() throws Exception {
    ExecutorService pool = Executors.newFixedThreadPool(2);
    closeLater(pool::shutdownNow);
    Connection connection = closeLater(ConnectionFactory.createConnection(clientSettings(), pool));
    byte[] value = client == Client.STOCK ? Q : LARGE;
    CyclicBarrier together = new CyclicBarrier(2);
    Callable<byte[]> task =
        () -> {
          String row = "r" + together.await();
          try (BufferedMutator mutator = connection.getBufferedMutator(name)) {
            mutator.mutate(put(row, Q));
          }
          connection.getTable(name).put(put(row, value));
          byte[] read = connection.getTable(name).get(get(row)).value();
          together.await();
          return read;
        };

    for (Future<byte[]> read : pool.invokeAll(List.of(task, task))) {
      assertThat(read.get()).isEqualTo(value);
    }
  }

  @Test
  void withAListenerThatNeedsTheLockOfWhoeverCloses() throws Exception {
    ReentrantLock sink = new ReentrantLock();
    BufferedMutatorParams params =
        new BufferedMutatorParams(name)
            .setWriteBufferPeriodicFlushTimeoutMs(100)
            .setWriteBufferPeriodicFlushTimerTickMs(100)
            .listener(
                (failed, mutator) -> {
                  sink.lock();
                  failures.addAll(failed.getCauses());
                  sink.unlock();
                });
    BufferedMutator mutator = connect(clientSettings()).getBufferedMutator(params);

    sink.lock();
    mutator.mutate(unwritable());
    while (!sink.hasQueuedThreads()) {
      Thread.sleep(10);
    }
    mutator.close();
    sink.unlock();

    while (failures.isEmpty()) {
      Thread.sleep(10);
    }
    assertThat(failures).singleElement().isInstanceOf(NoSuchColumnFamilyException.class);
  }

  @Test
  void withAListenerThatNeedsTheLockOfAnotherWriter() throws Exception {
    ReentrantLock sink = new ReentrantLock();
    CompletableFuture<BufferedMutator> told = new CompletableFuture<>();
    BufferedMutatorParams params =
        new BufferedMutatorParams(name)
            .listener(
                (failed, mutator) -> {
                  told.complete(mutator);
                  sink.lock();
                  sink.unlock();
                });
    BufferedMutator mutator = connect(clientSettings(OWN_CONTROLLER)).getBufferedMutator(params);
    mutator.mutate(unwritable());

    sink.lock();
    try {
      threads.submit(
          () -> {
            mutator.flush();
            return null;
          });
      told.get();
      threads
          .submit(
              () -> {
                mutator.mutate(put("r", Q));
                return null;
              })
          .get();
    } finally {
      sink.unlock();
    }
    mutator.close();

    assertThat(told.get()).isSameAs(mutator);
    assertThat(requests()).hasSize(1);
  }

  @Test
  void withAListThatGoesOnAfterAWriteThatFails() throws Exception {
    BufferedMutator mutator = connect(clientSettings(OWN_CONTROLLER)).getBufferedMutator(name);

    assertThatThrownBy(
            () -> {
              try (mutator) {
                mutator.mutate(List.of(unwritable(), put("a", new byte[100 << 10]), put("b", Q)));
              }
            })
        .isInstanceOfSatisfying(
            RetriesExhaustedWithDetailsException.class,
            report -> assertThat(report.getNumExceptions()).isOne());

    assertThat(requests()).hasSize(2);
  }

  @Test
  void withAListenerThatWritesWhileItsMutatorCloses() throws Exception {
    BufferedMutatorParams params =
        new BufferedMutatorParams(name)
            .listener(
                (failed, mutator) -> {
                  try {
                    mutator.mutate(put("dead letter", failed.getRow(0).getRow()));
                    mutator.flush();
                  } catch (IOException e) {
                    failures.add(e);
                  }
                });

    try (BufferedMutator mutator = connect(clientSettings()).getBufferedMutator(params)) {
      mutator.mutate(unwritable());
    }

    assertThat(failures).isEmpty();
    assertThat(stock.getTable(name).get(get("dead letter")).value()).isEqualTo(Q);
  }

  @Test
  void withAMutatorThatAnInterruptedThreadCloses() throws Exception {
    Connection connection = connect(clientSettings());
    connection.getRegionLocator(name).getRegionLocation(Q);
    BufferedMutator mutator = connection.getBufferedMutator(listening());
    mutator.mutate(List.of(put("a", Q), put("b", Q)));

    Thread.currentThread().interrupt();
    Throwable thrown = catchThrowable(mutator::close);

    assertThat(Thread.interrupted() || thrown instanceof InterruptedIOException).isTrue();
    assertThat(failures).isEmpty();
    assertThat(requests()).hasSize(2);
  }

  @Test
  void withALastWriteAfterAnInterrupt() throws Exception {
    Connection connection = connect(clientSettings());
    connection.getRegionLocator(name).getRegionLocation(Q);
    ExecutorService stalled = Executors.newSingleThreadExecutor();
    CountDownLatch resumed = new CountDownLatch(1);
    stalled.submit(() -> resumed.await(1, MINUTES));
    closeLater(stalled::shutdown);
    BufferedMutator mutator = connection.getBufferedMutator(listening().pool(stalled));
    mutator.mutate(put("a", Q));

    Thread.currentThread().interrupt();
    assertThatThrownBy(mutator::flush).isInstanceOf(InterruptedIOException.class);
    resumed.countDown();

    assertThat(Thread.interrupted()).isFalse();
    connection.getTable(name).put(put("last", Q));
  }

  @Test
  void withAPeriodicFlushThatIsSetAgainAndAgain() throws Exception {
    BufferedMutator mutator = closeLater(connect(clientSettings()).getBufferedMutator(name));
    mutator.mutate(put("r", Q));

    while (requests().isEmpty()) {
      mutator.setWriteBufferPeriodicFlush(1, 1_000);
    }
  }

  @Test
  void withOneRequestAtATimeForEachServer() throws Exception {
    Connection connection = connect(clientSettings("hbase.client.perserver.requests.threshold=1"));
    List<BufferedMutator> mutators = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      mutators.add(connection.getBufferedMutator(listening().setMaxMutations(50)));
    }

    for (int i = 0; i < 2_000; i++) {
      mutators.get(i % 4).mutate(put("r" + i, Q));
    }
    for (BufferedMutator mutator : mutators) {
      mutator.close();
    }

    assertThat(failures).isEmpty();
    assertThat(requests()).hasSize(2_000);
  }

  @Test
  @SuppressWarnings("deprecation") // Existing programs use the older builder.
  void withACallbackThatTellsFailuresByTheirType() throws Exception {
    AsyncTable<?> table =
        closeLater(ConnectionFactory.createAsyncConnection(clientSettings()).get()).getTable(name);

    Future<Throwable> seen =
        table
            .checkAndMutate(Q, F)
            .ifNotExists()
            .thenPut(unwritable())
            .handle((applied, failure) -> failure);

    assertThat(seen.get()).isInstanceOf(NoSuchColumnFamilyException.class);
  }

  @Test
  void withRequestsKeptSmallByMaxMutations() throws Exception {
    mutate(connect(clientSettings()), listening().setMaxMutations(100), 3_000, Q);

    assertThat(requests()).allMatch(seen -> seen.actions() <= 100);
  }

  @Test
  void withRequestsKeptSmallBySetting() throws Exception {
    mutate(connect(clientSettings("hbase.client.max.perrequest.rows=70")), listening(), 1_000, Q);

    assertThat(requests()).allMatch(seen -> seen.actions() <= 70);
  }

  /** After a split, a write needs its region found again, and any read would be stuck. */
  @Test
  void whileSlowReadsHoldEveryReadHandler() throws Exception {
    Table table = connect(clientSettings()).getTable(name);
    table.put(put("before", Q));
    byte[] region = stock.getRegionLocator(name).getRegionLocation(Q).getRegion().getRegionName();
    stock.getAdmin().splitRegionAsync(region, Bytes.toBytes("m")).get();
    Connection unretried = connect(settings("hbase.client.retries.number=0"));
    stock.getTable(name).get(get("r"));
    // The first call also connects and finds the region, which may outlast the short timeout.
    unretried.getTable(name).get(get("r"));
    Table hasty = unretried.getTableBuilder(name, null).setReadRpcTimeout(300).build();
    Get slow = get("r").setAttribute(Requests.SLOW, Q);
    List<Future<Result>> reads = new ArrayList<>();
    for (int i = 0; i < 2 * READ_HANDLERS; i++) {
      reads.add(threads.submit(() -> stock.getTable(name).get(slow)));
    }
    while (catchThrowable(() -> hasty.get(get("r"))) == null) {
      assertThat(reads).noneMatch(Future::isDone);
    }

    table.put(put("a write to the other region", Q));
    assertThat(reads).noneMatch(Future::isDone);
    table.put(put("write", Q));

    for (Future<Result> read : reads) {
      assertThat(read.get().isEmpty()).isTrue();
    }
  }

  @Test
  void whileZooKeeperIsDown() throws Exception {
    Relay zooKeeper = closeLater(new Relay(server.zooKeeperPort()));
    Configuration conf =
        clientSettings(
            "hbase.zookeeper.property.clientPort=" + zooKeeper.port(),
            "zookeeper.recovery.retry=0");
    Connection connection = connect(conf);
    AsyncTable<?> async =
        closeLater(ConnectionFactory.createAsyncConnection(conf).get()).getTable(name);
    Table table = connection.getTable(name);
    table.get(get("r0"));
    async.get(get("r0")).get();
    zooKeeper.close();
    byte[] value = client == Client.STOCK ? Q : LARGE;

    table.put(put("r0", value));
    assertThat(async.get(get("r0")).get().value()).isEqualTo(value);
    assertThat(table.incrementColumnValue(Q, F, Q, 1)).isOne();
    assertThat(async.incrementColumnValue(Q, F, Q, 1).get()).isEqualTo(2);
    assertThat(table.append(new Append(F).addColumn(F, Q, Q)).value()).isEqualTo(Q);
    assertThat(table.getScanner(F, Q).next(9)).hasSize(3);
    assertThat(async.scanAll(new Scan()).get()).hasSize(3);
    table.delete(new Delete(F));
    mutate(connection, listening(), 10, Q);
  }
}
