package dev.cellguard.internal.retry;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;
import org.apache.hadoop.hbase.HRegionLocation;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Result;

/** What the engine and the mutators ask about regions. No method blocks, and each tries once. */
public interface Regions {
  /**
   * How long a probe may go unanswered. After that the waiting requests try for themselves, because
   * writes have queues of their own on a server and can pass reads that are stuck.
   */
  int PROBE_TIMEOUT_MS = 1_000;

  /** An existence check. Its time range, which no cell is in, spares the server every read. */
  static Get probeOf(byte[] row) {
    try {
      // A scan may start at the empty row, which no Get can ask for.
      return new Get(row.length > 0 ? row : new byte[1])
          .setTimeRange(0, 1)
          .setCheckExistenceOnly(true);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Finds a row's region, in the location cache if a failure has not removed it. */
  CompletableFuture<HRegionLocation> locate(TableName table, byte[] row);

  /** Sends a probe. */
  CompletableFuture<Result> probe(TableName table, Get probe);

  /** Tells whether a table is disabled, which to a probe looks like an outage. */
  CompletableFuture<Boolean> isDisabled(TableName table);
}
