package dev.cellguard.bench;

import dev.cellguard.Cellguard;
import dev.cellguard.ValueStream;
import dev.cellguard.ValueStreams;
import dev.cellguard.testing.SampleData;
import dev.cellguard.testing.ScratchTable;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Table;

/** Streams and ranges against putting and getting the whole value, in a row and in an object. */
final class StreamsScenario implements Scenario {
  private static final int ROUNDS = 12;
  private static final int RANGE_BYTES = 64 << 10;
  private static final byte[] FAMILY = ScratchTable.family();
  private static final byte[] KEY = {'v'};

  @Override
  public String name() {
    return "streams";
  }

  @Override
  public String description() {
    return "streams and 64 KiB ranges, against put and get of the whole value";
  }

  @Override
  public void run(Bench bench) throws Exception {
    Path root = Files.createTempDirectory("cellguard-root-");
    Configuration conf = bench.configuration();
    conf.set("cellguard.external.root", root.toUri().toString());
    try (Connection connection = Cellguard.connect(conf)) {
      measure(bench, connection, "12 MiB in chunks", SampleData.random(12 << 20, 1));
      measure(bench, connection, "48 MiB in a local file", SampleData.random(48 << 20, 1));
    } finally {
      FileUtil.fullyDelete(root.toFile());
    }
  }

  private static void measure(Bench bench, Connection connection, String title, byte[] value)
      throws Exception {
    try (ScratchTable scratch = ScratchTable.create(connection);
        Table table = connection.getTable(scratch.name())) {
      ValueStreams streams = Cellguard.streams(connection, scratch.name());
      Get get = new Get(KEY).addColumn(FAMILY, KEY);
      Trial.Work stream =
          round ->
              streams.write(
                  new Put(KEY), FAMILY, KEY, new ByteArrayInputStream(value), value.length);
      Put put = new Put(KEY).addColumn(FAMILY, KEY, value);
      bench
          .compare("write " + title, ROUNDS)
          .each(value.length / 1e6, "MB")
          .add("stream", Trial.of(stream))
          .add("put", Trial.of(round -> table.put(put)))
          .run();

      Trial whole =
          Trial.of(
              round ->
                  Bench.verify(
                      table.get(get).rawCells()[0].getValueLength() == value.length, "a get"));
      bench
          .compare("read " + title, ROUNDS)
          .each(value.length / 1e6, "MB")
          .add("stream", Trial.of(round -> drain(streams, get, value.length)))
          .add("get", whole)
          .run();
      bench
          .compare("range of " + title, ROUNDS)
          .each(1, "reads")
          .add("range", Trial.of(round -> readRange(streams, get, value, round)))
          .add("get", whole)
          .run();
    }
  }

  private static void drain(ValueStreams streams, Get get, int bytes) throws IOException {
    try (ValueStream in = streams.open(get).orElseThrow()) {
      Bench.verify(in.transferTo(OutputStream.nullOutputStream()) == bytes, "a stream");
    }
  }

  private static void readRange(ValueStreams streams, Get get, byte[] value, int round)
      throws IOException {
    int from = (int) (round * 2_654_435L % (value.length - RANGE_BYTES));
    try (ValueStream in = streams.open(get, from, RANGE_BYTES).orElseThrow()) {
      byte[] range = in.readAllBytes();
      Bench.verify(
          Arrays.equals(range, 0, range.length, value, from, from + RANGE_BYTES), "a range");
    }
  }
}
