package dev.cellguard.mapreduce;

import dev.cellguard.ValueCodec;
import java.io.Closeable;
import java.io.IOException;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.client.ClientSideRegionScanner;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.metrics.ScanMetrics;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.mapreduce.TableMapReduceUtil;
import org.apache.hadoop.hbase.mapreduce.TableSnapshotInputFormatImpl;
import org.apache.hadoop.hbase.mob.MobCell;
import org.apache.hadoop.hbase.mob.MobUtils;
import org.apache.hadoop.hbase.regionserver.HMobStore;
import org.apache.hadoop.hbase.regionserver.HRegion;
import org.apache.hadoop.hbase.regionserver.HStore;
import org.apache.hadoop.hbase.regionserver.KeyValueHeap;
import org.apache.hadoop.hbase.regionserver.StoreFileScanner;
import org.apache.hadoop.hbase.util.CommonFSUtils;
import org.jspecify.annotations.Nullable;

/**
 * Scans one region of a snapshot for true values.
 *
 * <p>The region runs in this JVM, so the job's filter can be shown true values in the region's own
 * scan. That scan passes over chunks. Each envelope's are read on their own, so the job may name
 * columns, and a row's dead chunks never take memory.
 */
final class SnapshotRegion implements Closeable {
  private final ValueCodec codec;
  private final ClientSideRegionScanner scanner;

  SnapshotRegion(Configuration conf, TableSnapshotInputFormatImpl.InputSplit split)
      throws IOException {
    Scan scan = TableMapReduceUtil.convertStringToScan(split.getScan()).setCacheBlocks(false);
    // Any filter would make a raw scan count delete markers as versions.
    if (scan.hasFilter() || !scan.isRaw()) {
      scan.setFilter(TrueValueFilter.around(scan.getFilter(), this::decode));
    }
    codec = ValueCodec.create(conf, split.getTableDescriptor().getTableName());
    try {
      scanner =
          new ClientSideRegionScanner(
              conf,
              CommonFSUtils.getCurrentFileSystem(conf),
              new Path(split.getRestoreDir()),
              split.getTableDescriptor(),
              split.getRegionInfo(),
              scan,
              null);
    } catch (IOException | RuntimeException e) {
      codec.close();
      throw e;
    }
  }

  /** The next row, or the next batch of one. Null at the end. */
  @Nullable Result next() throws IOException {
    for (Result stored = scanner.next(); stored != null; stored = scanner.next()) {
      List<Cell> cells = new ArrayList<>(stored.size());
      for (Cell cell : stored.rawCells()) {
        Cell value = ValueCodec.isChunk(cell) ? null : decode(cell);
        if (value != null) {
          cells.add(value);
        }
      }
      if (!cells.isEmpty()) {
        return Result.create(cells);
      }
    }
    return null;
  }

  /** Returns the scan's metrics, and starts them again from zero. */
  Map<String, Long> takeMetrics() {
    ScanMetrics metrics = scanner.getScanMetrics();
    return metrics == null ? Collections.emptyMap() : metrics.getMetricsMap();
  }

  @Override
  public void close() throws IOException {
    scanner.close();
    codec.close();
  }

  private @Nullable Cell decode(Cell cell) throws IOException {
    if (!ValueCodec.isEnvelope(cell)) {
      return cell;
    }
    List<Cell> cells = partsOf(cell);
    cells.add(0, cell);
    Result decoded = codec.decode(Result.create(cells));
    return decoded.isEmpty() ? null : decoded.rawCells()[0];
  }

  /**
   * Reads an envelope's chunks straight from the store's files. Even a raw scan would leave out
   * those whose own TTL has ended since the job's scan began, though that scan still shows their
   * envelope.
   */
  private List<Cell> partsOf(Cell envelope) throws IOException {
    HStore store = region().getStore(CellUtil.cloneFamily(envelope));
    Filter wanted = ValueCodec.chunksOf(envelope);
    List<Cell> parts = new ArrayList<>();
    try (KeyValueHeap files = openAt(store, envelope)) {
      for (Cell cell = files.peek();
          cell != null && CellUtil.matchingRows(cell, envelope);
          cell = files.peek()) {
        Filter.ReturnCode verdict = wanted.filterCell(cell);
        if (verdict == Filter.ReturnCode.NEXT_ROW) {
          break;
        } else if (verdict == Filter.ReturnCode.SEEK_NEXT_USING_HINT) {
          files.reseek(wanted.getNextCellHint(cell));
        } else {
          if (verdict == Filter.ReturnCode.INCLUDE) {
            parts.add(resolve(store, cell));
          }
          files.next();
        }
      }
    }
    return parts;
  }

  private static KeyValueHeap openAt(HStore store, Cell first) throws IOException {
    Scan row = new Scan(new Get(CellUtil.cloneRow(first)));
    List<StoreFileScanner> files =
        StoreFileScanner.getScannersForStoreFiles(
            store.getStorefiles(),
            /* cacheBlocks= */ false,
            /* usePread= */ true,
            /* isCompaction= */ false,
            /* useDropBehind= */ false,
            Long.MAX_VALUE);
    for (StoreFileScanner file : files) {
      // The heap closes a file that has not been positioned.
      if (file.shouldUseScanner(row, store, 0)) {
        file.seek(first);
      }
    }
    return new KeyValueHeap(files, store.getComparator());
  }

  private static Cell resolve(HStore store, Cell cell) throws IOException {
    if (!(store instanceof HMobStore) || !MobUtils.isMobReferenceCell(cell)) {
      return cell;
    }
    try (MobCell value =
        ((HMobStore) store)
            .resolve(cell, /* cacheBlocks= */ false, /* readEmptyValueOnMobCellMiss= */ false)) {
      return value.getCell();
    }
  }

  /** HBase keeps the open region private, and to open it again would read every file's index. */
  private HRegion region() throws IOException {
    try {
      Field field = ClientSideRegionScanner.class.getDeclaredField("region");
      field.setAccessible(true);
      return (HRegion) field.get(scanner);
    } catch (ReflectiveOperationException e) {
      throw new IOException("cellguard-mapreduce does not support this version of HBase", e);
    }
  }
}
