package dev.cellguard.it.outage;

import static dev.cellguard.testing.SplitTable.row;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cellguard.errors.OutcomeUnknownException;
import dev.cellguard.testing.MiniCluster;
import dev.cellguard.testing.SampleData;
import dev.cellguard.testing.SplitTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.hbase.client.AsyncBufferedMutator;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.BufferedMutatorParams;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Mixed work while regions split, merge and move and servers die. {@code
 * -Dcellguard.test.soak.seconds=300} makes it a long one.
 */
abstract class SoakCase extends Cases {
  static final int REGIONS = 6;
  static final int ROWS = 40;

  private static final int SECONDS_TO_RUN = Integer.getInteger("cellguard.test.soak.seconds", 15);
  private static final byte[] FIXED = Bytes.toBytes("fixed");
  private static final byte[] COUNTER = Bytes.toBytes("counter");

  private final Map<String, Future<Integer>> workers = new TreeMap<>();
  private final AtomicLong unknowns = new AtomicLong();
  private volatile boolean stopping;

  /** One round of a worker, which asserts what it must find. */
  private interface Round {
    void run(Random random) throws Exception;
  }

  /** Writes mutations in order, and returns when all are acknowledged. */
  private interface Writer {
    void write(List<Mutation> mutations) throws Exception;
  }

  SoakCase(MiniCluster cluster) {
    super(cluster);
  }

  @Test
  @Timeout(3_600)
  void nothingIsLostReorderedOrRepeated() throws Exception {
    SplitTable table = createTable(REGIONS);
    Connection connection = connect("cellguard.threshold", "64k");
    AsyncConnection asyncConnection = connectAsync("cellguard.threshold", "64k");
    Table blocking = connection.getTable(table.name());
    AsyncTable<?> async = asyncConnection.getTable(table.name());
    List<byte[]> fixedRows = new ArrayList<>();
    for (int i = 0; i < REGIONS * ROWS; i++) {
      fixedRows.add(row(i / ROWS, i % ROWS));
    }
    blocking.put(
        fixedRows.stream().map(row -> new Put(row).addColumn(FAMILY, FIXED, row)).toList());
    BufferedMutator mutator =
        closeLater(
            connection.getBufferedMutator(
                new BufferedMutatorParams(table.name()).writeBufferSize(10_000)));
    AsyncBufferedMutator asyncMutator =
        closeLater(
            asyncConnection
                .getBufferedMutatorBuilder(table.name())
                .setWriteBufferSize(10_000)
                .build());

    startWriter(
        "mutator",
        blocking,
        mutations -> {
          for (Mutation mutation : mutations) {
            mutator.mutate(mutation);
          }
          mutator.flush();
        });
    startWriter(
        "async mutator",
        blocking,
        mutations -> {
          List<CompletableFuture<Void>> futures =
              mutations.stream().map(asyncMutator::mutate).toList();
          asyncMutator.flush();
          CompletableFuture.allOf(futures.toArray(CompletableFuture[]::new)).get();
        });
    startWriter(
        "table",
        blocking,
        mutations -> {
          for (Mutation mutation : mutations) {
            if (mutation instanceof Put put) {
              blocking.put(put);
            } else {
              async.delete((Delete) mutation).get();
              // HBase itself lets a delete mask a put of the same millisecond.
              Thread.sleep(2);
            }
          }
        });
    startCounters(blocking, async);
    Scan scan = new Scan().addColumn(FAMILY, FIXED).setCaching(3);
    start(
        "scans",
        random -> {
          try (ResultScanner scanner =
              random.nextBoolean() ? blocking.getScanner(scan) : async.getScanner(scan)) {
            assertThat(scanner.next(9_999))
                .extracting(Result::value)
                .containsExactlyElementsOf(fixedRows);
          }
        });
    start(
        "async scans",
        random ->
            assertThat(async.scanAll(scan).get())
                .extracting(Result::value)
                .containsExactlyElementsOf(fixedRows));

    Chaos chaos = wreak(table);

    Map<String, Integer> rounds = new TreeMap<>();
    for (Map.Entry<String, Future<Integer>> worker : workers.entrySet()) {
      rounds.put(worker.getKey(), result(worker.getValue()));
    }
    System.out.println(
        chaos.done
            + " under rounds of "
            + rounds
            + "; unknown outcomes: "
            + unknowns
            + "; outages logged: "
            + logged("is away").size());
    assertThat(rounds.values()).allMatch(count -> count > 0);
    assertThat(chaos.done).containsOnlyKeys(Chaos.Event.values());
  }

