package dev.cellguard.jobs.audit;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.HdrHistogram.Histogram;

/** The sizes of any number of values, in at most some tens of kilobytes. */
final class SizeTally implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Two digits make a bucket under 0.8% wide, so its middle is within 0.4% of any member. */
  private final Histogram sizes = new Histogram(2);

  private long totalBytes;
  private long minBytes = Long.MAX_VALUE;
  private long maxBytes;
  private long nearLimit;
  private long overLimit;

  void see(long valueBytes, boolean near, boolean over) {
    sizes.recordValue(valueBytes);
    totalBytes += valueBytes;
    minBytes = Math.min(minBytes, valueBytes);
    maxBytes = Math.max(maxBytes, valueBytes);
    nearLimit += near ? 1 : 0;
    overLimit += over ? 1 : 0;
  }

  void add(SizeTally other) {
    sizes.add(other.sizes);
    totalBytes += other.totalBytes;
    minBytes = Math.min(minBytes, other.minBytes);
    maxBytes = Math.max(maxBytes, other.maxBytes);
    nearLimit += other.nearLimit;
    overLimit += other.overLimit;
  }

  boolean isEmpty() {
    return sizes.getTotalCount() == 0;
  }

  TableAudit.Sizes result() {
    long cells = sizes.getTotalCount();
    return new TableAudit.Sizes(
        cells,
        totalBytes,
        totalBytes / Math.max(cells, 1),
        percentile(50),
        percentile(99),
        maxBytes,
        nearLimit,
        (double) nearLimit / Math.max(cells, 1),
        overLimit,
        histogram());
  }

  private long percentile(double percent) {
    long middle = sizes.medianEquivalentValue(sizes.getValueAtPercentile(percent));
    return Math.min(maxBytes, Math.max(minBytes, middle));
  }

  /** No bucket of the recording straddles a power of two, so these counts are exact. */
  private List<TableAudit.Bucket> histogram() {
    List<TableAudit.Bucket> buckets = new ArrayList<>();
    for (long from = Long.highestOneBit(minBytes); !isEmpty() && from <= maxBytes; ) {
      long below = Math.max(1, 2 * from);
      buckets.add(new TableAudit.Bucket(from, below, sizes.getCountBetweenValues(from, below - 1)));
      from = below;
    }
    return buckets;
  }
}
