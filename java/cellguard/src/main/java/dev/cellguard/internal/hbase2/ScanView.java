package dev.cellguard.internal.hbase2;

import dev.cellguard.internal.compat.Configurations;
import dev.cellguard.internal.concurrent.Futures;
import dev.cellguard.internal.retry.Fault;
import dev.cellguard.internal.retry.RetryBudget;
import dev.cellguard.internal.retry.RetryEngine;
import java.io.IOException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.RegionLocations;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.ClusterConnection;

/**
 * The view for scans. Only the stock scanner's own retries keep a scan's place and read point, so
 * it gets many of them with a tiny pause. After a failure it tells its connection which row it
 * needed, on the scanning thread, and that is where it is held until the region is back.
 */
final class ScanView extends ConnectionView {
  private final ClusterConnection stock;
  private final RetryEngine engine;
  private final RetryBudget budget;

  ScanView(ClusterConnection stock, Configuration conf, RetryBudget budget, RetryEngine engine)
      throws IOException {
    super(stock, polling(conf, budget));
    this.stock = stock;
    this.engine = engine;
    this.budget =
        budget.withTimeoutMs(
            conf.getInt(
                HConstants.HBASE_CLIENT_SCANNER_TIMEOUT_PERIOD,
                HConstants.DEFAULT_HBASE_CLIENT_SCANNER_TIMEOUT_PERIOD));
  }

  private static Configuration polling(Configuration users, RetryBudget budget) {
    Configuration conf = Configurations.copy(users);
    conf.setInt(HConstants.HBASE_CLIENT_RETRIES_NUMBER, budget.scanRetries());
    conf.setLong(HConstants.HBASE_CLIENT_PAUSE, RetryBudget.SCAN_PAUSE_MS);
    conf.setLong(RetryBudget.OVERLOAD_PAUSE_KEY, budget.overloadPauseMs());
    if (!Configuration.isDeprecated(RetryBudget.OLD_OVERLOAD_PAUSE_KEY)) {
      conf.setLong(RetryBudget.OLD_OVERLOAD_PAUSE_KEY, budget.overloadPauseMs());
    }
    conf.setInt(RetryBudget.QUIET_RETRIES_KEY, budget.scanRetries());
    return conf;
  }

  /** The scanner does not retry its first lookup, so this one must not fail for a short outage. */
  @Override
  public RegionLocations locateRegion(
      TableName table, byte[] row, boolean useCache, boolean retry, int replicaId)
      throws IOException {
    try {
      return super.locateRegion(table, row, useCache, retry, replicaId);
    } catch (IOException e) {
      Fault fault = Fault.of(e);
      if (fault == Fault.REJECTED) {
        throw e;
      } else if (fault == Fault.ABSENT) {
        Futures.await(engine.regionBack(table, row, budget));
      }
      return stock.locateRegion(table, row, useCache, true, replicaId);
    }
  }

  @Override
  public void updateCachedLocations(
      TableName table, byte[] regionName, byte[] row, Object failure, ServerName server) {
    super.updateCachedLocations(table, regionName, row, failure, server);
    // A shorter wait than the scanner's timeout is ended by the number of retries, so it polls.
    if (budget.waitMs() >= budget.timeoutMs()
        && failure instanceof Throwable
        && Fault.of((Throwable) failure) == Fault.ABSENT) {
      Future<?> back = engine.regionBack(table, row, budget);
      try {
        back.get();
      } catch (InterruptedException e) {
        back.cancel(false);
        Thread.currentThread().interrupt();
      } catch (ExecutionException expected) {
        // The scanner's next attempt finds its time used up, or the table disabled.
      }
    }
  }
}
