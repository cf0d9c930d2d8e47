package dev.cellguard.it.values;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cellguard.Cellguard;
import dev.cellguard.testing.ChildJvm;
import dev.cellguard.testing.EmbeddedHBase;
import dev.cellguard.testing.SampleData;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.zip.CRC32;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Durability;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A scan holds about one row at a time, however many it is told to cache. Asynchronous gets hold
 * only as many as fit, however many are started.
 */
class SmallHeapScanTest extends TableFixture {
  private static final int ROWS = 60;
  private static final int VALUE_BYTES = 20 * MIB;

  @ParameterizedTest
  @ValueSource(strings = {"random", "logs"})
  void sixtyValuesOfTwentyMebibytes(String kind) throws Exception {
    byte[] value =
        kind.equals("logs") ? SampleData.logs(VALUE_BYTES, 1) : SampleData.random(VALUE_BYTES, 1);
    CRC32 expected = new CRC32();
    try (Connection connection = connect()) {
      for (int row = 10; row < 10 + ROWS; row++) {
        value[row] = (byte) row;
        expected.update(value);
        connection
            .getTable(scratch.name())
            .put(put(kind + row, value).setDurability(Durability.SKIP_WAL));
      }
    }

    Process scan =
        ChildJvm.of(
                // G1 never moves large arrays, so it can run out of space in a half-empty heap.
                List.of("-Xmx256m", "-XX:+UseSerialGC"),
                Scanner.class,
                Integer.toString(EmbeddedHBase.shared().zooKeeperPort()),
                scratch.name().toString(),
                kind)
            .redirectErrorStream(true)
            .start();
    String output = new String(scan.getInputStream().readAllBytes(), UTF_8);

    assertThat(output).contains(ROWS + " rows, CRC " + expected.getValue());
    assertThat(output).contains("got " + (long) ROWS * VALUE_BYTES + " bytes");
    assertThat(scan.waitFor()).isZero();
  }

  /** Scans the rows with a prefix, and prints their count and checksum. Then gets them. */
  static final class Scanner {
    public static void main(String[] arguments) throws IOException {
      Configuration conf = HBaseConfiguration.create();
      conf.set(HConstants.ZOOKEEPER_QUORUM, "127.0.0.1:" + arguments[0]);
      Scan scan = new Scan().setStartStopRowForPrefixScan(Bytes.toBytes(arguments[2]));
      CRC32 crc = new CRC32();
      int rows = 0;
      try (Connection connection = Cellguard.connect(conf);
          ResultScanner scanner =
              connection
                  .getTable(TableName.valueOf(arguments[1]))
                  .getScanner(scan.setCaching(1000))) {
        for (Result row : scanner) {
          crc.update(row.getValue(FAMILY, COLUMN));
          rows++;
        }
      }
      System.out.println(rows + " rows, CRC " + crc.getValue());
      System.out.println("got " + getAll(conf, arguments[1], arguments[2]) + " bytes");
    }

    private static long getAll(Configuration conf, String table, String prefix) throws IOException {
      try (AsyncConnection connection =
          Cellguard.wrap(ConnectionFactory.createAsyncConnection(conf).join())) {
        List<CompletableFuture<Integer>> lengths = new ArrayList<>();
        for (int row = 10; row < 10 + ROWS; row++) {
          lengths.add(
              connection
                  .getTable(TableName.valueOf(table))
                  .get(new Get(Bytes.toBytes(prefix + row)))
                  .thenApply(result -> result.rawCells()[0].getValueLength()));
        }
        return lengths.stream().mapToLong(CompletableFuture::join).sum();
      }
    }
  }
}
