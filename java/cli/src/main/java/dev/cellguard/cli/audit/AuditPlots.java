package dev.cellguard.cli.audit;

import static dev.cellguard.jobs.Units.bytes;
import static dev.cellguard.jobs.Units.count;

import dev.cellguard.jobs.audit.TableAudit;
import dev.cellguard.jobs.audit.TableAudit.Bucket;
import dev.cellguard.jobs.audit.TableAudit.Sizes;
import java.text.NumberFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * The geometry of one table's plots. They share a logarithmic axis of sizes that includes the
 * limit.
 */
final class AuditPlots {
  private static final int WIDTH = 1000;
  private static final int BASELINE = 140;
  private static final int TALLEST = 105;
  private static final int NARROWEST = 8;
  private static final int RANGE_WIDTH = 220;
  private static final int MAX_TICKS = 12;

  private final long limitBytes;
  private final int firstStep;
  private final int steps;

  record Histogram(
      String family, int width, int baseline, List<Bar> bars, List<Tick> ticks, Tick limit) {}

  record Bar(
      double left,
      double middle,
      double top,
      double width,
      double height,
      String title,
      String label) {}

  record Tick(double at, String label) {}

  record Range(double p50, double p99, double max, double limit) {}

  AuditPlots(TableAudit audit) {
    limitBytes = audit.limit().bytes();
    long smallest = audit.sizes().histogram().get(0).fromBytes();
    firstStep = (int) step(Math.min(smallest, limitBytes));
    steps = (int) step(Math.max(audit.sizes().maxBytes(), limitBytes)) + 2 - firstStep;
  }

  /** Heights are logarithmic too, or the few cells that matter would not show. */
  Histogram histogram(String family, Sizes sizes) {
    List<Bar> bars = new ArrayList<>();
    double most = sizes.histogram().stream().mapToDouble(Bucket::cells).max().orElse(1);
    for (Bucket bucket : sizes.histogram()) {
      if (bucket.cells() == 0) {
        continue;
      }
      double left = position(bucket.fromBytes(), WIDTH);
      // The last bar ends at the maximum, so that it crosses the limit only if a value does.
      double right = position(Math.min(bucket.belowBytes(), sizes.maxBytes()), WIDTH);
      double width = Math.max(right - left, NARROWEST);
      double height = TALLEST * Math.log1p((double) bucket.cells()) / Math.log1p(most);
      String title =
          count(bucket.cells(), "cell")
              + " from "
              + bytes(bucket.fromBytes())
              + " to below "
              + bytes(bucket.belowBytes());
      bars.add(
          new Bar(
              left + 1,
              left + width / 2,
              BASELINE - height,
              width - 2,
              height,
              title,
              brief(bucket.cells())));
    }
    List<Tick> ticks = new ArrayList<>();
    for (int step = firstStep; step <= firstStep + steps; step += 1 + steps / MAX_TICKS) {
      ticks.add(tick(step == 0 ? 0 : 1L << (step - 1)));
    }
    return new Histogram(family, WIDTH, BASELINE, bars, ticks, tick(limitBytes));
  }

  /** A dot at the median, a bar to P99, and a line on to the maximum. */
  Range range(Sizes sizes) {
    return new Range(
        position(sizes.p50Bytes(), RANGE_WIDTH),
        position(sizes.p99Bytes(), RANGE_WIDTH),
        position(sizes.maxBytes(), RANGE_WIDTH),
        position(limitBytes, RANGE_WIDTH));
  }

  private Tick tick(long sizeBytes) {
    return new Tick(position(sizeBytes, WIDTH), bytes(sizeBytes));
  }

  private double position(long sizeBytes, int width) {
    return (step(sizeBytes) - firstStep) * width / steps;
  }

  /** Counts doublings: 0 for an empty value, 1 for one byte, and exact at each power of two. */
  private static double step(long sizeBytes) {
    if (sizeBytes == 0) {
      return 0;
    }
    double withinDoubling = (double) sizeBytes / Long.highestOneBit(sizeBytes);
    return Long.SIZE
        - Long.numberOfLeadingZeros(sizeBytes)
        + Math.log(withinDoubling) / Math.log(2);
  }

  private static String brief(long cells) {
    return cells < 10_000
        ? count(cells)
        : NumberFormat.getCompactNumberInstance(Locale.US, NumberFormat.Style.SHORT).format(cells);
  }
}
