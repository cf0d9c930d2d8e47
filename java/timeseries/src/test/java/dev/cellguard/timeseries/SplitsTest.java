package dev.cellguard.timeseries;

import static dev.cellguard.timeseries.Server.ADMIN;
import static dev.cellguard.timeseries.Server.COLUMN;
import static dev.cellguard.timeseries.Server.FAMILY;
import static dev.cellguard.timeseries.Server.STOCK;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cellguard.testing.SampleData;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.Test;

/** One load into two tables that differ only in their keys. */
class SplitsTest {
  private static final int PERIODS = Integer.getInteger("cellguard.test.periods", 6);
  private static final Duration PERIOD = Duration.ofSeconds(3);
  private static final int REGIONS = 12;
  private static final int TICK_MILLIS = 100;

  /** Five periods' share of one region, so the cyclic table splits too unless cells expire. */
  private static final int REGION_BYTES = 640 << 10;

  private static final byte[] VALUE = SampleData.random(1000, 1);

  @Test
  void plainKeysKeepSplittingAndCyclicOnesNever() throws Exception {
    CyclicLayout layout = CyclicLayout.of(PERIOD);
    TimeSeries cyclic = CyclicTable.create(STOCK, small("splits_cyclic"), layout, REGIONS);
    TableName cyclicName = TableName.valueOf("splits_cyclic");
    TableName plainName = TableName.valueOf("splits_plain");
    List<RegionInfo> created = ADMIN.getRegions(cyclicName);
    // The best that plain keys allow: the same number of regions, cut over the first period.
    ADMIN.createTable(
        Descriptors.withLayout(small("splits_plain"), "none"),
        RowKeys.linear().splitKeys(System.currentTimeMillis(), PERIOD.toMillis(), REGIONS));

    List<Integer> splitsSoFar = new ArrayList<>();
    try (Table plain = STOCK.getTable(plainName)) {
      // A slow machine writes less in a period, and so may need more of them.
      while (splitsSoFar.size() < PERIODS
          || (periodsWithSplits(splitsSoFar) < 3 && splitsSoFar.size() < 10 * PERIODS)) {
        writeOnePeriod(cyclic, plain);
        splitsSoFar.add(ADMIN.getRegions(plainName).size() - REGIONS);
      }
    }
    List<RegionInfo> left = ADMIN.getRegions(cyclicName);
    System.out.printf(
        "Splits in %d periods: plain %s, cyclic %d%n",
        splitsSoFar.size(), splitsSoFar, left.size() - REGIONS);
    assertThat(periodsWithSplits(splitsSoFar)).isGreaterThanOrEqualTo(3);
    assertThat(left).isEqualTo(created);
  }

  private static void writeOnePeriod(TimeSeries cyclic, Table plain) throws Exception {
    long end = System.currentTimeMillis() + PERIOD.toMillis();
    for (long now = System.currentTimeMillis(); now < end; now = System.currentTimeMillis()) {
      List<Put> cyclicPuts = new ArrayList<>();
      List<Put> plainPuts = new ArrayList<>();
      for (long time = now; time < now + TICK_MILLIS; time += 2) {
        EventKey key = EventKey.of(time, Bytes.toBytes(0));
        cyclicPuts.add(Server.put(cyclic, key, VALUE));
        plainPuts.add(new Put(RowKeys.linear().row(key), time).addColumn(FAMILY, COLUMN, VALUE));
      }
      cyclic.put(cyclicPuts);
      plain.put(plainPuts);
      Thread.sleep(Math.max(0, now + TICK_MILLIS - System.currentTimeMillis()));
    }
  }

  private static long periodsWithSplits(List<Integer> splitsSoFar) {
    return splitsSoFar.stream().filter(splits -> splits > 0).distinct().count();
  }

  private static TableDescriptor small(String name) {
    return TableDescriptorBuilder.newBuilder(Server.table(name, PERIOD))
        .setValue("hbase.table.sanity.checks", "false")
        .setValue("hbase.hregion.memstore.block.multiplier", "100")
        .setMemStoreFlushSize(100 << 10)
        .setMaxFileSize(REGION_BYTES)
        .build();
  }
}
