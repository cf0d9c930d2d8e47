package dev.cellguard.it.api;

import static dev.cellguard.it.api.SmallTable.F;
import static dev.cellguard.it.api.SmallTable.Q;
import static dev.cellguard.it.api.SmallTable.ROW;
import static dev.cellguard.it.api.SmallTable.chunked;
import static dev.cellguard.it.api.SmallTable.drain;
import static dev.cellguard.it.api.SmallTable.inline;
import static dev.cellguard.it.api.SmallTable.put;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cellguard.Cellguard;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.CompareOperator;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.PrivateCellUtil;
import org.apache.hadoop.hbase.Tag;
import org.apache.hadoop.hbase.TagType;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.Append;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Durability;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.RetriesExhaustedWithDetailsException;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.codec.KeyValueCodecWithTags;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.filter.FilterList;
import org.apache.hadoop.hbase.filter.PageFilter;
import org.apache.hadoop.hbase.filter.SubstringComparator;
import org.apache.hadoop.hbase.filter.ValueFilter;
import org.apache.hadoop.hbase.regionserver.NoSuchColumnFamilyException;
import org.apache.hadoop.hbase.shaded.protobuf.ProtobufUtil;
import org.apache.hadoop.hbase.shaded.protobuf.generated.ClientProtos.MutationProto.MutationType;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.Test;

/** A large write keeps its options and its errors, and leaves the caller's objects alone. */
class WriteOptionsTest {
  private static final long TTL_MS = 3_600_000;

  @Test
  void aCellsTtlReachesItsChunksAndSurvivesAnAppend() throws Exception {
    try (SmallTable table = new SmallTable()) {
      Table guarded = table.guarded();
      long old = System.currentTimeMillis() - TTL_MS / 2;
      guarded.put(new Put(ROW).addColumn(F, Q, old, chunked(1)).setTTL(TTL_MS));
      assertCellsHaveTheTtl(table, new Get(ROW));

      guarded.append(new Append(ROW).addColumn(F, Q, Q).setReturnResults(false));

      // At any moment, a sweep replaces the older chunks with a receipt at their timestamp.
      assertCellsHaveTheTtl(table, new Get(ROW).setTimeRange(old + 1, Long.MAX_VALUE));
      guarded.delete(new Delete(ROW).addFamily(F, old));
      assertThat(guarded.get(new Get(ROW)).value()).isEqualTo(Bytes.add(chunked(1), Q));
    }
  }

  @Test
  void attributesAndDurabilityReachTheServerWithTheChunks() throws Exception {
    try (SmallTable table = new SmallTable();
        Admin admin = table.stockConnection().getAdmin()) {
      admin.modifyTable(
          TableDescriptorBuilder.newBuilder(admin.getDescriptor(table.name()))
              .setCoprocessor(Witness.class.getName())
              .build());
      Put put = put(chunked(1)).setDurability(Durability.SKIP_WAL).setAttribute(Witness.NOTE, Q);
      Table guarded = table.guarded();
      guarded.put(put);
      Result row = guarded.get(new Get(ROW));

      assertThat(row.getValue(F, Q)).isEqualTo(chunked(1));
      assertThat(row.getValue(F, Witness.COLUMN)).asString().isEqualTo("q SKIP_WAL with chunks");
    }
  }

  @Test
  void failuresKeepTheirTypesAndHoldTheCallersObjects() throws Exception {
    try (SmallTable table = new SmallTable()) {
      table.settings().set("cellguard.threshold", "8k");
      Table guarded = table.guarded();
      Put good = put(chunked(1));
      Put bad = new Put(Q).addColumn(Bytes.toBytes("absent"), Q, chunked(2));

      assertThatThrownBy(() -> guarded.put(bad)).isInstanceOf(NoSuchColumnFamilyException.class);
      assertThatThrownBy(() -> guarded.put(new Put(ROW)))
          .isInstanceOf(IllegalArgumentException.class);
      Object[] outcomes = new Object[2];
      assertThatThrownBy(() -> guarded.batch(List.of(good, bad), outcomes))
          .isInstanceOfSatisfying(
              RetriesExhaustedWithDetailsException.class,
              e -> {
                assertThat(e.getNumExceptions()).isOne();
                assertThat(e.getRow(0)).isSameAs(bad);
                assertThat(e.getCause(0)).isInstanceOf(NoSuchColumnFamilyException.class);
              });
      assertThat(outcomes[0]).isInstanceOf(Result.class);
      assertThat(outcomes[1]).isInstanceOf(NoSuchColumnFamilyException.class);

      Delete badDelete = new Delete(Q).addFamily(Bytes.toBytes("absent"));
      List<Delete> deletes = new ArrayList<>(List.of(new Delete(ROW), badDelete));
      assertThatThrownBy(() -> guarded.delete(deletes))
          .isInstanceOf(RetriesExhaustedWithDetailsException.class);
      assertThat(deletes).singleElement().isSameAs(badDelete);

      AsyncTable<?> async = table.connectAsync().getTable(table.name());
      assertThatThrownBy(() -> async.put(bad).get())
          .hasCauseInstanceOf(NoSuchColumnFamilyException.class);
    }
  }

