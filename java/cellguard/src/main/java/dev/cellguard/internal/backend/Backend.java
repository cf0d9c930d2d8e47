package dev.cellguard.internal.backend;

import dev.cellguard.internal.concurrent.Futures;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;

/** A stock table. Over the blocking client, futures are complete when returned. */
public interface Backend {
  /** The table's name. */
  TableName table();

  /** Sends one action through the stock call that is made for it. */
  CompletableFuture<Reply> send(Request request);

  /** Sends actions as one batch, and returns their outcomes in the same order. */
  List<CompletableFuture<Reply>> sendAll(List<Request> requests);

  /** Opens a scanner, whose calls block. */
  ResultScanner scan(Scan scan) throws IOException;

  /** Whether a scanner stops at a cursor. The stock asynchronous one reads on behind it. */
  boolean stopsAtCursors();

  /** The region that holds a row, from the client's cache if it is there. May block. */
  RegionInfo regionOf(byte[] row) throws IOException;

  /** Whether stock retries can apply one request twice. */
  boolean mayReplay();

  /**
   * The same table for a step that holds a shared thread or budget. Its requests fail with a {@link
   * RegionAwayException} where they would wait for a region.
   */
  default Backend impatient() {
    return this;
  }

  /** Reads a row, and waits for it. */
  default Result get(Get get) throws IOException {
    return Futures.await(send(Request.of(get))).row();
  }

  /** Runs a scan of one row, for what a Get cannot ask, and waits for it. */
  default Result scanRow(Scan scan) throws IOException {
    try (ResultScanner scanner = scan(scan.setOneRowLimit())) {
      Result row = scanner.next();
      return row == null ? Result.EMPTY_RESULT : row;
    }
  }
}
