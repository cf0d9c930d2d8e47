package dev.cellguard.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.cellguard.Cellguard;
import dev.cellguard.StoredForm;
import dev.cellguard.testing.EmbeddedHBase;
import dev.cellguard.testing.HandChunks;
import dev.cellguard.testing.SampleData;
import dev.cellguard.testing.ScratchTable;
import dev.cellguard.testing.SplitTable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The way in and the way out, through the real launcher. */
class MigrateAndUnwrapTest {
  private static final byte[] F = ScratchTable.family();
  private static final byte[] BODY = Bytes.toBytes("body");
  private static final int VERSIONS = 3;
  private static final int REGIONS = 3;
  private static final int ROWS_IN_A_REGION = 30;

  /** No writer touches this row, and the first region's later rows are still to do after it. */
  private static final byte[] EARLY_ROW = SplitTable.row(0, 5);

  private final Configuration conf = EmbeddedHBase.shared().configuration();
  private final Map<String, List<Long>> written = new TreeMap<>();
  private final Random random = new Random(7);
  private long clock = 1000;

  @TempDir private Path directory;

  private interface Writer {
    void write(byte[] row, long timestamp) throws IOException;
  }

  @Test
  void eachKilledMidwayUnderAWriterEndsWithTheRightValues() throws Exception {
    Shell shell = Shell.of(directory, conf);
    conf.set("cellguard.threshold", "4k");
    try (Connection stock = ConnectionFactory.createConnection(conf);
        Connection guarded = Cellguard.connect(conf);
        SplitTable split = SplitTable.create(stock, REGIONS, MigrateAndUnwrapTest::versioned);
        Table plain = stock.getTable(split.name());
        Table decoded = guarded.getTable(split.name())) {
      Writer byHand = (row, time) -> plain.put(HandChunks.put(row, time, value(time), 3000));
      for (int row = 0; row < REGIONS * ROWS_IN_A_REGION; row++) {
        for (int version = 0; version <= row % 4; version++) {
          write(byHand, SplitTable.row(row % REGIONS, row / REGIONS));
        }
      }
      String migrate =
          "cellguard -D cellguard.threshold=4k migrate --to f:body --execute " + split.name();
      killAndResume(
          shell,
          split,
          migrate,
          byHand,
          () -> plain.get(new Get(EARLY_ROW)).containsColumn(F, BODY));
      assertThat(versionsIn(decoded)).isEqualTo(expected());
      assertThat(isPlain(plain)).isFalse();

      Writer whole = (row, time) -> decoded.put(new Put(row).addColumn(F, BODY, time, value(time)));
      killAndResume(
          shell, split, "cellguard unwrap --execute " + split.name(), whole, () -> isPlain(plain));
      assertThat(versionsIn(plain)).isEqualTo(expected());
    }
  }

  @Test
  void atRealSizesItReportsATornRowAndSaysHowToRaiseTheLimit() throws Exception {
    Shell shell = Shell.of(directory, conf);
    byte[] value = SampleData.random(11 << 20, 1);
    byte[] torn = {'t', 1};
    try (Connection stock = ConnectionFactory.createConnection(conf);
        ScratchTable scratch = ScratchTable.create(stock);
        Table table = stock.getTable(scratch.name())) {
      table.put(HandChunks.put(EARLY_ROW, 5, value, 2 << 20));
      table.put(HandChunks.put(torn, 5, new byte[10], 4));
      table.put(new Put(torn, 6).addColumn(F, Bytes.toBytes("data_0001"), new byte[4]));

      JsonObject migrated =
          shell.json(7, "cellguard migrate --execute --to f:body " + scratch.name());
      assertThat(migrated.get("joinedRows").getAsInt()).isEqualTo(1);
      JsonObject problem = migrated.getAsJsonArray("problems").get(0).getAsJsonObject();
      assertThat(problem.get("row").getAsString()).isEqualTo("t\\x01");
      assertThat(table.get(new Get(torn)).size()).isEqualTo(4);

      assertThat(shell.call(7, "cellguard unwrap --execute " + scratch.name()).out())
          .contains(
              "alter '" + scratch.name() + "', CONFIGURATION => ",
              "{'hbase.server.keyvalue.maxsize' => '12582912'}",
              "hbase.client.keyvalue.maxsize=12582912");
      stock
          .getAdmin()
          .modifyTable(
              TableDescriptorBuilder.newBuilder(table.getDescriptor())
                  .setValue("hbase.server.keyvalue.maxsize", "12582912")
                  .build());
      shell.call(0, "cellguard unwrap --execute " + scratch.name());
      Result row = table.get(new Get(EARLY_ROW));
      assertThat(row.size()).isEqualTo(1);
      assertThat(Arrays.equals(row.getValue(F, BODY), value)).isTrue();

      assertThat(shell.call(3, "cellguard migrate --to g:body " + scratch.name()).err())
          .isEqualTo("cellguard: table " + scratch.name() + " has no family g\n");
    }
  }

