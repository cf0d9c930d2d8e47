package dev.cellguard.jobs.gc;

import dev.cellguard.errors.RefusedException;
import dev.cellguard.jobs.JobContext;
import dev.cellguard.jobs.RegionStores;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.ClusterId;
import org.apache.hadoop.hbase.ClusterMetrics;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.exceptions.DeserializationException;
import org.apache.hadoop.hbase.io.HFileLink;
import org.apache.hadoop.hbase.mob.MobUtils;
import org.apache.hadoop.hbase.regionserver.StoreFileInfo;
import org.apache.hadoop.hbase.shaded.protobuf.ProtobufUtil;
import org.apache.hadoop.hbase.shaded.protobuf.generated.SnapshotProtos.SnapshotDescription;
import org.apache.hadoop.hbase.shaded.protobuf.generated.SnapshotProtos.SnapshotRegionManifest;
import org.apache.hadoop.hbase.snapshot.SnapshotDescriptionUtils;
import org.apache.hadoop.hbase.snapshot.SnapshotManifest;
import org.apache.hadoop.hbase.snapshot.SnapshotReferenceUtil;
import org.apache.hadoop.hbase.util.CommonFSUtils;
import org.apache.hadoop.hbase.util.Pair;
import org.jspecify.annotations.Nullable;

/**
 * The snapshots under a cluster's {@code hbase.rootdir}, which is only ever read.
 *
 * <p>The servers cannot show a snapshot as it was taken: a clone compacts as it opens, which drops
 * expired cells, and the master leaves out of its list any snapshot that it fails to read, or that
 * an authorizer keeps from the user. So not even an empty list proves anything.
 */
final class HBaseFiles {
  private final Configuration conf;
  private final Path root;
  private final FileSystem files;

  private HBaseFiles(Configuration settings, Path root) throws IOException {
    this.conf = new Configuration(settings);
    this.files = root.getFileSystem(conf);
    this.root = files.makeQualified(root);
    CommonFSUtils.setRootDir(conf, this.root);
  }

  /**
   * Finds the cluster's directory by the id in it: among some candidates, its setting, and where
   * its servers say that their files are. Refuses if none can be read.
   */
  static HBaseFiles find(JobContext cluster, List<String> others) throws IOException {
    Configuration conf = cluster.stock().getConfiguration();
    String id =
        cluster
            .admin()
            .getClusterMetrics(EnumSet.of(ClusterMetrics.Option.CLUSTER_ID))
            .getClusterId();
    List<String> named = new ArrayList<>(others);
    named.add(conf.getTrimmed(HConstants.HBASE_DIR, ""));
    Set<String> misses = new LinkedHashSet<>();
    HBaseFiles found = firstOf(named, conf, id, misses);
    if (found == null) {
      found = firstOf(aboveMeta(cluster), conf, id, misses);
    }
    if (found == null) {
      throw new RefusedException(
          ("a snapshot may name any object, and only the hbase.rootdir of cluster " + id)
              + (" shows all its snapshots, but " + String.join(", and ", misses))
              + "; run as a user who may read that directory, name it with --hbase-root, or use"
              + " --chunks-only");
    }
    return found;
  }

  private static @Nullable HBaseFiles firstOf(
      List<String> candidates, Configuration conf, String id, Set<String> misses) {
    for (String candidate : candidates) {
      try {
        HBaseFiles found = new HBaseFiles(conf, new Path(candidate));
        if (found.clusterId().equals(id)) {
          found.snapshotDirectories();
          return found;
        }
        misses.add(candidate + " is another cluster's");
      } catch (FileNotFoundException e) {
        misses.add(candidate + " has no readable " + HConstants.CLUSTER_ID_FILE_NAME);
      } catch (IOException | DeserializationException | IllegalArgumentException e) {
        misses.add(candidate + " cannot be read: " + firstLine(e));
      }
    }
    return null;
  }

  /** No call returns the root, but a server names store files by their whole paths. */
  private static List<String> aboveMeta(JobContext cluster) throws IOException {
    return new RegionStores(cluster, cluster.admin().getDescriptor(TableName.META_TABLE_NAME))
        .firstFiles(HConstants.CATALOG_FAMILY).stream()
            .map(file -> file.replaceFirst("/data/hbase/meta/[^/]+/[^/]+/[^/]+$", ""))
            .distinct()
            .toList();
  }

