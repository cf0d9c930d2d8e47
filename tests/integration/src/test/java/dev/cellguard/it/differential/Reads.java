package dev.cellguard.it.differential;

import java.io.IOException;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.hadoop.hbase.client.Consistency;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Query;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.io.TimeRange;

/** Random Gets and Scans. */
final class Reads {
  private final Draw draw;
  private final Dice dice;

  Reads(Draw draw) {
    this.draw = draw;
    this.dice = draw.dice();
  }

  Get get(byte[] row) throws IOException {
    Get get = new Get(row);
    chooseColumns(get::addFamily, get::addColumn);
    get.readVersions(versions());
    if (dice.percent(25)) {
      TimeRange range = draw.timeRangeIn(row);
      get.setTimeRange(range.getMin(), range.getMax());
    }
    if (dice.percent(8)) {
      get.setMaxResultsPerColumnFamily(dice.between(1, 6));
    }
    if (dice.percent(8)) {
      get.setRowOffsetPerColumnFamily(dice.between(1, 4));
    }
    get.setCheckExistenceOnly(dice.percent(4));
    chooseOptions(get, row);
    return get;
  }

  /** A Get whose filter does not crash HBase, which would fail the writes in its batch too. */
  Get harmlessGet(byte[] row) throws IOException {
    Get get = get(row);
    return Filters.isHarmless(draw, get) ? get : get.setFilter(null);
  }

  Scan scan() throws IOException {
    Scan scan = new Scan().setRaw(dice.percent(15)).setReversed(dice.percent(25));
    int low = dice.below(Schema.ROWS.size());
    int high = Math.min(Schema.ROWS.size() - 1, low + dice.below(5));
    if (dice.percent(95)) {
      scan.withStartRow(Schema.ROWS.get(scan.isReversed() ? high : low), dice.percent(80));
      scan.withStopRow(Schema.ROWS.get(scan.isReversed() ? low : high), dice.percent(80));
    }
    chooseColumns(
        scan::addFamily,
        scan.isRaw() ? (family, unused) -> scan.addFamily(family) : scan::addColumn);
    scan.readVersions(versions());
    if (dice.percent(25)) {
      TimeRange range = draw.timeRange();
      scan.setTimeRange(range.getMin(), range.getMax());
    }
    if (dice.percent(6)) {
      scan.setMaxResultsPerColumnFamily(dice.between(1, 6));
    }
    if (dice.percent(6)) {
      scan.setRowOffsetPerColumnFamily(dice.between(1, 4));
    }
    chooseOptions(scan, Schema.ROWS.get(dice.between(low, high)));
    if (scan.isReversed()) {
      // HBase cannot do both, and fails as soon as a filter lets it put off a family.
      scan.setLoadColumnFamiliesOnDemand(false);
    }
    chooseDelivery(scan);
    return scan;
  }

  private void chooseDelivery(Scan scan) {
    if (dice.percent(25)) {
      scan.setLimit(dice.between(1, 3));
    }
    // Whether a scan goes on to the next region after such a filter has ended it in one depends on
    // whether the last reply had rows.
    boolean endsEarly = scan.hasFilter() && Filters.canEndScanOnAnyRow(scan.getFilter());
    if (dice.percent(25) && !endsEarly) {
      scan.setCaching(dice.between(1, 3));
    }
    if (dice.percent(20) && !(scan.hasFilter() && scan.getFilter().hasFilterRow())) {
      scan.setBatch(dice.between(1, 5));
    }
    if (dice.percent(20) && !endsEarly) {
      scan.setMaxResultSize(dice.between(1, 20_000));
    }
    scan.setAllowPartialResults(dice.percent(15));
    scan.setNeedCursorResult(dice.percent(5));
    scan.setScanMetricsEnabled(dice.percent(5));
    scan.setReadType(dice.percent(10) ? Scan.ReadType.STREAM : Scan.ReadType.DEFAULT);
  }

  private void chooseOptions(Query query, byte[] row) throws IOException {
    if (dice.percent(6)) {
      TimeRange range = draw.timeRange();
      query.setColumnFamilyTimeRange(draw.family(), range.getMin(), range.getMax());
    }
    if (dice.percent(65)) {
      query.setFilter(new Filters(draw, row, query).any());
    }
    if (dice.percent(10)) {
      query.setLoadColumnFamiliesOnDemand(dice.coin());
    }
    if (dice.percent(3)) {
      query.setConsistency(Consistency.TIMELINE);
    }
  }

  private void chooseColumns(Consumer<byte[]> addFamily, BiConsumer<byte[], byte[]> addColumn) {
    if (dice.coin()) {
      return;
    }
    for (byte[] family : dice.distinct(Schema.FAMILIES, dice.between(1, 2))) {
      if (dice.coin()) {
        addFamily.accept(family);
      } else {
        dice.repeat(1, 4, draw::qualifier).forEach(name -> addColumn.accept(family, name));
      }
    }
  }

  private int versions() {
    return switch (dice.below(5)) {
      case 0, 1 -> Integer.MAX_VALUE;
      case 2 -> 2;
      default -> 1;
    };
  }
}
