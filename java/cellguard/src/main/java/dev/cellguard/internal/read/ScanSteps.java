package dev.cellguard.internal.read;

import dev.cellguard.internal.backend.Backend;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.jspecify.annotations.Nullable;

/**
 * Turns the results of stock scans into the caller's. It pulls none of them itself, so blocking and
 * asynchronous scans share it. Calls must not overlap, and one that failed may be made again.
 */
public interface ScanSteps {
  /** Plans a scan. */
  static ScanSteps of(TableReader reader, Backend backend, Scan scan) throws IOException {
    // A cursor would promise that all before it has been delivered, and some may be held back.
    return EnvelopeSearch.isNeededFor(scan, reader) && !scan.isNeedCursorResult()
        ? new CustomFilterScan(reader, backend, scan)
        : new ScanResolver(reader, backend, scan);
  }

  /** The stock scan to start with. */
  Scan serverScan();

  /** Notes a cursor, and says whether it is for the caller. This neither blocks nor decodes. */
  boolean passesCursor();

  /** Takes a result if the caller can have it as it is. This neither blocks nor decodes. */
  boolean tryPass(Result stored);

  /** Takes a result that {@link #tryPass} did not, and returns what the caller gets for it. */
  List<Result> resolve(Result stored) throws IOException;

  /** Whether the current stock scan should be abandoned, because the rest is not wanted. */
  boolean isSatisfied();

  /** Whether {@link #drain} would neither block nor decode. */
  boolean drainsQuickly();

  /** The results still held back when the current stock scan has ended or been abandoned. */
  List<Result> drain() throws IOException;

  /** After {@link #drain}, the stock scan to go on with, or null at the end. */
  @Nullable Scan nextScan() throws IOException;
}
