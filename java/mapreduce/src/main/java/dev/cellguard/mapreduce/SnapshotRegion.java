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
import org.apache.hadoop.hbase.client.IsolationLevel;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.metrics.ScanMetrics;
import org.apache.hadoop.hbase.mapreduce.TableMapReduceUtil;
import org.apache.hadoop.hbase.mapreduce.TableSnapshotInputFormatImpl;
import org.apache.hadoop.hbase.regionserver.Region;
import org.apache.hadoop.hbase.regionserver.RegionScanner;
import org.apache.hadoop.hbase.util.CommonFSUtils;
import org.jspecify.annotations.Nullable;

/**
 * Scans one region of a snapshot for true values.
 *
 * <p>The region runs in this JVM, so the job's filter can be shown true values in the region's own
 * scan. That scan passes over chunks. Each envelope's are read by a second scan of its row, so the
 * job may name columns, and a row's dead chunks never take memory.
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
    byte[] row = CellUtil.cloneRow(cell);
    // Raw, since a read of the past can show an envelope whose chunks a later delete masks.
    Scan parts =
        new Scan()
            .withStartRow(row)
            .withStopRow(row, true)
            .addFamily(CellUtil.cloneFamily(cell))
            .setRaw(true)
            .readAllVersions()
            .setCacheBlocks(false)
            .setIsolationLevel(IsolationLevel.READ_UNCOMMITTED)
            .setFilter(ValueCodec.chunksOf(cell));
    List<Cell> cells = new ArrayList<>();
    try (RegionScanner chunks = region().getScanner(parts)) {
      chunks.nextRaw(cells);
      cells.add(0, cell);
      Result decoded = codec.decode(Result.create(cells));
      return decoded.isEmpty() ? null : decoded.rawCells()[0];
    }
  }

  /** HBase keeps the open region private, and to open it again would read every file's index. */
  private Region region() throws IOException {
    try {
      Field field = ClientSideRegionScanner.class.getDeclaredField("region");
      field.setAccessible(true);
      return (Region) field.get(scanner);
    } catch (ReflectiveOperationException e) {
      throw new IOException("cellguard-mapreduce does not support this version of HBase", e);
    }
  }
}
