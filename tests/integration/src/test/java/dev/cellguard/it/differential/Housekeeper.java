package dev.cellguard.it.differential;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.coprocessor.ObserverContext;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessor;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessorEnvironment;
import org.apache.hadoop.hbase.coprocessor.RegionObserver;
import org.apache.hadoop.hbase.regionserver.HRegion;
import org.apache.hadoop.hbase.regionserver.InternalScanner;
import org.apache.hadoop.hbase.regionserver.RegionScanner;
import org.apache.hadoop.hbase.util.Threads;

/**
 * Runs in the server, and flushes or compacts a region before it answers a marked Get. {@code
 * Admin} only queues a compaction and cannot tell when it is over, yet what a read shows depends on
 * it.
 */
public final class Housekeeper implements RegionCoprocessor, RegionObserver {
  private static final long ABANDONED_MS = 3000;

  private final Map<InternalScanner, Long> openedMs = new ConcurrentHashMap<>();

  /** What to do to the region. */
  public enum Chore {
    FLUSH,
    MAJOR_COMPACTION;

    /** The Get that has this done to the region with the row. */
    public Get forRegionOf(byte[] row) {
      return new Get(row).setAttribute(name(), new byte[0]);
    }
  }

  @Override
  public Optional<RegionObserver> getRegionObserver() {
    return Optional.of(this);
  }

  @Override
  public void preGetOp(
      ObserverContext<RegionCoprocessorEnvironment> context, Get get, List<Cell> results)
      throws IOException {
    HRegion region = (HRegion) context.getEnvironment().getRegion();
    if (get.getAttribute(Chore.FLUSH.name()) != null) {
      awaitOlderReaders(region);
      region.flush(true);
    }
    if (get.getAttribute(Chore.MAJOR_COMPACTION.name()) != null) {
      awaitOlderReaders(region);
      region.compact(true);
    }
  }

  @Override
  public RegionScanner postScannerOpen(
      ObserverContext<RegionCoprocessorEnvironment> context, Scan scan, RegionScanner scanner) {
    openedMs.put(scanner, System.currentTimeMillis());
    return scanner;
  }

  @Override
  public void postScannerClose(
      ObserverContext<RegionCoprocessorEnvironment> context, InternalScanner scanner) {
    openedMs.remove(scanner);
  }

  /** HBase keeps surplus versions for as long as a scanner is open, even one that was abandoned. */
  private void awaitOlderReaders(HRegion region) throws IOException {
    long readPoint = region.getMVCC().getReadPoint();
    while (region.getSmallestReadPoint() < readPoint) {
      for (Map.Entry<InternalScanner, Long> open : openedMs.entrySet()) {
        if (System.currentTimeMillis() - open.getValue() > ABANDONED_MS) {
          openedMs.remove(open.getKey());
          open.getKey().close();
        }
      }
      Threads.sleep(2);
    }
  }
}
