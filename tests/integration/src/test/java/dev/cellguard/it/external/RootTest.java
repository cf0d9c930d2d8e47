package dev.cellguard.it.external;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cellguard.internal.codec.NativeLibrary;
import dev.cellguard.internal.config.Settings;
import dev.cellguard.internal.external.ObjectStore;
import dev.cellguard.internal.external.Upload;
import dev.cellguard.testing.FileStore;
import dev.cellguard.testing.LocalHdfs;
import dev.cellguard.testing.SeaweedFs;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.fs.statistics.IOStatisticsSupport;
import org.apache.hadoop.hbase.security.User;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hdfs.qjournal.MiniQJMHACluster;
import org.apache.hadoop.hdfs.server.namenode.ha.HATestUtil;
import org.apache.hadoop.hdfs.server.namenode.ha.ObserverReadProxyProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Uploads to real stores, without HBase. */
@Timeout(120)
class RootTest {
  private static final byte[] CONTENT = {1, 2, 3};
  private static final int OTHER_GROUP = 4242;

  @TempDir private Path temp;

  @BeforeAll
  static void loadLibrary() throws IOException {
    NativeLibrary.load();
  }

  @ParameterizedTest
  @ValueSource(ints = {0770, 02770})
  void whatIsMadeUnderALocalRootHasTheRootsModeAndGroup(int mode) throws IOException {
    // Only the superuser can hand a directory to a group that it is not in.
    if (Files.getAttribute(temp, "unix:uid").equals(0)) {
      Files.setAttribute(temp, "unix:gid", OTHER_GROUP);
    }
    Files.setAttribute(temp, "unix:mode", mode);

    try (ObjectStore store = open("file:" + temp, Map.of(), User.getCurrent())) {
      upload(store);
    }

    try (Stream<Path> all = Files.walk(temp)) {
      List<Path> made = all.skip(1).toList();
      assertThat(made).hasSize(5);
      for (Path path : made) {
        assertThat((int) Files.getAttribute(path, "unix:mode") & 0777)
            .isEqualTo(Files.isDirectory(path) ? 0770 : 0640);
        assertThat(Files.getAttribute(path, "unix:gid"))
            .isEqualTo(Files.getAttribute(temp, "unix:gid"));
      }
    }
  }

  @Test
  void aLocalObjectAndItsDirectoriesAreSyncedBeforeItIsComplete() throws IOException {
    Path root = temp.resolve("root");
    Path events = temp.resolve("events.jfr");
    Path object;
    try (ObjectStore store = open("file:" + root, Map.of(), User.getCurrent());
        Recording recording = new Recording()) {
      recording.enable("jdk.FileForce").withoutThreshold();
      recording.start();
      object = Path.of(store.root().object(store.owner(), upload(store).id()).toUri());
      recording.dump(events);
    }

    assertThat(RecordingFile.readAllEvents(events))
        .map(event -> Path.of(event.getString("path")))
        .contains(object, object.getParent(), object.getParent().getParent(), root, temp);
    assertThat((int) Files.getAttribute(root, "unix:mode") & 0777).isEqualTo(0755);
  }

  @Test
  void aGroupSharesARootOnHdfsAndOthersCannotCloseIt() throws IOException {
    try (LocalHdfs hdfs = LocalHdfs.start()) {
      org.apache.hadoop.fs.Path root = new org.apache.hadoop.fs.Path("/shared");
      hdfs.files().mkdirs(root);
      hdfs.files().setPermission(root, new FsPermission("770"));
      hdfs.files().setOwner(root, null, "etl");
      User ann = user("ann", "etl");
      try (ObjectStore anns = open(hdfs, "shared", ann, FsPermission.UMASK_LABEL, "077");
          ObjectStore bobs = open(hdfs, "shared", user("bob", "etl"));
          ObjectStore eves = open(hdfs, "shared", user("eve", "guests"))) {
        Upload first = upload(anns);
        assertThat(read(bobs, first)).isEqualTo(CONTENT);
        assertThatThrownBy(() -> read(eves, first)).hasMessageContaining("Permission denied");

        FileSystem.closeAllForUGI(ann.getUGI());

        assertThat(read(anns, upload(bobs))).isEqualTo(CONTENT);
      }
    }
  }

