package dev.cellguard.bench;

import dev.cellguard.testing.SampleData;
import dev.cellguard.testing.ScratchTable;
import dev.cellguard.timeseries.CyclicLayout;
import dev.cellguard.timeseries.CyclicTable;
import dev.cellguard.timeseries.Event;
import dev.cellguard.timeseries.EventKey;
import dev.cellguard.timeseries.EventScanner;
import dev.cellguard.timeseries.EventWriter;
import dev.cellguard.timeseries.TimeSeries;
import java.io.IOException;
import java.time.Duration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.util.Bytes;

/** What wrapping and merging cost a reader, all over one stock connection. */
final class CyclicScenario implements Scenario {
  private static final Duration PERIOD = Duration.ofDays(1);
  private static final int EVENTS = 50_000;
  private static final int REGIONS = 8;
  private static final int ROUNDS = 15;
  private static final int NEWEST = 100;
  private static final int SHORT_SCANS = 20;
  private static final byte[] FAMILY = ScratchTable.family();
  private static final byte[] COLUMN = {'v'};
  private static final byte[] SUFFIX = Bytes.toBytes(7);
  private static final byte[] VALUE = SampleData.random(100, 1);

  private interface Reader {
    void read(Scan options, int expectedEvents) throws IOException;
  }

  @Override
  public String name() {
    return "cyclic";
  }

  @Override
  public String description() {
    return "scans of cyclic keys across a wrap, against plain timestamp keys";
  }

  @Override
  public void run(Bench bench) throws Exception {
    // The events straddle the nearest start of a cycle.
    long soon = System.currentTimeMillis() + PERIOD.toMillis() / 2;
    long from = soon - soon % PERIOD.toMillis() - EVENTS / 2;
    try (Connection connection = ConnectionFactory.createConnection(bench.configuration());
        ScratchTable scratch = ScratchTable.create(connection);
        Table table = connection.getTable(scratch.name())) {
      Reader plain = plain(connection, table, from);
      for (int buckets : new int[] {1, REGIONS}) {
        Reader cyclic = cyclic(connection, buckets, from);
        bench
            .compare("whole range, buckets: " + buckets, ROUNDS)
            .each(EVENTS, "events")
            .add("cyclic", Trial.of(round -> cyclic.read(new Scan(), EVENTS)))
            .add("plain", Trial.of(round -> plain.read(new Scan(), EVENTS)))
            .run();
        bench
            .compare("newest " + NEWEST + ", buckets: " + buckets, ROUNDS)
            .each(SHORT_SCANS, "scans")
            .add("cyclic", newest(cyclic))
            .add("plain", newest(plain))
            .run();
      }
    }
  }

  private static Trial newest(Reader reader) {
    return Trial.of(
        round -> {
          for (int scan = 0; scan < SHORT_SCANS; scan++) {
            reader.read(new Scan().setReversed(true).setLimit(NEWEST), NEWEST);
          }
        });
  }

  private static Reader cyclic(Connection connection, int buckets, long from) throws IOException {
    TableName name = TableName.valueOf("cyclic_" + buckets + "_" + System.nanoTime());
    TimeSeries series =
        CyclicTable.create(
            connection,
            TableDescriptorBuilder.newBuilder(name)
                .setColumnFamily(
                    ColumnFamilyDescriptorBuilder.newBuilder(FAMILY)
                        .setTimeToLive((int) PERIOD.toSeconds())
                        .build())
                .build(),
            CyclicLayout.of(PERIOD).withBuckets(buckets),
            REGIONS);
    try (EventWriter writer = series.writer()) {
      for (long time = from; time < from + EVENTS; time++) {
        writer.write(series.newPut(EventKey.of(time, SUFFIX)).addColumn(FAMILY, COLUMN, VALUE));
      }
    }
    connection.getAdmin().flush(name);
    return (options, expected) -> {
      int seen = 0;
      try (EventScanner events = series.scan(from, from + EVENTS, options)) {
        for (Event event : events) {
          verifyOrder(options, seen++, event.key().timeMillis() - from);
        }
      }
      Bench.verify(seen == expected, "the number of events");
    };
  }

  private static Reader plain(Connection connection, Table table, long from) throws IOException {
    try (BufferedMutator mutator = connection.getBufferedMutator(table.getName())) {
      for (long time = from; time < from + EVENTS; time++) {
        byte[] row = Bytes.add(Bytes.toBytes(time), SUFFIX);
        mutator.mutate(new Put(row, time).addColumn(FAMILY, COLUMN, VALUE));
      }
    }
    connection.getAdmin().flush(table.getName());
    byte[] low = Bytes.toBytes(from);
    byte[] high = Bytes.toBytes(from + EVENTS);
    return (options, expected) -> {
      int seen = 0;
      boolean back = options.isReversed();
      try (ResultScanner rows =
          table.getScanner(
              options.withStartRow(back ? high : low).withStopRow(back ? low : high))) {
        for (Result row : rows) {
          verifyOrder(options, seen++, Bytes.toLong(row.getRow()) - from);
        }
      }
      Bench.verify(seen == expected, "the number of events");
    };
  }

  private static void verifyOrder(Scan options, int position, long event) {
    Bench.verify(
        event == (options.isReversed() ? EVENTS - 1 - position : position), "the order of events");
  }
}
