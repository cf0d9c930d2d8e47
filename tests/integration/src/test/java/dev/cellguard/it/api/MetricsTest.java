package dev.cellguard.it.api;

import static dev.cellguard.it.api.SmallTable.F;
import static dev.cellguard.it.api.SmallTable.Q;
import static dev.cellguard.it.api.SmallTable.ROW;
import static dev.cellguard.it.api.SmallTable.chunked;
import static dev.cellguard.it.api.SmallTable.inline;
import static dev.cellguard.it.api.SmallTable.put;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cellguard.Cellguard;
import dev.cellguard.errors.CorruptValueException;
import dev.cellguard.errors.RefusedException;
import dev.cellguard.metrics.Metric;
import dev.cellguard.metrics.MetricsListener;
import dev.cellguard.testing.SampleData;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MetricsTest {
  @Test
  void jmxShowsSizesPlacementsAndLatency(@TempDir Path root) throws Exception {
    try (SmallTable table = new SmallTable()) {
      table.settings().set("cellguard.external.root", root.toUri().toString());
      table.settings().set("cellguard.external.threshold", "100k");
      Table guarded = table.guarded();
      TableName name = table.name();

      guarded.put(put(chunked(1)));
      guarded.put(put(inline(2)));
      guarded.put(put(SampleData.random(200_000, 3)));
      guarded.put(List.of(put(new byte[10]), put(new byte[15_000])));
      table.connectAsync().getTable(name).get(new Get(ROW)).get();
      guarded.get(new Get(ROW));

      assertThat(Beans.read(name, "PlainBytes")).isEqualTo(15_010);
      assertThat(Beans.read(name, "InlineBytes")).isEqualTo(inline(2).length);
      assertThat(Beans.read(name, "ChunkedBytes")).isEqualTo(chunked(1).length);
      assertThat(Beans.read(name, "ExternalBytes")).isEqualTo(200_000);
      assertThat(Beans.read(name, "ValueBytesCount")).isEqualTo(5);
      assertThat(Beans.read(name, "ValueBytesMax")).isBetween(200_000L, 206_250L);
      assertThat(Beans.read(name, "NearLimitCells")).isOne();
      assertThat(Beans.read(name, "PutMicrosCount")).isEqualTo(3);
      assertThat(Beans.read(name, "BatchMicrosCount")).isOne();
      assertThat(Beans.read(name, "GetMicrosCount")).isBetween(1L, 2L);
      assertThat(Beans.read(name, "GetMicrosP99")).isPositive();
      assertThat(Beans.read(name, "RefusedWrites")).isZero();
    }
  }

  @Test
  void refusalsAndDamageAreCounted() throws Exception {
    try (SmallTable table = new SmallTable()) {
      table.guarded().put(put(chunked(1)).addColumn(F, F, inline(2)));
      byte[] envelope = table.stock().get(new Get(ROW)).getValue(F, F);
      envelope[envelope.length - 1] ^= 1;
      table.stock().put(new Put(Q).addColumn(F, F, envelope));
      table.settings().set("cellguard.value.max", "40k");
      table.settings().set("cellguard.write.tables", "none");
      table.settings().set("hbase.client.keyvalue.maxsize", "30000");
      Table strict = table.guarded();

      assertThatThrownBy(() -> strict.get(new Get(Q))).isInstanceOf(CorruptValueException.class);
      assertThatThrownBy(() -> strict.get(new Get(ROW).addColumn(F, Q)))
          .isInstanceOf(RefusedException.class);
      // Above Cellguard's cap, the client's limit and the server's.
      for (int bytes : new int[] {50_000, 35_000, 20_000}) {
        assertThatThrownBy(() -> strict.put(put(new byte[bytes])));
      }

      assertThat(Beans.read(table.name(), "CorruptReads")).isOne();
      assertThat(Beans.read(table.name(), "RefusedReads")).isOne();
      assertThat(Beans.read(table.name(), "RefusedWrites")).isEqualTo(3);
    }
  }

  @Test
  void aListenerHearsOfTheBacklogAndOfReclaimingAndCannotFailAWrite() throws Exception {
    Map<Metric, Long> totals = new ConcurrentHashMap<>();
    try (SmallTable table = new SmallTable()) {
      MetricsListener listener =
          (name, metric, value) -> {
            if (name.equals(table.name())) {
              totals.merge(metric, value, Long::sum);
              throw new IllegalStateException("A faulty listener");
            }
          };
      Cellguard.addListener(listener);
      try {
        BufferedMutator mutator = table.connect().getBufferedMutator(table.name());
        mutator.mutate(put(chunked(1)));
        assertThat(totals.get(Metric.BACKLOG_BYTES)).isGreaterThan(chunked(1).length);
        mutator.mutate(new Delete(ROW).addColumns(F, Q));
        mutator.close();
        table.closeClients();
      } finally {
        Cellguard.removeListener(listener);
      }

      assertThat(totals)
          .containsEntry(Metric.BACKLOG_BYTES, 0L)
          .containsEntry(Metric.RECLAIMED_BYTES, chunked(1).length + 4 * 16L); // With four tags.
    }
  }
}
