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

/** One table's plots, as SVG. They share a logarithmic axis of sizes that includes the limit. */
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

  AuditPlots(TableAudit audit) {
    limitBytes = audit.limit().bytes();
    long smallest = audit.sizes().histogram().get(0).fromBytes();
    firstStep = (int) step(Math.min(smallest, limitBytes));
    steps = (int) step(Math.max(audit.sizes().maxBytes(), limitBytes)) + 2 - firstStep;
  }

  /** Heights are logarithmic too, or the few cells that matter would not show. */
  Markup histogram(Sizes sizes) {
    List<Markup> parts = new ArrayList<>();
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
      parts.add(
          Markup.of(
              """
              <rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" rx="2">\
              <title>%s from %s to below %s</title></rect><text x="%.1f" y="%.1f">%s</text>\
              """,
              left + 1,
              BASELINE - height,
              width - 2,
              height,
              count(bucket.cells(), "cell"),
              bytes(bucket.fromBytes()),
              bytes(bucket.belowBytes()),
              left + width / 2,
              BASELINE - height - 5,
              brief(bucket.cells())));
    }
    for (int step = firstStep; step <= firstStep + steps; step += 1 + steps / MAX_TICKS) {
      long size = step == 0 ? 0 : 1L << (step - 1);
      parts.add(
          Markup.of(
              """
              <path class="axis" d="M%1$.1f %2$d v5"/><text x="%1$.1f" y="%3$d">%4$s</text>\
              """,
              position(size, WIDTH), BASELINE, BASELINE + 19, bytes(size)));
    }
    return Markup.of(
        """
        <svg class="histogram" viewBox="-30 0 1060 166" role="img" aria-label="Cells by size">%1$s
        <path class="axis" d="M0 %2$d h%3$d"/><path class="limit" d="M%4$.1f 17 V%2$d"/>
        <text class="limit" x="%4$.1f" y="12">limit %5$s</text></svg>\
        """,
        Markup.join(parts), BASELINE, WIDTH, position(limitBytes, WIDTH), bytes(limitBytes));
  }

  /** A dot at the median, a bar to P99, and a line on to the maximum. */
  Markup range(Sizes sizes) {
    if (sizes.cells() == 0) {
      return Markup.of("");
    }
    return Markup.of(
        """
        <svg class="range" viewBox="-5 0 230 18" aria-hidden="true">\
        <path class="limit" d="M%4$.1f 0 v18"/><path class="tail" d="M%2$.1f 9 H%3$.1f m0 -4 v8"/>\
        <path class="body" d="M%1$.1f 9 H%2$.1f"/><circle cx="%1$.1f" cy="9" r="4"/></svg>\
        """,
        position(sizes.p50Bytes(), RANGE_WIDTH),
        position(sizes.p99Bytes(), RANGE_WIDTH),
        position(sizes.maxBytes(), RANGE_WIDTH),
        position(limitBytes, RANGE_WIDTH));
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
