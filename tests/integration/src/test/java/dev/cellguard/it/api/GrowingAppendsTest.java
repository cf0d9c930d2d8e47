package dev.cellguard.it.api;

import static dev.cellguard.it.api.SmallTable.F;
import static dev.cellguard.it.api.SmallTable.LIMIT_BYTES;
import static dev.cellguard.it.api.SmallTable.Q;
import static dev.cellguard.it.api.SmallTable.ROW;
import static dev.cellguard.it.api.SmallTable.chunked;
import static dev.cellguard.it.api.SmallTable.put;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cellguard.errors.RefusedException;
import dev.cellguard.testing.SampleData;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.client.Append;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.CheckAndMutateResult;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.codec.KeyValueCodecWithTags;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Appends take a cell past the limit, each exactly once. */
class GrowingAppendsTest {
  private static final byte[] OTHER = Bytes.toBytes("other");

  @ParameterizedTest
  @CsvSource({"3000, false", "3000, true", "40000, false", "40000, true"})
  void concurrentAppendsEachLandOnce(int partBytes, boolean compress) throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(4);
    try (SmallTable table = new SmallTable()) {
      Table sync = table.guarded();
      AsyncTable<?> async = table.connectAsync().getTable(table.name());
      List<Callable<Result>> appends = new ArrayList<>();
      List<ByteBuffer> parts = new ArrayList<>();
      for (int i = 0; i < 24; i++) {
        byte[] part = compress ? SampleData.logs(partBytes, i) : SampleData.random(partBytes, i);
        parts.add(ByteBuffer.wrap(part));
        Append append = new Append(ROW).addColumn(F, Q, part);
        appends.add(i % 2 == 0 ? () -> sync.append(append) : () -> async.append(append).get());
      }
      List<Future<Result>> results = threads.invokeAll(appends);

      byte[] whole = sync.get(new Get(ROW)).value();
      assertThat(whole).hasSize(parts.size() * partBytes);
      for (int i = 0; i < parts.size(); i++) {
        byte[] result = results.get(i).get().value();
        assertThat(Bytes.startsWith(whole, result)).isTrue();
        assertThat(ByteBuffer.wrap(result, result.length - partBytes, partBytes))
            .isEqualTo(parts.get(i));
      }
    } finally {
      threads.shutdown();
    }
  }

  @Test
  void otherColumnsTheTtlAndTheTimestampComeAlong() throws Exception {
    try (SmallTable table = new SmallTable()) {
      Table guarded = table.guarded();
      guarded.put(put(Q).addColumn(F, OTHER, F).setTTL(Duration.ofDays(1).toMillis()));

      Result result =
          guarded.append(new Append(ROW).addColumn(F, Q, chunked(1)).addColumn(F, OTHER, F));

      Result read = guarded.get(new Get(ROW));
      assertThat(read.getValue(F, Q)).isEqualTo(Bytes.add(Q, chunked(1)));
      assertThat(read.getValue(F, OTHER)).isEqualTo(Bytes.add(F, F));
      assertThat(result).hasToString(read.toString());
      assertThat(result.getValue(F, Q)).isEqualTo(read.getValue(F, Q));
      Configuration withTags = new Configuration(table.settings());
      withTags.set(HConstants.RPC_CODEC_CONF_KEY, KeyValueCodecWithTags.class.getName());
      try (Connection stock = ConnectionFactory.createConnection(withTags)) {
        assertThat(stock.getTable(table.name()).get(new Get(ROW)).listCells())
            .allMatch(cell -> cell.getTagsLength() > 0);
      }
    }
  }

  @Test
  void underAConditionTheOlderVersionStaysPlain() throws Exception {
    try (SmallTable table = new SmallTable(family -> family.setMaxVersions(2))) {
      Table guarded = table.guarded();
      byte[] start = SampleData.random(LIMIT_BYTES - 100, 1);
      byte[] part = SampleData.random(1000, 2);
      guarded.put(put(start));
      CheckAndMutate.Builder ifNoOther = CheckAndMutate.newBuilder(ROW).ifNotExists(F, OTHER);

      CheckAndMutateResult outcome =
          guarded.checkAndMutate(ifNoOther.build(new Append(ROW).addColumn(F, Q, part)));

      assertThat(outcome.getResult().value()).isEqualTo(Bytes.add(start, part));
      assertThat(CellUtil.cloneValue(table.storedCells().get(1))).isEqualTo(start);
      assertThatThrownBy(
              () ->
                  guarded.checkAndMutate(
                      ifNoOther.build(new Append(ROW).addColumn(F, Q, chunked(3)))))
          .isInstanceOf(RefusedException.class)
          .hasMessageContainingAll("Nothing was appended", "an Append of its own");
      assertThat(guarded.get(new Get(ROW)).value()).isEqualTo(Bytes.add(start, part));
    }
  }

  @Test
  void anAppendToAChunkedValueWritesNoEnvelopeWithoutItsChunks() throws Exception {
    try (SmallTable table = new SmallTable()) {
      table.observeWith(Interloper.class);
      table.swept(guarded -> guarded.put(put(chunked(1))));
      Append append = new Append(ROW).addColumn(F, Q, Q);

      table.guarded().append(append.setAttribute(Interloper.MUST_NOT_BE_AN_APPEND, Q));

      assertThat(table.guarded().get(new Get(ROW)).value()).isEqualTo(Bytes.add(chunked(1), Q));
    }
  }

  @Test
  void anAppendThatArrivesWithoutItsValueIsRefusedUntilThatFollows() throws Exception {
    try (SmallTable table = new SmallTable()) {
      table.swept(guarded -> guarded.put(put(chunked(1))));
      Cell moved = table.stock().append(new Append(ROW).addColumn(F, Q, Q)).rawCells()[0];
      byte[] peer = Bytes.toBytes("as on a peer");
      table.stock().put(new Put(peer).addColumn(F, Q, CellUtil.cloneValue(moved)));

      assertThatThrownBy(() -> table.guarded().get(new Get(peer)))
          .isInstanceOf(RefusedException.class)
          .hasMessageContaining("read again later");
    }
  }

  @Test
  void aLostReplyIsSettledByWhatTheWriteLeft() throws Exception {
    try (SmallTable table = new SmallTable()) {
      table.observeWith(Interloper.class);
      table.settings().setInt(HConstants.HBASE_RPC_TIMEOUT_KEY, Interloper.LATE_MS / 2);
      table.stock().put(put(Q));
      Append append = new Append(ROW).addColumn(F, Q, chunked(1));

      Result result = table.guarded().append(append.setAttribute(Interloper.REPLIES_LATE, Q));

      assertThat(result.value()).isEqualTo(Bytes.add(Q, chunked(1)));
      assertThat(table.guarded().get(new Get(ROW)).value()).isEqualTo(result.value());
    }
  }
}
