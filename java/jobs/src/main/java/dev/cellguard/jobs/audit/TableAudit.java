package dev.cellguard.jobs.audit;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What an audit found in one table. These records are its JSON, which docs/audit.md describes. Rows
 * and columns are spelt as in the HBase shell.
 */
public record TableAudit(
    String table,
    Limit limit,
    double sample,
    Sizes sizes,
    List<Family> families,
    List<LargeCell> largest,
    Map<String, Stored> placements,
    long chunkCells,
    long chunkBytes,
    long missingValues,
    Advice advice) {

  /** The cell limit, where it was read, and the share of it above which a cell is near. */
  public record Limit(long bytes, String source, double nearRatio) implements Serializable {}

  /** The true lengths of some values, and how many of the plain ones are near or over the limit. */
  public record Sizes(
      long cells,
      long totalBytes,
      long meanBytes,
      long p50Bytes,
      long p99Bytes,
      long maxBytes,
      long nearLimit,
      double nearLimitShare,
      long overLimit,
      List<Bucket> histogram) {}

  /** How many values have a length in one doubling. */
  public record Bucket(long fromBytes, long belowBytes, long cells) {}

  /** A family, its first columns, and the rest of them together if there are more. */
  public record Family(
      String name, boolean mob, Sizes sizes, List<Column> columns, @Nullable Sizes otherColumns) {}

  /** One column, named with its family. */
  public record Column(String name, Sizes sizes) {}

  /** One of the largest values. {@code cellBytes} is what a server holds against the limit. */
  public record LargeCell(
      String row, String column, long timestamp, long valueBytes, long cellBytes, String placement)
      implements Serializable {}

  /** The values of one placement, and what they take without keys. */
  public record Stored(long cells, long valueBytes, long storedBytes, long maxStoredBytes) {}

  /** What to do: a word for scripts, a headline, and the sentences that explain it. */
  public record Advice(String verdict, String headline, List<String> details) {}
}
