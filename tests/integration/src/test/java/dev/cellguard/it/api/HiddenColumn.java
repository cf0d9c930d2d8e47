package dev.cellguard.it.api;

import java.util.List;
import java.util.Optional;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CompareOperator;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Query;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.coprocessor.ObserverContext;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessor;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessorEnvironment;
import org.apache.hadoop.hbase.coprocessor.RegionObserver;
import org.apache.hadoop.hbase.filter.BinaryPrefixComparator;
import org.apache.hadoop.hbase.filter.FilterList;
import org.apache.hadoop.hbase.filter.QualifierFilter;
import org.apache.hadoop.hbase.util.Bytes;

/** An authorizer that keeps some columns from one user's reads, and does not say so. */
public final class HiddenColumn implements RegionCoprocessor, RegionObserver {
  public static final String USER = "visitor";
  public static final String PREFIX = "private";
  static final byte[] COLUMN = Bytes.toBytes(PREFIX);

  @Override
  public Optional<RegionObserver> getRegionObserver() {
    return Optional.of(this);
  }

  @Override
  public void preGetOp(
      ObserverContext<RegionCoprocessorEnvironment> call, Get get, List<Cell> results) {
    restrict(call, get);
  }

  @Override
  public void preScannerOpen(ObserverContext<RegionCoprocessorEnvironment> call, Scan scan) {
    restrict(call, scan);
  }

  private static void restrict(ObserverContext<?> call, Query read) {
    if (call.getCaller().filter(user -> user.getShortName().equals(USER)).isPresent()) {
      FilterList filters =
          new FilterList(
              new QualifierFilter(CompareOperator.NOT_EQUAL, new BinaryPrefixComparator(COLUMN)));
      if (read.getFilter() != null) {
        filters.addFilter(read.getFilter());
      }
      read.setFilter(filters);
    }
  }
}
