package dev.cellguard.it.api;

import static dev.cellguard.it.api.SmallTable.ROW;
import static dev.cellguard.it.api.SmallTable.put;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cellguard.Cellguard;
import dev.cellguard.testing.EmbeddedHBase;
import dev.cellguard.testing.LogCapture;
import dev.cellguard.testing.SampleData;
import dev.cellguard.testing.ScratchTable;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Table;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A batch asks for the server's limit before it sends a cell that would probably pass it. */
class FirstLargeBatchTest {
  @ParameterizedTest(name = "server's limit {0}, stored plain: {1}")
  @CsvSource({"10485760, false", "11534336, false", "0, true"})
  void theQuestionLeavesNoCellAndNoWarning(String limit, boolean plain) throws Exception {
    byte[] value = SampleData.logs(12 << 20, 1);
    try (Connection stock =
            ConnectionFactory.createConnection(EmbeddedHBase.shared().configuration());
        ScratchTable scratch =
            ScratchTable.create(stock, it -> it.setValue("hbase.server.keyvalue.maxsize", limit));
        Connection connection = Cellguard.connect(EmbeddedHBase.shared().configuration());
        Table guarded = connection.getTable(scratch.name());
        LogCapture log = LogCapture.start()) {
      guarded.batch(List.of(put(value)), new Object[1]);

      Result stored = stock.getTable(scratch.name()).get(new Get(ROW));
      assertThat(stored.size()).isOne();
      assertThat(Arrays.equals(stored.value(), value)).isEqualTo(plain);
      assertThat(Arrays.mismatch(guarded.get(new Get(ROW)).value(), value)).isEqualTo(-1);
      assertThat(log.lines()).noneMatch(line -> line.startsWith("WARN"));
    }
  }
}
