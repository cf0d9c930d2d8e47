package dev.cellguard.it.outage;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.cellguard.testing.MiniCluster;
import dev.cellguard.testing.SplitTable;
import java.io.IOException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.RegionLocator;

/** Splits, merges and moves a table's regions, and kills their servers. */
final class Chaos {
  enum Event {
    MERGE,
    SPLIT,
    MOVE,
    KILL
  }

  final Map<Event, Integer> done = new EnumMap<>(Event.class);

  private final MiniCluster cluster;
  private final Admin admin;
  private final TableName table;
  private final Random random = new Random(1);

  Chaos(MiniCluster cluster, Admin admin, TableName table) {
    this.cluster = cluster;
    this.admin = admin;
    this.table = table;
  }

  /** Returns false if HBase declined, as it does until a young region has been compacted. */
  boolean cause(Event event) throws Exception {
    byte[] row = SplitTable.row(random.nextInt(SoakCase.REGIONS), random.nextInt(SoakCase.ROWS));
    try (RegionLocator locator = admin.getConnection().getRegionLocator(table)) {
      RegionInfo region = locator.getRegionLocation(row, true).getRegion();
      switch (event) {
        case MERGE -> {
          RegionInfo next = locator.getRegionLocation(region.getEndKey(), true).getRegion();
          List<byte[]> names = List.of(region.getRegionName(), next.getRegionName());
          admin.mergeRegionsAsync(names.toArray(byte[][]::new), false).get(60, SECONDS);
        }
        case SPLIT -> admin.splitRegionAsync(region.getRegionName(), row).get(60, SECONDS);
        case MOVE -> admin.move(region.getEncodedNameAsBytes());
        case KILL -> kill(locator.getRegionLocation(row).getServerName());
      }
    } catch (IOException | ExecutionException declined) {
      admin.majorCompact(table);
      admin.runCatalogJanitor();
      return false;
    }
    done.merge(event, 1, Integer::sum);
    return true;
  }

  private void kill(ServerName server) throws Exception {
    cluster.hbase().killRegionServer(server);
    cluster.hbase().waitForRegionServerToStop(server, 60_000);
    cluster.hbase().startRegionServerAndWait(60_000);
    Cases.eventually(
        "the crash is handled",
        () -> !cluster.hbase().getMaster().getServerManager().areDeadServersInProgress());
  }
}
