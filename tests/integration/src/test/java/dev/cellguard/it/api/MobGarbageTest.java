package dev.cellguard.it.api;

import static dev.cellguard.it.api.SmallTable.F;
import static dev.cellguard.it.api.SmallTable.Q;
import static dev.cellguard.it.api.SmallTable.chunked;
import static dev.cellguard.it.api.SmallTable.drain;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cellguard.jobs.JobContext;
import dev.cellguard.jobs.ThreadRunner;
import dev.cellguard.jobs.gc.ChunkCollector;
import dev.cellguard.testing.SampleData;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A MOB family stores short references to its chunks, and a server goes by their lengths. */
class MobGarbageTest {
  private static final int ROWS = 8;
  private static final int CHUNKED_BYTES = chunked(0).length;

  private final SmallTable table =
      new SmallTable(family -> family.setMobEnabled(true).setMobThreshold(1000));

  MobGarbageTest() throws IOException {}

  @AfterEach
  void drop() throws Exception {
    table.close();
  }

  @Test
  void aScanLeavesDeadChunksOnTheServer() throws Exception {
    table.observeWith(Interloper.class);
    replaceLargeValuesBySmall();
    Table guarded = table.guarded();
    AsyncTable<?> async = table.connectAsync().getTable(table.name());
    Interloper.takeReturnedBytes(table.stock());

    for (Scan scan :
        List.of(
            new Scan(),
            new Scan().setReversed(true),
            new Scan().setLimit(ROWS).setId("id"),
            new Scan().setAttribute("own", Q))) {
      assertThat(drain(guarded.getScanner(scan))).hasSize(ROWS).map(Result::value).containsOnly(Q);
      assertThat(async.scanAll(scan).get()).hasSize(ROWS).map(Result::value).containsOnly(Q);
    }

    assertThat(Interloper.takeReturnedBytes(table.stock())).isLessThan(CHUNKED_BYTES);
  }

  @Test
  void aScanGivesValuesWhereverTheFirstReferenceLies() throws Exception {
    byte[] likeAReference = Bytes.add(Bytes.toBytes(5000), Bytes.toBytes("0f".repeat(36)));
    List<byte[]> values = List.of(Q, likeAReference, SampleData.random(5000, 1), chunked(2), F);
    for (int row = 0; row < values.size(); row++) {
      table.guarded().put(new Put(Bytes.toBytes(row)).addColumn(F, Q, values.get(row)));
    }
    table.flush();
    Table guarded = table.guarded();
    AsyncTable<?> async = table.connectAsync().getTable(table.name());

    for (int from = 0; from < values.size(); from++) {
      for (int to = from + 1; to <= values.size(); to++) {
        Scan rest = new Scan().withStartRow(Bytes.toBytes(from));
        for (Scan scan :
            List.of(
                new Scan(rest).setLimit(to - from),
                new Scan(rest).withStopRow(Bytes.toBytes(to - 1), true),
                new Scan(rest).withStopRow(Bytes.toBytes(to)).setAttribute("own", Q))) {
          List<byte[]> wanted = values.subList(from, to);
          assertThat(drain(guarded.getScanner(scan)))
              .map(Result::value)
              .containsExactlyElementsOf(wanted);
          assertThat(async.scanAll(scan).get())
              .map(Result::value)
              .containsExactlyElementsOf(wanted);
        }
      }
    }
  }

  @Test
  void gcReportsTheLengthOfTheChunks() throws Exception {
    replaceLargeValuesBySmall();

    try (JobContext context = JobContext.open(table.settings())) {
      ThreadRunner runner = new ThreadRunner(1, (title, done, all) -> {});
      ChunkCollector.Totals totals =
          ChunkCollector.run(context, runner, List.of(table.name()), false, skipped -> {});

      assertThat(totals.deadChunkBytes())
          .isBetween((long) ROWS * CHUNKED_BYTES, ROWS * (CHUNKED_BYTES + 1000L));
    }
  }

  private void replaceLargeValuesBySmall() throws IOException {
    table.swept(
        guarded -> {
          for (int row = 0; row < ROWS; row++) {
            guarded.put(new Put(Bytes.toBytes(row)).addColumn(F, Q, 1, chunked(row)));
          }
        });
    for (int row = 0; row < ROWS; row++) {
      table.stock().put(new Put(Bytes.toBytes(row)).addColumn(F, Q, 2, Q));
    }
    table.flush();
  }
}
