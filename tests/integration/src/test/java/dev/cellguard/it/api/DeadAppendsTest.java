package dev.cellguard.it.api;

import static dev.cellguard.it.api.ReclaimingTest.at;
import static dev.cellguard.it.api.SmallTable.F;
import static dev.cellguard.it.api.SmallTable.Q;
import static dev.cellguard.it.api.SmallTable.ROW;
import static dev.cellguard.it.api.SmallTable.chunked;
import static dev.cellguard.it.api.SmallTable.inline;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cellguard.internal.backend.RawGet;
import dev.cellguard.internal.codec.Envelope;
import dev.cellguard.internal.filter.StoredFilters;
import dev.cellguard.testing.SampleData;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.client.Append;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The versions that Appends leave behind burden no later call, and change no answer. */
class DeadAppendsTest {
  private static final long HOUR_MS = 3_600_000;

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anAppendPastTheLimitLeavesDeadVersionsOnTheServer(boolean compresses) throws Exception {
    try (SmallTable table = new SmallTable()) {
      table.observeWith(Interloper.class);
      byte[] start = SampleData.logs(SmallTable.LIMIT_BYTES - 100, 1);
      for (int version = 1; version <= 20; version++) {
        table.stock().put(at(version, start));
      }
      byte[] part = compresses ? inline(2) : chunked(2);
      Interloper.takeReturnedBytes(table.stock());

      Result result = table.guarded().append(new Append(ROW).addColumn(F, Q, part));

      assertThat(Interloper.takeReturnedBytes(table.stock())).isLessThan(4L * start.length);
      assertThat(result.value()).isEqualTo(Bytes.add(start, part));
      assertThat(table.guarded().get(new Get(ROW)).listCells()).isEqualTo(result.listCells());
    }
  }

  /** After a lost reply, an inline value has no label to be found by. */
  @Test
  void anInlineWriteIsTracedAmongOtherVersions() throws Exception {
    try (SmallTable table = new SmallTable()) {
      table.swept(guarded -> guarded.put(List.of(at(1, inline(1)), at(2, inline(2)))));
      Envelope second = Envelope.parse(table.storedCells().get(0));
      table.stock().put(at(3, Q));

      Get traces = new Get(ROW).setFilter(StoredFilters.tracesOf(second.names(), Q));

      assertThat(table.stock().get(RawGet.of(traces)).listCells())
          .map(Cell::getTimestamp)
          .containsExactly(2L);
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {-HOUR_MS, HOUR_MS})
  void aVersionWithATailComesBackWhole(long aheadMs) throws Exception {
    try (SmallTable table = new SmallTable()) {
      long replacedAt = replaceAfterAStockAppend(table, System.currentTimeMillis() + aheadMs);

      table.stock().delete(new Delete(ROW).addColumn(F, Q, replacedAt));

      assertThat(table.guarded().get(new Get(ROW)).value()).isEqualTo(Bytes.add(chunked(1), F));
      table.stock().append(new Append(ROW).addColumn(F, Q, Q));
      assertThat(table.guarded().get(new Get(ROW)).value()).isEqualTo(Bytes.add(chunked(1), F, Q));
    }
  }

  @Test
  void itsChunksGoOnceHBaseHasDroppedIt() throws Exception {
    try (SmallTable table = new SmallTable()) {
      long replacedAt = replaceAfterAStockAppend(table, 1);
      table.flushAndCompact();

      table.swept(guarded -> guarded.put(at(replacedAt + 1, inline(3))));

      assertThat(table.writesWithChunks()).isEmpty();
    }
  }

  /** Returns the timestamp of the replacement. */
  private static long replaceAfterAStockAppend(SmallTable table, long timestamp)
      throws IOException {
    table.swept(guarded -> guarded.put(at(timestamp, chunked(1))));
    Result appended = table.stock().append(new Append(ROW).addColumn(F, Q, F));
    long next = appended.rawCells()[0].getTimestamp() + HOUR_MS;
    table.swept(guarded -> guarded.put(at(next, inline(2))));
    return next;
  }
}
