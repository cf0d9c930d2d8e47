package dev.cellguard.internal.outage;

import dev.cellguard.internal.support.Futures;
import java.io.IOException;
import org.apache.hadoop.hbase.HRegionLocation;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.AdvancedScanResultConsumer;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.AsyncTableBuilder;
import org.apache.hadoop.hbase.client.Get;

/**
 * Outages for the asynchronous client, where each table can have retries and a pause of its own.
 */
public final class AsyncOutages extends Outages implements Prober {
  private final AsyncConnection stock;

  /** Serves a stock connection, which stays its owner's to close. */
  public AsyncOutages(AsyncConnection stock, Budget budget) {
    super(budget);
    this.stock = stock;
  }

  @Override
  public boolean hasQuickPath() {
    return true;
  }

  @Override
  public Routes routes(TableName table) {
    return routes(stock.getTableBuilder(table), budget());
  }

  /** Returns handles made from a builder that has the user's options, and is used up. */
  public AsyncRoutes routes(AsyncTableBuilder<AdvancedScanResultConsumer> builder, Budget budget) {
    return new AsyncRoutes(this, builder, budget);
  }

  @Override
  Prober prober() {
    return this;
  }

  @Override
  public HRegionLocation locate(TableName table, byte[] row) throws IOException {
    return Futures.await(stock.getRegionLocator(table).getRegionLocation(row));
  }

  @Override
  public void send(TableName table, Get probe) throws IOException {
    Futures.await(stock.getTableBuilder(table).setMaxAttempts(1).build().get(probe));
  }

  @Override
  public boolean isDisabled(TableName table) throws IOException {
    return Futures.await(stock.getAdmin().isTableDisabled(table));
  }
}
