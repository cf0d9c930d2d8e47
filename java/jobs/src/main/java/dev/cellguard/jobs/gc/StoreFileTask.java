package dev.cellguard.jobs.gc;

import dev.cellguard.internal.maintenance.ObjectId;
import dev.cellguard.jobs.JobContext;
import dev.cellguard.jobs.PartTask;
import dev.cellguard.jobs.Sink;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.io.FSDataInputStreamWrapper;
import org.apache.hadoop.hbase.io.HFileLink;
import org.apache.hadoop.hbase.io.compress.Compression;
import org.apache.hadoop.hbase.io.hfile.CacheConfig;
import org.apache.hadoop.hbase.io.hfile.HFile;
import org.apache.hadoop.hbase.io.hfile.HFileInfo;
import org.apache.hadoop.hbase.io.hfile.HFileScanner;
import org.apache.hadoop.hbase.io.hfile.ReaderContext;
import org.apache.hadoop.hbase.io.hfile.ReaderContextBuilder;
import org.apache.hadoop.hbase.mob.MobUtils;
import org.apache.hadoop.hbase.util.Bytes;

/** Finds the objects that store files name, in every cell, whether deleted, expired or hidden. */
record StoreFileTask(UUID owner) implements PartTask<StoreFileTask.Part, ObjectId> {
  /**
   * Some files of one region.
   *
   * @param root the cluster's {@code hbase.rootdir}
   * @param links each a family, a slash and the name of an {@link HFileLink}
   * @param ttlSeconds each family's TTL
   */
  record Part(String root, String table, List<String> links, Map<String, Integer> ttlSeconds)
      implements Serializable {
    boolean hasExpired(Cell cell) {
      int ttl =
          ttlSeconds.getOrDefault(Bytes.toString(CellUtil.cloneFamily(cell)), HConstants.FOREVER);
      return ttl != HConstants.FOREVER
          && cell.getTimestamp() < System.currentTimeMillis() - 1000L * ttl;
    }
  }

  @Override
  public void run(JobContext context, Part part, Sink<ObjectId> findings) throws IOException {
    Configuration conf = context.stock().getConfiguration();
    Path root = new Path(part.root());
    TableName table = TableName.valueOf(part.table());
    Map<String, Boolean> expiredByMobLink = new LinkedHashMap<>();
    Sink<Cell> cells =
        cell -> {
          if (MobUtils.isMobReferenceCell(cell)) {
            expiredByMobLink.merge(
                mobLink(table, cell), part.hasExpired(cell), Boolean::logicalAnd);
          } else {
            ReferenceScan.report(table, cell, owner, findings);
          }
        };
    for (String link : part.links()) {
      read(conf, root, link, cells);
    }
    for (Map.Entry<String, Boolean> mob : expiredByMobLink.entrySet()) {
      try {
        read(conf, root, mob.getKey(), cell -> ReferenceScan.report(table, cell, owner, findings));
      } catch (FileNotFoundException e) {
        // The master removes an expired MOB file, and leaves its references to the next compaction.
        if (!mob.getValue()) {
          throw e;
        }
      }
    }
  }

  /** Goes by the cell as a server does. The manifest of a clone's snapshot can lack the file. */
  private static String mobLink(TableName table, Cell reference) {
    TableName writer = MobUtils.getTableName(reference).orElse(table);
    String region = MobUtils.getMobRegionInfo(writer).getEncodedName();
    return (Bytes.toString(CellUtil.cloneFamily(reference)) + "/")
        + HFileLink.createHFileLinkName(writer, region, MobUtils.getMobFileName(reference));
  }

  private static void read(Configuration conf, Path root, String link, Sink<Cell> cells)
      throws IOException {
    Path archive = new Path(root, HConstants.HFILE_ARCHIVE_DIRECTORY);
    try {
      read(
          conf,
          root.getFileSystem(conf),
          HFileLink.buildFromHFileLinkPattern(root, archive, new Path(root, link)),
          cells);
    } catch (RuntimeException | LinkageError e) {
      // That is how a missing compression codec shows.
      throw new IOException("store file " + link + " cannot be decoded here: " + e, e);
    }
  }

  private static void read(Configuration conf, FileSystem files, HFileLink link, Sink<Cell> cells)
      throws IOException {
    FileStatus file = link.getFileStatus(files);
    // Through the link, a read follows a file that is archived meanwhile.
    try (FSDataInputStreamWrapper stream = new FSDataInputStreamWrapper(files, link, false, -1)) {
      ReaderContext where =
          new ReaderContextBuilder()
              .withFilePath(file.getPath())
              .withFileSize(file.getLen())
              .withFileSystem(files)
              .withInputStreamWrapper(stream)
              .build();
      HFileInfo info = new HFileInfo(where, conf);
      useConfiguredCodec(info.getTrailer().getCompressionCodec(), conf);
      try (HFile.Reader reader = HFile.createReader(where, info, CacheConfig.DISABLED, conf)) {
        info.initMetaAndIndex(reader);
        try (HFileScanner scanner = reader.getScanner(conf, false, true)) {
          for (boolean more = scanner.seekTo(); more; more = scanner.next()) {
            cells.accept(scanner.getCell());
          }
        }
      }
    }
  }

  /** Left alone, HBase looks for the codec's name only in the site files on the class path. */
  private static void useConfiguredCodec(Compression.Algorithm algorithm, Configuration conf) {
    if (conf.get("hbase.io.compress." + algorithm.getName() + ".codec") != null) {
      algorithm.reload(conf);
    }
  }
}
