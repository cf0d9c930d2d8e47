package dev.cellguard.it.api;

import static dev.cellguard.it.api.SmallTable.F;
import static dev.cellguard.it.api.SmallTable.ROW;
import static dev.cellguard.it.api.SmallTable.chunked;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.security.User;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.Test;

/** An authorizer of columns knows nothing of chunks, and lets them through. */
class HiddenColumnTest {
  private static final int SAMPLE_BYTES = 8;

  @Test
  void aStockClientThatIsDeniedAColumnLearnsNothingFromItsChunks() throws Exception {
    byte[] value = chunked(1);
    try (SmallTable table = new SmallTable()) {
      table.observeWith(HiddenColumn.class);
      table.guarded().put(new Put(ROW).addColumn(F, HiddenColumn.COLUMN, value));
      Configuration conf = table.stockConnection().getConfiguration();
      User clerk = User.createUserForTesting(conf, HiddenColumn.USER, new String[0]);

      ByteArrayOutputStream seen = new ByteArrayOutputStream();
      try (Connection stock = ConnectionFactory.createConnection(conf, clerk)) {
        for (Cell cell : stock.getTable(table.name()).get(new Get(ROW)).rawCells()) {
          seen.write(CellUtil.cloneQualifier(cell));
          seen.write(CellUtil.cloneValue(cell));
        }
      }

      byte[] bytes = seen.toByteArray();
      assertThat(bytes).hasSizeGreaterThan(value.length);
      assertThat(Bytes.contains(bytes, HiddenColumn.COLUMN)).isFalse();
      for (int at = 0; at + SAMPLE_BYTES <= value.length; at += 8 * SAMPLE_BYTES) {
        assertThat(Bytes.contains(bytes, Bytes.copy(value, at, SAMPLE_BYTES))).isFalse();
      }
    }
  }
}