  @Test
  void aFreshObjectIsFoundThoughTheObserverNameNodeLags() throws IOException {
    Configuration conf = new Configuration();
    conf.set(MiniDFSCluster.HDFS_MINIDFS_BASEDIR, temp.toString());
    conf.setBoolean("dfs.namenode.state.context.enabled", true);
    conf.setBoolean("dfs.ha.tail-edits.in-progress", true);
    conf.set("dfs.ha.tail-edits.period", "1s");
    conf.setInt("dfs.replication", 1);
    MiniQJMHACluster.Builder builder = new MiniQJMHACluster.Builder(conf).setNumNameNodes(2);
    builder.getDfsBuilder().numDataNodes(1);
    MiniQJMHACluster cluster = builder.build();
    try {
      cluster.getDfsCluster().transitionToActive(0);
      cluster.getDfsCluster().waitActive(0);
      cluster.getDfsCluster().transitionToObserver(1);
      HATestUtil.setFailoverConfigurations(
          cluster.getDfsCluster(), conf, "observed", 0, ObserverReadProxyProvider.class);
      conf.set("cellguard.external.root", "hdfs://observed/root");
      try (ObjectStore writer = open(conf, User.getCurrent());
          ObjectStore reader = open(conf, User.getCurrent())) {
        for (int round = 0; round < 3; round++) {
          assertThat(read(reader, upload(writer))).isEqualTo(CONTENT);
        }
      }
    } finally {
      cluster.shutdown();
    }
  }

  @Test
  void aDiscardedUploadToS3IsAbortedAlsoAfterAnInterrupt() throws IOException {
    try (SeaweedFs s3 = SeaweedFs.start();
        ObjectStore store = open(s3, "root", User.getCurrent(), "fs.s3a.multipart.size", "5M")) {
      Upload upload = store.create();
      upload.write(ByteBuffer.allocate(6 << 20));

      Thread.currentThread().interrupt();
      upload.discard();

      assertThat(Thread.interrupted()).isTrue();
      Map<String, Long> requests =
          store.root().call(IOStatisticsSupport::retrieveIOStatistics).counters();
      assertThat(requests.get("object_multipart_aborted")).isPositive();
      assertThat(requests.get("multipart_upload_completed")).isZero();
      boolean claimed =
          store.root().call(files -> files.exists(store.root().claim(store.owner(), upload.id())));
      assertThat(claimed).isFalse();
    }
  }

  @Test
  void nothingIsWrittenForAClusterWhoseIdIsUnknown() throws IOException {
    Configuration conf = new Configuration();
    conf.set("cellguard.external.root", "file:" + temp);
    try (ObjectStore store =
        new ObjectStore(new Settings(conf), conf, User.getCurrent(), () -> "default-cluster")) {
      assertThatThrownBy(store::create).hasMessageContaining("cluster's id");
    }
  }

  private static User user(String name, String group) {
    return User.createUserForTesting(new Configuration(), name, new String[] {group});
  }

  private static ObjectStore open(
      FileStore files, String directory, User user, String... keyAndValue) throws IOException {
    Map<String, String> settings = new HashMap<>(files.clientSettings());
    if (keyAndValue.length > 0) {
      settings.put(keyAndValue[0], keyAndValue[1]);
    }
    return open(files.uri(directory), settings, user);
  }

  private static ObjectStore open(String root, Map<String, String> settings, User user)
      throws IOException {
    Configuration conf = new Configuration();
    settings.forEach(conf::set);
    conf.set("cellguard.external.root", root);
    return open(conf, user);
  }

  private static ObjectStore open(Configuration conf, User user) throws IOException {
    return new ObjectStore(new Settings(conf), conf, user, () -> "cluster");
  }

  private static Upload upload(ObjectStore store) throws IOException {
    Upload upload = store.create();
    upload.write(ByteBuffer.wrap(CONTENT));
    upload.complete();
    return upload;
  }

  private static byte[] read(ObjectStore store, Upload upload) throws IOException {
    return store
        .root()
        .call(
            files -> {
              try (InputStream in = files.open(store.root().object(store.owner(), upload.id()))) {
                return in.readAllBytes();
              }
            });
  }
}
