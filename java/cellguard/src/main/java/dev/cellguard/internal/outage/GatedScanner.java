package dev.cellguard.internal.outage;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.cellguard.internal.support.Futures;
import dev.cellguard.internal.support.Locations;
import java.io.IOException;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.metrics.ScanMetrics;
import org.jspecify.annotations.Nullable;

/**
 * A blocking scanner that waits at the gate of its first region. Past that, only the stock scanner
 * knows which region it needs.
 */
final class GatedScanner implements ResultScanner {
  private final Outages outages;
  private final TableName table;
  private final byte[] firstRow;
  private final ResultScanner stock;
  private final Budget budget;
  private boolean started;

  GatedScanner(
      Outages outages, TableName table, byte[] firstRow, ResultScanner stock, Budget budget) {
    this.outages = outages;
    this.table = table;
    this.firstRow = firstRow;
    this.stock = stock;
    this.budget = budget;
  }

  @Override
  public @Nullable Result next() throws IOException {
    if (started) {
      return stock.next();
    }
    Gates gates = outages.gates(table);
    if (gates.absenceOf(firstRow) != null) {
      await(gates);
    }
    started = true;
    Watchdog.Watch watch = outages.watchdog().watch(gates, firstRow);
    try {
      return stock.next();
    } finally {
      watch.end();
    }
  }

  private void await(Gates gates) throws IOException {
    long startNanos = System.nanoTime();
    try {
      Futures.await(gates.passage(firstRow, budget));
    } catch (IOException e) {
      long elapsedMs = NANOSECONDS.toMillis(System.nanoTime() - startNanos);
      throw Fault.of(e) == Fault.REJECTED
          ? e
          : Errors.exhausted(Locations.of(table, firstRow), elapsedMs, e);
    }
  }

  @Override
  public void close() {
    started = true;
    stock.close();
  }

  @Override
  public boolean renewLease() {
    return stock.renewLease();
  }

  @Override
  public ScanMetrics getScanMetrics() {
    return stock.getScanMetrics();
  }
}
