package dev.cellguard.it.differential;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.KeepDeletedCells;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.coprocessor.ObserverContext;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessor;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessorEnvironment;
import org.apache.hadoop.hbase.coprocessor.RegionObserver;
import org.apache.hadoop.hbase.regionserver.FlushLifeCycleTracker;
import org.apache.hadoop.hbase.regionserver.HRegion;
import org.apache.hadoop.hbase.regionserver.InternalScanner;
import org.apache.hadoop.hbase.regionserver.RegionScanner;
import org.apache.hadoop.hbase.regionserver.ScanOptions;
import org.apache.hadoop.hbase.regionserver.ScanType;
import org.apache.hadoop.hbase.regionserver.ScannerContext;
import org.apache.hadoop.hbase.regionserver.Store;
import org.apache.hadoop.hbase.regionserver.compactions.CompactionLifeCycleTracker;
import org.apache.hadoop.hbase.regionserver.compactions.CompactionRequest;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.hbase.util.Threads;
import org.jspecify.annotations.Nullable;

/**
 * Runs in the server, and flushes or compacts a region before it answers a marked Get. {@code
 * Admin} only queues a compaction and cannot tell when it is over, yet what a read shows depends on
 * it.
 */
public final class Housekeeper implements RegionCoprocessor, RegionObserver {
  private static final long ABANDONED_MS = 3000;

  private static final String DROP = "drop";

  /** While it is set, flushes and compactions keep every cell but these. */
  private volatile @Nullable Set<String> doomed;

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

  /** The Get that has these cells dropped from the row's region, and nothing else. */
  static Get droppingOnly(byte[] row, List<Cell> cells) {
    String keys = cells.stream().map(Housekeeper::keyOf).collect(joining("\n"));
    return new Get(row).setAttribute(DROP, Bytes.toBytes(keys));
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
    if (get.getAttribute(DROP) != null) {
      awaitOlderReaders(region);
      doomed = Bytes.toString(get.getAttribute(DROP)).lines().collect(Collectors.toSet());
      try {
        region.flush(true);
        region.compact(true);
      } finally {
        doomed = null;
      }
    }
  }

  @Override
  public void preFlushScannerOpen(
      ObserverContext<RegionCoprocessorEnvironment> context,
      Store store,
      ScanOptions options,
      FlushLifeCycleTracker tracker) {
    keepAllWhileDropping(options);
  }

  @Override
  public void preCompactScannerOpen(
      ObserverContext<RegionCoprocessorEnvironment> context,
      Store store,
      ScanType type,
      ScanOptions options,
      CompactionLifeCycleTracker tracker,
      CompactionRequest request) {
    keepAllWhileDropping(options);
  }

  @Override
  public InternalScanner preCompact(
      ObserverContext<RegionCoprocessorEnvironment> context,
      Store store,
      InternalScanner scanner,
      ScanType type,
      CompactionLifeCycleTracker tracker,
      CompactionRequest request) {
    Set<String> keys = doomed;
    if (keys == null) {
      return scanner;
    }
    return new InternalScanner() {
      @Override
      public boolean next(List<Cell> cells, ScannerContext progress) throws IOException {
        boolean more = scanner.next(cells, progress);
        cells.removeIf(cell -> keys.contains(keyOf(cell)));
        return more;
      }

      @Override
      public void close() throws IOException {
        scanner.close();
      }
    };
  }

  private void keepAllWhileDropping(ScanOptions options) {
    if (doomed != null) {
      options.readAllVersions();
      options.setTTL(Long.MAX_VALUE);
      options.setKeepDeletedCells(KeepDeletedCells.TRUE);
      options.setTimeToPurgeDeletes(Long.MAX_VALUE);
    }
  }

  private static String keyOf(Cell cell) {
    return String.join(
        "/",
        Bytes.toHex(CellUtil.cloneRow(cell)),
        Bytes.toHex(CellUtil.cloneFamily(cell)),
        Bytes.toHex(CellUtil.cloneQualifier(cell)),
        Long.toString(cell.getTimestamp()),
        cell.getType().name());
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