  @Test
  void theCallersObjectsAreNeverModified() throws Exception {
    try (SmallTable table = new SmallTable()) {
      byte[] value = chunked(1);
      Put put = put(value).addColumn(F, F, inline(2));
      Append append = new Append(ROW).addColumn(F, Q, Q).setReturnResults(false);
      Filter filter =
          new FilterList(
              new PageFilter(1),
              new ValueFilter(CompareOperator.NOT_EQUAL, new SubstringComparator("absent")));
      Get get = new Get(ROW).setFilter(filter).setCheckExistenceOnly(true);
      Scan scan = new Scan().addFamily(F).setFilter(filter).setLimit(1).setReversed(true);
      Callable<List<Object>> onTheWire =
          () ->
              List.of(
                  ProtobufUtil.toMutation(MutationType.PUT, put),
                  ProtobufUtil.toMutation(MutationType.APPEND, append),
                  ProtobufUtil.toGet(get),
                  ProtobufUtil.toScan(scan),
                  filter.filterAllRemaining() || filter.isReversed());
      List<Object> before = onTheWire.call();
      CheckAndMutate conditional = CheckAndMutate.newBuilder(ROW).ifMatches(filter).build(put);

      Table guarded = table.guarded();
      AsyncTable<?> async = table.connectAsync().getTable(table.name());
      guarded.put(put);
      guarded.append(append);
      async.batchAll(List.of(append, get)).get();
      assertThat(guarded.checkAndMutate(conditional).isSuccess()).isTrue();
      assertThat(guarded.get(get).getExists()).isTrue();
      assertThat(drain(guarded.getScanner(scan))).hasSize(1);
      assertThat(async.scanAll(scan).get()).hasSize(1);

      assertThat(onTheWire.call().equals(before)).as("unchanged").isTrue();
      assertThat(value).isEqualTo(chunked(1));
    }
  }

  @Test
  void aWideAppendLooksAtEachCellOnlyAFewTimes() throws Exception {
    int columns = 2000;
    AtomicLong looks = new AtomicLong();
    Append append = new Append(ROW);
    for (int i = columns; i > 0; i--) {
      append.add(
          new KeyValue(ROW, F, Bytes.toBytes(i), Q) {
            @Override
            public byte[] getQualifierArray() {
              looks.incrementAndGet();
              return super.getQualifierArray();
            }
          });
    }
    try (SmallTable table = new SmallTable()) {
      assertThat(table.guarded().append(append).size()).isEqualTo(columns);
      assertThat(looks).hasValueLessThan(100L * columns);
    }
  }

  @Test
  void anInterruptIsNotLostWhileAFalseConditionIsChecked() throws Exception {
    try (SmallTable table = new SmallTable()) {
      Table stock = table.stock();
      Table interruptedInReads =
          (Table)
              Proxy.newProxyInstance(
                  Table.class.getClassLoader(),
                  new Class<?>[] {Table.class},
                  (proxy, method, arguments) -> {
                    if (method.getName().equals("get")) {
                      throw new InterruptedIOException();
                    }
                    return method.invoke(stock, arguments);
                  });
      CheckAndMutate write = CheckAndMutate.newBuilder(ROW).ifEquals(F, Q, Q).build(put(Q));

      try (Table guarded = Cellguard.wrap(interruptedInReads)) {
        assertThatThrownBy(() -> guarded.checkAndMutate(write))
            .isInstanceOf(InterruptedIOException.class);
      }
    }
  }

  private static void assertCellsHaveTheTtl(SmallTable table, Get get) throws IOException {
    Configuration showingTags = new Configuration(table.settings());
    showingTags.set(HConstants.RPC_CODEC_CONF_KEY, KeyValueCodecWithTags.class.getName());
    try (Connection stock = ConnectionFactory.createConnection(showingTags)) {
      assertThat(stock.getTable(table.name()).get(get).listCells())
          .hasSizeGreaterThan(4)
          .allSatisfy(
              cell ->
                  assertThat(PrivateCellUtil.getTag(cell, TagType.TTL_TAG_TYPE))
                      .map(Tag::getValueAsLong)
                      .hasValue(TTL_MS));
    }
  }
}
