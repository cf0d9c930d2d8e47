package dev.cellguard.it.api;

import static dev.cellguard.it.api.SmallTable.F;
import static dev.cellguard.it.api.SmallTable.Q;
import static dev.cellguard.it.api.SmallTable.ROW;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cellguard.Cellguard;
import dev.cellguard.internal.codec.Label;
import dev.cellguard.internal.filter.StoredFilters;
import dev.cellguard.testing.ChildJvm;
import dev.cellguard.testing.EmbeddedHBase;
import dev.cellguard.testing.SampleData;
import dev.cellguard.testing.ScratchTable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.filter.KeyOnlyFilter;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.Test;

/** Eight writers overwrite one 15 MiB cell, while new connections read it in a small heap. */
class HotRowTest {
  private static final int SECONDS = Integer.getInteger("cellguard.test.hot.seconds", 5);
  private static final int WRITERS = 8;
  private static final int VALUE_BYTES = 15 << 20;

  /** The row is sampled this often in each half of the run. */
  private static final int SAMPLES = 10;

  @Test
  void theRowLevelsOffAndItsReadersMoveAboutOneValue() throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(WRITERS);
    try (Connection stock =
            ConnectionFactory.createConnection(EmbeddedHBase.shared().configuration());
        ScratchTable scratch = ScratchTable.create(stock, HotRowTest::observed);
        Table plain = stock.getTable(scratch.name())) {
      List<Long> sizes = new ArrayList<>();
      LongAdder writes = new LongAdder();
      long reads;
      try (Connection guarded = Cellguard.connect(EmbeddedHBase.shared().configuration())) {
        Put put = new Put(ROW).addColumn(F, Q, SampleData.random(VALUE_BYTES, 1));
        guarded.getTable(scratch.name()).put(put);
        Process reader =
            ChildJvm.of(
                    List.of("-Xmx256m"),
                    Reader.class,
                    Integer.toString(EmbeddedHBase.shared().zooKeeperPort()),
                    scratch.name().toString())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        AtomicBoolean over = new AtomicBoolean();
        List<Future<?>> writers = new ArrayList<>();
        for (int i = 0; i < WRITERS; i++) {
          writers.add(
              threads.submit(
                  () -> {
                    for (; !over.get(); writes.increment()) {
                      guarded.getTable(scratch.name()).put(put);
                    }
                    return true;
                  }));
        }
        try {
          while (sizes.size() < 2 * SAMPLES) {
            Thread.sleep(500L * SECONDS / SAMPLES);
            sizes.add(valuesInRow(plain));
          }
        } finally {
          reader.getOutputStream().close();
          over.set(true);
        }
        for (Future<?> writer : writers) {
          writer.get();
        }
        String output = new String(reader.getInputStream().readAllBytes(), UTF_8);
        assertThat(reader.waitFor()).isZero();
        reads = Long.parseLong(output.strip());
      }
      double valuesPerRead = (double) Interloper.takeReturnedBytes(plain) / reads / VALUE_BYTES;
      long bytesLeft = rowBytes(plain);
      System.out.printf(
          "%d writes, %d reads that moved %.2f values each. Values in the row: %s. Bytes left:"
              + " %d%n",
          writes.sum(), reads, valuesPerRead, sizes, bytesLeft);

      assertThat(bytesLeft).isLessThan(2L * VALUE_BYTES);
      assertThat(valuesPerRead).isLessThan(2);
      // Whatever the machine's speed, sweeps must keep up with a good part of the writes.
      assertThat(Collections.min(sizes.subList(SAMPLES, 2 * SAMPLES)))
          .isLessThan(Math.max(4L * WRITERS, writes.sum() / 3));
    } finally {
      threads.shutdownNow();
    }
  }

  /** Reads through one new connection after another until its input ends, and prints how often. */
  static final class Reader {
    public static void main(String[] arguments) throws Exception {
      Configuration conf = HBaseConfiguration.create();
      conf.set(HConstants.ZOOKEEPER_QUORUM, "127.0.0.1:" + arguments[0]);
      conf.set("hbase.client.registry.impl", "org.apache.hadoop.hbase.client.ZKConnectionRegistry");
      FutureTask<Integer> stop = new FutureTask<>(System.in::read);
      new Thread(stop).start();
      byte[] expected = SampleData.random(VALUE_BYTES, 1);
      int reads = 0;
      do {
        try (Connection connection = Cellguard.connect(conf)) {
          Result row = connection.getTable(TableName.valueOf(arguments[1])).get(new Get(ROW));
          assertThat(CellUtil.matchingValue(row.rawCells()[0], expected)).isTrue();
          reads++;
        }
      } while (!stop.isDone());
      System.out.println(reads);
    }
  }

  /** By their labels, since a scan of the chunks would keep flushes from dropping any. */
  private static long valuesInRow(Table plain) throws IOException {
    List<Cell> cells = plain.get(new Get(ROW).setFilter(StoredFilters.labels())).listCells();
    return cells.stream().map(Label::parse).filter(it -> it != null && it.reclaimedMs == 0).count();
  }

  /** Keys and values of all that a stock read finds, receipts included. */
  private static long rowBytes(Table plain) throws IOException {
    Scan lengths =
        new Scan()
            .setFilter(new KeyOnlyFilter(true))
            .setAllowPartialResults(true)
            .setCacheBlocks(false);
    return SmallTable.drain(plain.getScanner(lengths)).stream()
        .flatMap(part -> part.listCells().stream())
        .mapToLong(cell -> cell.getSerializedSize() + Bytes.toInt(CellUtil.cloneValue(cell)))
        .sum();
  }

  private static TableDescriptorBuilder observed(TableDescriptorBuilder table) {
    try {
      return table.setCoprocessor(Interloper.class.getName());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