  private void startCounters(Table blocking, AsyncTable<?> async) {
    long[] counts = new long[REGIONS];
    start(
        "increments",
        random -> {
          int region = random.nextInt(REGIONS);
          long count =
              random.nextBoolean()
                  ? blocking.incrementColumnValue(row(region, 0), FAMILY, COUNTER, 1)
                  : async.incrementColumnValue(row(region, 0), FAMILY, COUNTER, 1).get();
          assertThat(count).isEqualTo(++counts[region]);
        });
    start("conditional writes", random -> advance(blocking, row(random.nextInt(REGIONS), 1)));
  }

  private Chaos wreak(SplitTable table) throws Exception {
    Chaos chaos = new Chaos(cluster, closeLater(stock().getAdmin()), table.name());
    long endNanos = System.nanoTime() + SECONDS.toNanos(SECONDS_TO_RUN);
    do {
      for (Chaos.Event event : Chaos.Event.values()) {
        for (int tries = 0; tries < 10 && !chaos.cause(event); tries++) {
          Thread.sleep(100);
        }
        Thread.sleep(500);
      }
    } while (System.nanoTime() < endNanos && workers.values().stream().noneMatch(Future::isDone));
    stopping = true;
    return chaos;
  }

  private void start(String name, Round round) {
    workers.put(
        name,
        threads.submit(
            () -> {
              Random random = new Random(name.hashCode());
              int rounds = 0;
              // The last round begins after the last event.
              for (boolean last = false; !last; rounds++) {
                last = stopping;
                round.run(random);
                Thread.sleep(10);
              }
              return rounds;
            }));
  }

  /** After each round, every row must hold what the writer's last write to it left, however old. */
  private void startWriter(String name, Table reader, Writer writer) {
    byte[] column = Bytes.toBytes(name);
    Map<byte[], byte @Nullable []> expected = new TreeMap<>(Bytes.BYTES_COMPARATOR);
    start(
        name,
        random -> {
          List<Mutation> mutations = new ArrayList<>();
          int index = random.nextInt(ROWS);
          for (int i = 0; i < 40; i++) {
            byte[] row = row(random.nextInt(REGIONS), index + random.nextInt(2));
            int bytes = random.nextInt(50) == 0 ? 150_000 : 50;
            byte[] value =
                random.nextInt(4) == 0 ? null : SampleData.random(bytes, random.nextInt());
            mutations.add(
                value == null
                    ? new Delete(row).addColumns(FAMILY, column)
                    : new Put(row).addColumn(FAMILY, column, value));
            expected.put(row, value);
          }
          writer.write(mutations);
          List<Get> gets =
              expected.keySet().stream()
                  .map(row -> new Get(row).addColumn(FAMILY, column))
                  .toList();
          assertThat(reader.get(gets))
              .extracting(Result::value)
              .containsExactlyElementsOf(expected.values());
        });
  }

  /** The only writer of its cell, so a condition on what it has just read can never be false. */
  private void advance(Table table, byte[] row) throws Exception {
    byte[] seen = table.get(new Get(row).addColumn(FAMILY, COLUMN)).value();
    Put next =
        new Put(row)
            .addColumn(FAMILY, COLUMN, Bytes.toBytes(seen == null ? 1 : Bytes.toLong(seen) + 1));
    try {
      assertThat(
              table
                  .checkAndMutate(
                      CheckAndMutate.newBuilder(row).ifEquals(FAMILY, COLUMN, seen).build(next))
                  .isSuccess())
          .isTrue();
    } catch (OutcomeUnknownException e) {
      unknowns.incrementAndGet();
    }
  }
}
