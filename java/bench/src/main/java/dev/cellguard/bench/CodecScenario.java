package dev.cellguard.bench;

import dev.cellguard.ValueCodec;
import dev.cellguard.testing.ScratchTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellComparator;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;

/** The public codec, which needs no server. */
final class CodecScenario implements Scenario {
  private static final int ROUNDS = 12;

  @Override
  public String name() {
    return "codec";
  }

  @Override
  public String description() {
    return "ValueCodec on 12 and 120 MiB, against copying the value once";
  }

  @Override
  public void run(Bench bench) throws Exception {
    Configuration conf = HBaseConfiguration.create();
    conf.set("cellguard.inrow.max", "128m");
    byte[] name = ScratchTable.family();
    try (ValueCodec codec = ValueCodec.create(conf, TableName.valueOf("bench"))) {
      for (int multiple : new int[] {1, 10}) {
        for (Map.Entry<String, byte[]> named : bench.values(multiple).entrySet()) {
          byte[] value = named.getValue();
          Put put = new Put(name).addColumn(name, name, 1, value);
          List<Cell> cells = new ArrayList<>(codec.encode(put).getFamilyCellMap().get(name));
          cells.sort(CellComparator.getInstance());
          Result stored = Result.create(cells);
          Bench.verify(Arrays.equals(codec.decode(stored).value(), value), "the decoded value");
          String title = Bench.title(named.getKey(), value);
          for (boolean encodes : List.of(true, false)) {
            bench
                .compare(title + (encodes ? "encode" : "decode"), ROUNDS)
                .each(value.length / 1e6, "MB")
                .add(
                    "cellguard",
                    encodes
                        ? Trial.of(round -> codec.encode(put))
                        : Trial.of(round -> codec.decode(stored)))
                .add(
                    "a copy", Trial.of(round -> Bench.verify(value.clone().length > 0, "the copy")))
                .run();
          }
        }
      }
    }
  }
}