  /** The last region is away during the first run, which therefore cannot end before the kill. */
  private void killAndResume(
      Shell shell, SplitTable split, String command, Writer writer, Callable<Boolean> midway)
      throws Exception {
    AtomicBoolean stop = new AtomicBoolean();
    FutureTask<Void> writing =
        new FutureTask<>(
            () -> {
              while (!stop.get()) {
                write(writer, SplitTable.row(random.nextInt(2), random.nextInt(10, 20)));
                Thread.sleep(15);
              }
              return null;
            });
    new Thread(writing).start();
    try {
      try (SplitTable.Outage unused = split.takeAway(REGIONS - 1)) {
        shell.signal(9, command + " --threads 1", midway);
      }
      // Under a writer, a run may truthfully say that there is more to do.
      shell.run(0, command + " || [ $? = 7 ]");
    } finally {
      stop.set(true);
    }
    writing.get();
    assertThat(shell.json(0, command).get("leftAlone").getAsInt()).isZero();
  }

  private void write(Writer writer, byte[] row) throws IOException {
    writer.write(row, ++clock);
    written.computeIfAbsent(Bytes.toString(row), key -> new ArrayList<>()).add(0, clock);
  }

  private List<String> expected() {
    List<String> versions = new ArrayList<>();
    written.forEach(
        (row, times) ->
            times.stream()
                .limit(VERSIONS)
                .forEach(time -> versions.add(describe(row, "body", time, value(time)))));
    return versions;
  }

  private static List<String> versionsIn(Table table) throws IOException {
    List<String> versions = new ArrayList<>();
    try (ResultScanner rows = table.getScanner(new Scan().readAllVersions())) {
      for (Result row : rows) {
        for (Cell cell : row.rawCells()) {
          versions.add(
              describe(
                  Bytes.toString(row.getRow()),
                  Bytes.toStringBinary(CellUtil.cloneQualifier(cell)),
                  cell.getTimestamp(),
                  CellUtil.cloneValue(cell)));
        }
      }
    }
    return versions;
  }

  private static boolean isPlain(Table stock) throws IOException {
    Cell newest = stock.get(new Get(EARLY_ROW)).getColumnLatestCell(F, BODY);
    return Cellguard.inspect(newest).placement() == StoredForm.Placement.PLAIN;
  }

  private static String describe(String row, String column, long timestamp, byte[] value) {
    return row + " " + column + " " + timestamp + " " + value.length + " " + Arrays.hashCode(value);
  }

  /** Of differing lengths, so that a shorter value leaves the end of a longer one behind. */
  private static byte[] value(long timestamp) {
    int length = 5000 + (int) (timestamp * 7919 % 15_000);
    return timestamp % 3 == 0
        ? SampleData.logs(length, timestamp)
        : SampleData.random(length, timestamp);
  }

  private static TableDescriptorBuilder versioned(TableDescriptorBuilder table) {
    return table.modifyColumnFamily(
        ColumnFamilyDescriptorBuilder.newBuilder(F).setMaxVersions(VERSIONS).build());
  }
}
