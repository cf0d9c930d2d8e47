package dev.cellguard.kerberos;

import dev.cellguard.testing.EmbeddedHBase;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.hbase.security.User;
import org.apache.hadoop.hbase.security.access.AccessController;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.minikdc.MiniKdc;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * A KDC, and an HBase and an HDFS that trust only it.
 *
 * <p>This JVM is logged in as HDFS's superuser, who has no grant in HBase. Work that forgot its
 * caller would therefore fail in HBase, and in HDFS leave the wrong owner or pass a closed door.
 */
final class SecureCluster implements AutoCloseable {
  static final String HBASE = "hbase/localhost";

  private static final String HDFS = "hdfs/localhost";
  private static final String WEB = "HTTP/localhost";
  private static final List<String> PRINCIPALS =
      List.of(HBASE, HDFS, WEB, "owner", "writer", "outsider", "stranger");

  private final MiniKdc kdc;
  private final File keytab;
  private final Map<String, String> settings = new HashMap<>();
  private final MiniDFSCluster hdfs;
  private final EmbeddedHBase hbase;

  SecureCluster(Path directory) throws Exception {
    kdc = new MiniKdc(MiniKdc.createConf(), directory.toFile());
    kdc.start();
    keytab = directory.resolve("keytab").toFile();
    kdc.createPrincipal(keytab, PRINCIPALS.toArray(String[]::new));

    settings.put("hadoop.security.authentication", "kerberos");
    settings.put("hbase.security.authentication", "kerberos");
    settings.put(
        "hadoop.user.group.static.mapping.overrides",
        PRINCIPALS.stream().map(name -> name.split("/")[0] + "=").collect(Collectors.joining(";")));
    for (String server : List.of("hbase.master", "hbase.regionserver")) {
      settings.put(server + ".kerberos.principal", inRealm(HBASE));
      settings.put(server + ".keytab.file", keytab.getPath());
    }
    for (String server : List.of("dfs.namenode", "dfs.datanode")) {
      settings.put(server + ".kerberos.principal", inRealm(HDFS));
      settings.put(server + ".keytab.file", keytab.getPath());
    }
    settings.put("dfs.web.authentication.kerberos.principal", inRealm(WEB));
    settings.put("dfs.block.access.token.enable", "true");
    settings.put("dfs.replication", "1");
    settings.put("ignore.secure.ports.for.testing", "true");

    Configuration conf = new Configuration();
    settings.forEach(conf::set);
    UserGroupInformation.setConfiguration(conf);
    UserGroupInformation.loginUserFromKeytab(inRealm(HDFS), keytab.getPath());
    hdfs = new MiniDFSCluster.Builder(conf, directory.resolve("hdfs").toFile()).build();

    Map<String, String> server = new HashMap<>(settings);
    server.put("hbase.security.authorization", "true");
    server.put("hbase.coprocessor.master.classes", AccessController.class.getName());
    server.put("hbase.coprocessor.region.classes", AccessController.class.getName());
    hbase = EmbeddedHBase.start(server);
  }

  Configuration configuration() {
    Configuration conf = hbase.configuration();
    settings.forEach(conf::set);
    return conf;
  }

  /** Logs a user in, without making it the user of this thread or JVM. */
  User user(String principal) throws IOException {
    return User.create(
        UserGroupInformation.loginUserFromKeytabAndReturnUGI(inRealm(principal), keytab.getPath()));
  }

  /** HDFS as its superuser sees it. */
  FileSystem files() throws IOException {
    return hdfs.getFileSystem();
  }

  @Override
  public void close() {
    hbase.close();
    hdfs.shutdown();
    kdc.stop();
  }

  private String inRealm(String principal) {
    return principal + "@" + kdc.getRealm();
  }
}