  /** Lists the complete snapshots of users' tables, and refuses if one cannot be read. */
  Set<Catalog.Snapshot> snapshots() throws IOException {
    Set<Catalog.Snapshot> snapshots = new HashSet<>();
    for (Path directory : snapshotDirectories()) {
      try {
        SnapshotDescription found = SnapshotDescriptionUtils.readSnapshotInfo(files, directory);
        if (!TableName.valueOf(found.getTable()).isSystemTable()) {
          snapshots.add(new Catalog.Snapshot(directory.getName(), found.getCreationTime()));
        }
      } catch (IOException | IllegalArgumentException e) {
        if (files.exists(directory)) {
          throw unreadable(directory.getName(), e);
        }
      }
    }
    return snapshots;
  }

  /** A snapshot's store files, region by region, but for those that have been read already. */
  List<StoreFileTask.Part> storeFiles(String snapshot, Set<String> alreadyRead) throws IOException {
    Path directory = SnapshotDescriptionUtils.getCompletedSnapshotDir(snapshot, root);
    SnapshotDescription description = SnapshotDescriptionUtils.readSnapshotInfo(files, directory);
    TableName table = TableName.valueOf(description.getTable());
    SnapshotManifest manifest = SnapshotManifest.open(conf, files, directory, description);
    List<SnapshotRegionManifest> regions = manifest.getRegionManifests();
    // That is how HBase reports a manifest that is missing.
    if (regions == null || regions.isEmpty()) {
      throw new FileNotFoundException(directory + " has no manifest");
    }
    Map<String, Integer> ttlSeconds = new HashMap<>();
    for (ColumnFamilyDescriptor family : manifest.getTableDescriptor().getColumnFamilies()) {
      ttlSeconds.put(family.getNameAsString(), family.getTimeToLive());
    }
    List<StoreFileTask.Part> parts = new ArrayList<>();
    Set<String> listed = new HashSet<>();
    for (SnapshotRegionManifest region : regions) {
      if (MobUtils.isMobRegionInfo(ProtobufUtil.toRegionInfo(region.getRegionInfo()))) {
        // Its files are read by way of the cells that refer to them.
        continue;
      }
      Set<String> links = new LinkedHashSet<>();
      SnapshotReferenceUtil.visitRegionStoreFiles(
          region,
          (info, family, file) ->
              links.add(family + "/" + link(table, info.getEncodedName(), file.getName())));
      links.removeIf(link -> alreadyRead.contains(link) || !listed.add(link));
      if (!links.isEmpty()) {
        parts.add(
            new StoreFileTask.Part(
                root.toString(), table.getNameAsString(), List.copyOf(links), ttlSeconds));
      }
    }
    return parts;
  }

  static RefusedException unreadable(String snapshot, Exception cause) {
    Throwable origin = cause;
    while (origin.getCause() != null) {
      origin = origin.getCause();
    }
    return new RefusedException(
        ("snapshot " + snapshot + " may name any object, and cannot be read: ")
            + firstLine(cause)
            + (firstLine(cause).contains(firstLine(origin)) ? "" : ": " + firstLine(origin))
            + "; make it readable or delete it, or use --chunks-only",
        cause);
  }

  private static String firstLine(Throwable failure) {
    return String.valueOf(failure.getMessage()).lines().findFirst().orElse("");
  }

  /** Names a whole file wherever it has moved. A split region refers to half of its parent's. */
  private static String link(TableName table, String region, String file) {
    if (StoreFileInfo.isReference(file)) {
      Pair<String, String> parent = StoreFileInfo.getReferredToRegionAndFile(file);
      return link(table, parent.getFirst(), parent.getSecond());
    }
    return HFileLink.isHFileLink(file) ? file : HFileLink.createHFileLinkName(table, region, file);
  }

  private String clusterId() throws IOException, DeserializationException {
    try (InputStream in = files.open(new Path(root, HConstants.CLUSTER_ID_FILE_NAME))) {
      return ClusterId.parseFrom(in.readAllBytes()).toString();
    }
  }

  private List<Path> snapshotDirectories() throws IOException {
    try {
      return Stream.of(files.listStatus(SnapshotDescriptionUtils.getSnapshotsDir(root)))
          .filter(FileStatus::isDirectory)
          .map(FileStatus::getPath)
          .filter(path -> !path.getName().equals(SnapshotDescriptionUtils.SNAPSHOT_TMP_DIR_NAME))
          .toList();
    } catch (FileNotFoundException neverHadOne) {
      return List.of();
    }
  }
}
