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
import org.apache.hadoop.hbase.filter.BinaryComparator;
import org.apache.hadoop.hbase.filter.FilterList;
import org.apache.hadoop.hbase.filter.QualifierFilter;
import org.apache.hadoop.hbase.util.Bytes;

/** Runs in the server, and hides one column from one user, as an authorizer of columns does. */
public final class HideSecret implements RegionCoprocessor, RegionObserver {
  static final String USER = "clerk";
  static final byte[] COLUMN = Bytes.toBytes("secret");

  @Override
  public Optional<RegionObserver> getRegionObserver() {
    return Optional.of(this);
  }

  @Override
  public void preGetOp(
      ObserverContext<RegionCoprocessorEnvironment> context, Get get, List<Cell> results) {
    restrict(context, get);
  }

  @Override
  public void preScannerOpen(ObserverContext<RegionCoprocessorEnvironment> context, Scan scan) {
    restrict(context, scan);
  }

  private static void restrict(ObserverContext<?> context, Query query) {
    if (context.getCaller().filter(user -> USER.equals(user.getShortName())).isPresent()) {
      FilterList allowed =
          new FilterList(
              new QualifierFilter(CompareOperator.NOT_EQUAL, new BinaryComparator(COLUMN)));
      if (query.getFilter() != null) {
        allowed.addFilter(query.getFilter());
      }
      query.setFilter(allowed);
    }
  }
}
