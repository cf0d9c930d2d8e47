package dev.cellguard.jobs;

import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.maintenance.ServerChannels;
import dev.cellguard.internal.maintenance.Threads;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.HRegionLocation;
import org.apache.hadoop.hbase.NotServingRegionException;
import org.apache.hadoop.hbase.UnknownRegionException;
import org.apache.hadoop.hbase.client.CompactionState;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.RegionLocator;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.shaded.protobuf.ProtobufUtil;
import org.apache.hadoop.hbase.shaded.protobuf.RequestConverter;
import org.apache.hadoop.hbase.shaded.protobuf.generated.AdminProtos.AdminService;
import org.apache.hadoop.hbase.shaded.protobuf.generated.AdminProtos.FlushRegionRequest;
import org.apache.hadoop.hbase.shaded.protobuf.generated.AdminProtos.FlushRegionResponse;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hbase.thirdparty.com.google.protobuf.ServiceException;

/**
 * Flushes or major-compacts the regions of a range, through any splits and moves, and waits for
 * proof that it is done.
 *
 * <p>HBase only queues a compaction, and does not say when it has ended or whether it took every
 * file. The proof is in a store's list of files: all that it had go at once.
 */
public final class RegionStores {
  /** How long an administrator's call may wait, and here how long a region may do nothing. */
  private static final String PATIENCE_KEY = "hbase.client.sync.wait.timeout.msec";

  private static final Duration DEFAULT_PATIENCE = Duration.ofMinutes(10);
  private static final Duration POLL = Duration.ofMillis(100);
  private static final Duration ASK_AGAIN = Duration.ofSeconds(5);

  private interface RegionWork {
    void run(HRegionLocation region) throws IOException;
  }

  private final JobContext context;
  private final TableDescriptor schema;
  private final long patienceNanos;
  private long deadlineNanos;

  /** Prepares to work on one table, from one thread. */
  public RegionStores(JobContext context, TableDescriptor schema) {
    this.context = context;
    this.schema = schema;
    this.patienceNanos =
        TimeUnit.MILLISECONDS.toNanos(
            context.stock().getConfiguration().getLong(PATIENCE_KEY, DEFAULT_PATIENCE.toMillis()));
  }

  /** Returns once no crash can undo a write that the rows have had. */
  public void flush(RowRange rows) throws IOException {
    forEachRegion(rows, this::flushRegion);
  }

  /**
   * Returns once all that each store has had is in one compaction's output.
   *
   * @param evenOneFile whether a store's only file may hold cells that a compaction has to drop
   */
  public void merge(RowRange rows, boolean evenOneFile) throws IOException {
    forEachRegion(rows, region -> mergeRegion(region, evenOneFile));
  }

  /** The paths of a family's files in the table's first region, which is flushed if it has none. */
  public Set<String> firstFiles(byte[] family) throws IOException {
    Set<String> found = new HashSet<>();
    forEachRegion(
        RowRange.ofRow(schema.getTableName(), HConstants.EMPTY_START_ROW),
        region -> {
          if (files(region, family).isEmpty()) {
            flushRegion(region);
          }
          found.addAll(files(region, family));
        });
    return found;
  }

  private void forEachRegion(RowRange rows, RegionWork work) throws IOException {
    byte[] row = Bytes.toBytesBinary(rows.start());
    byte[] end = Bytes.toBytesBinary(rows.end());
    noteProgress();
    try (RegionLocator locator = context.stock().getRegionLocator(rows.tableName())) {
      while (true) {
        HRegionLocation region = locator.getRegionLocation(row, true);
        try {
          work.run(region);
        } catch (NotServingRegionException | UnknownRegionException moved) {
          pause(region);
          continue;
        }
        row = region.getRegion().getEndKey();
        if (row.length == 0 || (end.length > 0 && Bytes.compareTo(row, end) >= 0)) {
          return;
        }
      }
    }
  }

  private void mergeRegion(HRegionLocation region, boolean evenOneFile) throws IOException {
    flushRegion(region);
    for (byte[] family : schema.getColumnFamilyNames()) {
      if (files(region, family).size() > (evenOneFile ? 0 : 1)) {
        mergeStore(region, family);
      }
    }
  }

  /** The admin's own call does not say if the region was busy flushing, and so did nothing. */
  private void flushRegion(HRegionLocation region) throws IOException {
    // Only a region that has nothing to flush writes the marker.
    FlushRegionRequest request =
        RequestConverter.buildFlushRegionRequest(region.getRegion().getRegionName(), null, true);
    while (!schema.isReadOnly()) {
      try {
        FlushRegionResponse reply = server(region).flushRegion(null, request);
        if (reply.getFlushed() || reply.getWroteFlushWalMarker()) {
          return;
        }
      } catch (ServiceException e) {
        throw ProtobufUtil.getRemoteException(e);
      }
      pause(region);
    }
  }

  private void mergeStore(HRegionLocation region, byte[] family) throws IOException {
    if (!schema.isCompactionEnabled()) {
      throw doesNothing(region);
    }
    byte[] name = region.getRegion().getRegionName();
    Set<String> toMerge = Set.of();
    long askedNanos = 0;
    while (true) {
      boolean idle = context.admin().getCompactionStateForRegion(name) == CompactionState.NONE;
      Set<String> now = files(region, family);
      if (now.isEmpty() || (!toMerge.isEmpty() && Collections.disjoint(now, toMerge))) {
        noteProgress();
        return;
      }
      if (!now.containsAll(toMerge)) {
        // A minor compaction took some, and may have carried an envelope into a new file.
        toMerge = Set.of();
      }
      if (!idle) {
        noteProgress();
      } else if (toMerge.isEmpty() || System.nanoTime() - askedNanos > ASK_AGAIN.toNanos()) {
        toMerge = toMerge.isEmpty() ? now : toMerge;
        askedNanos = System.nanoTime();
        context.admin().majorCompactRegion(name, family);
      }
      pause(region);
    }
  }

  private Set<String> files(HRegionLocation region, byte[] family) throws IOException {
    return Set.copyOf(
        ProtobufUtil.getStoreFiles(server(region), region.getRegion().getRegionName(), family));
  }

  private AdminService.BlockingInterface server(HRegionLocation region) throws IOException {
    Connection stock = context.admin().getConnection();
    int timeoutMs =
        stock
            .getConfiguration()
            .getInt(HConstants.HBASE_RPC_TIMEOUT_KEY, HConstants.DEFAULT_HBASE_RPC_TIMEOUT);
    return AdminService.newBlockingStub(
        ServerChannels.to(stock, region.getServerName(), timeoutMs));
  }

  private void noteProgress() {
    deadlineNanos = System.nanoTime() + patienceNanos;
  }

  private void pause(HRegionLocation region) throws IOException {
    if (System.nanoTime() - deadlineNanos > 0) {
      throw doesNothing(region);
    }
    Threads.sleep(POLL);
  }

  private RefusedException doesNothing(HRegionLocation region) {
    return new RefusedException(
        ("region " + region.getRegion().getEncodedName() + " of " + schema.getTableName())
            + " does not flush or compact; see that it is online and that COMPACTION_ENABLED and"
            + " compaction_switch are on, and run this again");
  }
}
