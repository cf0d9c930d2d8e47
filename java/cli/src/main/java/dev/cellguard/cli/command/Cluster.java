package dev.cellguard.cli.command;

import dev.cellguard.Cellguard;
import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.maintenance.ClientSettings;
import dev.cellguard.jobs.JobContext;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.TableNotFoundException;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.RegionLocator;
import org.apache.hadoop.hbase.util.VersionInfo;
import org.apache.hadoop.hbase.zookeeper.ZKConfig;
import org.apache.hadoop.security.UserGroupInformation;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say which cluster to use, and connections to it. */
public final class Cluster {
  private static final String HBASE_SITE = "hbase-site.xml";
  private static final List<String> SITE_FILES =
      List.of("core-site.xml", "hdfs-site.xml", HBASE_SITE);

  private static final int START_MINUTES = 2;

  private interface Connector {
    Connection connect(Configuration conf) throws IOException;
  }

  @Option(
      names = "--config",
      paramLabel = "DIR",
      description = "The directory of hbase-site.xml (default: $HBASE_CONF_DIR).")
  private @Nullable String directory = System.getenv("HBASE_CONF_DIR");

  @Option(names = "-D", paramLabel = "key=value", description = "Overrides one setting.")
  private Map<String, String> overrides = new LinkedHashMap<>();

  @Option(
      names = "--connect-timeout",
      paramLabel = "SECONDS",
      description = "How long to wait for the cluster's first answer (default: ${DEFAULT-VALUE}).")
  private int connectTimeoutSeconds = 8;

  private @Nullable RemoteRunner remoteRunner;

  /** Has jobs work elsewhere, or with null on this JVM's threads. */
  public void runJobsOn(@Nullable RemoteRunner remote) {
    remoteRunner = remote;
  }

  /** Returns where jobs do their work, unless that is this JVM. */
  @Nullable RemoteRunner remoteRunner() {
    return remoteRunner;
  }

  /** Opens a connection that sees values as applications with Cellguard do. */
  public Connection connect() throws IOException {
    return reach(configuration(), Cellguard::connect);
  }

  /** Opens a connection that sees envelopes and chunks, even if the settings name the hook. */
  public Connection connectStock() throws IOException {
    return connectStock(configuration());
  }

  /** The same with other settings. */
  public Connection connectStock(Configuration settings) throws IOException {
    return reach(ClientSettings.withoutHooks(settings), ConnectionFactory::createConnection);
  }

  /** Opens the connections that a job needs. */
  public JobContext openJobContext() throws IOException {
    Connection stock = connectStock();
    try {
      return new JobContext(stock);
    } catch (RefusedException e) {
      throw badSetting(e);
    }
  }

  /** Reads the site files, and then the overrides. */
  public Configuration configuration() throws Failure {
    Configuration conf = HBaseConfiguration.create();
    if (directory != null && !directory.isEmpty()) {
      addSiteFiles(conf, ShellText.path(directory));
    }
    overrides.forEach(conf::set);
    if (conf.get("hbase.client.bootstrap.servers") == null && conf.get("hbase.masters") == null) {
      // The client of HBase 3 would ignore the quorum, and look for a master on this machine.
      conf.setIfUnset(
          "hbase.client.registry.impl", "org.apache.hadoop.hbase.client.ZKConnectionRegistry");
    }
    // Hadoop would otherwise look for its security settings on the class path alone.
    UserGroupInformation.setConfiguration(conf);
    return conf;
  }

  private static void addSiteFiles(Configuration conf, Path directory) throws Failure {
    if (!Files.exists(directory.resolve(HBASE_SITE))) {
      throw new Failure(ExitCode.USAGE, "there is no " + HBASE_SITE + " in " + directory);
    }
    for (String name : SITE_FILES) {
      Path file = directory.resolve(name);
      if (!Files.exists(file)) {
        continue;
      }
      try {
        conf.addResource(file.toUri().toURL());
        // Parsing is lazy, and this forces it while we still know which file is at fault.
        conf.size();
      } catch (IOException | RuntimeException e) {
        throw new Failure(ExitCode.USAGE, "cannot read " + file + ": " + Failure.firstLine(e), e);
      }
    }
  }

  /**
   * HBase's own retries would hide a wrong address for minutes. Only first contact gets a deadline,
   * so the command itself still waits out a region's absence as the user's settings say.
   */
  private Connection reach(Configuration conf, Connector connector) throws IOException {
    if (connectTimeoutSeconds < 1) {
      throw new Failure(ExitCode.USAGE, "--connect-timeout must be at least 1");
    }
    AtomicBoolean masterIsStarting = new AtomicBoolean();
    FutureTask<Connection> attempt =
        new FutureTask<>(() -> probed(connector.connect(conf), masterIsStarting));
    Thread thread = new Thread(attempt, "connect");
    thread.setDaemon(true);
    thread.start();
    try {
      try {
        return attempt.get(connectTimeoutSeconds, TimeUnit.SECONDS);
      } catch (TimeoutException e) {
        if (!masterIsStarting.get()) {
          throw unreachable(conf, "no answer in " + connectTimeoutSeconds + " s", e);
        }
        System.err.println("cellguard: waiting for the master, which is still starting");
        return attempt.get(START_MINUTES, TimeUnit.MINUTES);
      }
    } catch (TimeoutException e) {
      throw stillStarting(e);
    } catch (ExecutionException e) {
      Throwable cause = e.getCause() == null ? e : e.getCause();
      if (!(cause instanceof RefusedException)
          && Failure.stemsFrom(cause, NumberFormatException.class)) {
        throw Failure.of(cause);
      } else if (cause instanceof RefusedException || cause instanceof IllegalArgumentException) {
        throw badSetting(cause);
      }
      throw masterIsStarting.get()
          ? stillStarting(cause)
          : unreachable(conf, Failure.firstLine(cause), cause);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted while connecting");
    }
  }

  /** Any user may look a region up, and only a running region server can answer. */
  private static Connection probed(Connection connection, AtomicBoolean masterIsStarting)
      throws IOException {
    try (RegionLocator locator = connection.getRegionLocator(TableName.NAMESPACE_TABLE_NAME)) {
      locator.getRegionLocation(HConstants.EMPTY_START_ROW);
    } catch (TableNotFoundException e) {
      if (VersionInfo.getMajorVersion(VersionInfo.getVersion()) > 2) {
        // HBase 3 has no such table, and a region server has just said so.
        return connection;
      }
      // A new master makes that table last. It holds this call off until it is ready.
      masterIsStarting.set(true);
      try (Admin admin = connection.getAdmin()) {
        admin.listNamespaces();
      }
    }
    return connection;
  }

  private static Failure stillStarting(Throwable cause) {
    return new Failure(
        ExitCode.UNREACHABLE,
        "the master has not finished starting; look at its log, and try again",
        cause);
  }

  /** Blames the settings for a failure. */
  public static Failure badSetting(Throwable cause) {
    return new Failure(ExitCode.USAGE, "bad setting: " + Failure.firstLine(cause), cause);
  }

  private static Failure unreachable(Configuration conf, String why, Throwable cause) {
    String address =
        conf.get("hbase.client.bootstrap.servers", ZKConfig.getZKQuorumServersString(conf));
    return new Failure(
        ExitCode.UNREACHABLE,
        "cannot reach HBase at " + address + ": " + why + "; check --config and -D",
        cause);
  }
}
