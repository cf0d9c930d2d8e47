package dev.cellguard.it.values;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cellguard.StoredForm;
import dev.cellguard.testing.SampleData;
import dev.cellguard.testing.ScratchTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Durability;
import org.apache.hadoop.hbase.client.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Values of every awkward size read back as they were written. */
class RoundTripTest extends TableFixture {
  @ParameterizedTest
  @ValueSource(ints = {1, 30_000})
  void everySizeNearTheDefaultLimit(int rowLength) throws IOException {
    String row = "r".repeat(rowLength);
    byte[] source = SampleData.logs(DEFAULT_LIMIT + 40, 1);
    try (Connection connection = connect();
        Table table = connection.getTable(scratch.name())) {
      for (int excess = -40; excess <= 40; excess++) {
        byte[] value = Arrays.copyOf(source, valueBytesFor(row, DEFAULT_LIMIT + excess));
        table.put(put(row, value).setDurability(Durability.SKIP_WAL));
        assertHolds(table.get(get(row)), value);
        // The server counts four bytes more than the client.
        if (excess <= -4) {
          assertHolds(stock.get(get(row)), value);
        } else {
          assertThat(placement(scratch.name(), row)).isEqualTo(StoredForm.Placement.INLINE);
        }
      }
    }
  }

  @ParameterizedTest(name = "client {0}, server {1}")
  @CsvSource({
    "65536, 10485760, 65536",
    "10485760, 65536, 65532",
    "1048576, 131072, 131068",
    "0, 65536, 65532",
    "-1, 65536, 65532"
  })
  void everySizeNearWhicheverLimitIsLower(int client, int server, int largestPlain)
      throws IOException {
    byte[] source = SampleData.random(largestPlain + 40, 2);
    try (ScratchTable limited = tableWithServerLimit(server)) {
      for (String row : List.of("r", "r".repeat(30_000))) {
        try (Connection connection = connect("hbase.client.keyvalue.maxsize=" + client);
            Table table = connection.getTable(limited.name())) {
          for (int excess = -40; excess <= 40; excess++) {
            byte[] value = Arrays.copyOf(source, valueBytesFor(row, largestPlain + excess));
            table.put(put(row, value));
            assertHolds(table.get(get(row)), value);
            assertThat(placement(limited.name(), row))
                .isEqualTo(excess <= 0 ? StoredForm.Placement.PLAIN : StoredForm.Placement.CHUNKS);
          }
        }
      }
    }
  }

  @ParameterizedTest(name = "client {0}, server {1}")
  @CsvSource({
    "10485760, 10485760",
    "1048576, 10485760",
    "52428800, 10485760",
    "0, 10485760",
    "10485760, 524288"
  })
  void largeValuesAndRealFiles(int client, int server) throws IOException {
    Path jdk = Path.of(System.getProperty("java.home"), "lib");
    Map<String, Callable<byte[]>> values = new LinkedHashMap<>();
    values.put("logs", () -> Logs.VALUE);
    values.put("random", () -> SampleData.random(30 * MIB, 3));
    values.put("modules", () -> Files.readAllBytes(jdk.resolve("modules")));
    values.put(
        "jvm", () -> Files.readAllBytes(jdk.resolve("server/" + System.mapLibraryName("jvm"))));
    try (ScratchTable limited = tableWithServerLimit(server);
        Connection connection = connect("hbase.client.keyvalue.maxsize=" + client);
        Table table = connection.getTable(limited.name())) {
      assertThat(values)
          .allSatisfy(
              (row, source) -> {
                try {
                  byte[] value = source.call();
                  table.put(put(row, value));
                  assertHolds(table.get(get(row)), value);
                } catch (Exception e) {
                  throw new AssertionError(row, e);
                }
              });
    }
  }

  @Test
  void aCellThatRaisedLimitsAcceptStaysPlain() throws IOException {
    byte[] value = SampleData.logs(12 * MIB, 4);
    try (ScratchTable lifted = tableWithServerLimit(0);
        Connection raised = connect("hbase.client.keyvalue.maxsize=0");
        Connection usual = connect()) {
      raised.getTable(lifted.name()).put(put("put", value));
      // The stock client does not check the cells of a batch.
      usual.getTable(lifted.name()).batch(List.of(put("batch", value)), null);

      assertHolds(stockConnection.getTable(lifted.name()).get(get("put")), value);
      assertHolds(stockConnection.getTable(lifted.name()).get(get("batch")), value);
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  @Test
  void theStockClientRefusesWhatTheGuardStores() throws IOException {
    byte[] value = SampleData.random(12 * MIB, 5);
    assertThatThrownBy(() -> stock.put(put("same", value))).hasMessage("KeyValue size too large");
    try (Connection connection = connect()) {
      connection.getTable(scratch.name()).put(put("same", value));
    }
    scratch.flush();
    try (Connection fresh = connect()) {
      // The first read meets the chunks in the row, and the second asks for them by name.
      assertHolds(fresh.getTable(scratch.name()).get(get("same")), value);
      assertHolds(fresh.getTable(scratch.name()).get(get("same")), value);
    }
  }

  private static final class Logs {
    static final byte[] VALUE = SampleData.logs(200 * MIB, 6);
  }
}
