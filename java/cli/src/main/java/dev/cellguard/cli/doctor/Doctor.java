package dev.cellguard.cli.doctor;

import dev.cellguard.cli.command.Failure;
import dev.cellguard.internal.maintenance.ClientSettings;
import dev.cellguard.internal.maintenance.Threads;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ExecutorService;
import java.util.function.Predicate;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.ClusterMetrics;
import org.apache.hadoop.hbase.ClusterMetrics.Option;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.MasterNotRunningException;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.TableNotFoundException;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.TableDescriptor;

/** Gathers the facts about a cluster, and has every check judge them. */
public final class Doctor {
  static final String CLUSTER = "the cluster";

  private static final int WEB_THREADS = 64;
  private static final int CALL_TIMEOUT_MS = 20_000;

  private final Configuration conf;
  private final ClientSettings settings;
  private final Connector connector;

  /** Opens a connection that is not guarded, or fails within seconds. */
  public interface Connector {
    /** Connects to the cluster that the settings name. */
    Connection connect(Configuration conf) throws IOException;
  }

  /** Creates a doctor that takes {@code conf} for the applications' settings. */
  public Doctor(Configuration conf, Connector connector) throws IOException {
    this.conf = conf;
    this.settings = ClientSettings.of(conf);
    this.connector = connector;
  }

  /**
   * Runs every check.
   *
   * @param tables the tables to check, or none for all
   * @param watch how long to count events for, or zero for all since each server started
   */
  public Diagnosis examine(Set<TableName> tables, Duration watch) throws IOException {
    ExecutorService pool = Threads.pool("cellguard-doctor", WEB_THREADS);
    try (Connection connection = connector.connect(impatient());
        Admin admin = connection.getAdmin()) {
      for (TableName table : tables) {
        if (!admin.tableExists(table)) {
          throw new TableNotFoundException(table);
        }
      }
      Map<ServerName, Server> earlier = Map.of();
      if (!watch.isZero()) {
        earlier = read(status(admin), pool, earlier);
        Threads.sleep(watch);
      }
      ClusterMetrics cluster = status(admin);
      List<Server> servers = List.copyOf(read(cluster, pool, earlier).values());
      return judge(admin, cluster, servers, tables);
    } finally {
      pool.shutdownNow();
    }
  }

  /** The settings under examination may give up at once, or keep the operator waiting for ages. */
  private Configuration impatient() {
    Configuration own = new Configuration(conf);
    own.setInt(HConstants.HBASE_CLIENT_RETRIES_NUMBER, 3);
    own.setLong(HConstants.HBASE_CLIENT_PAUSE, HConstants.DEFAULT_HBASE_CLIENT_PAUSE);
    own.setInt(HConstants.HBASE_CLIENT_OPERATION_TIMEOUT, CALL_TIMEOUT_MS);
    own.setInt(HConstants.HBASE_CLIENT_META_OPERATION_TIMEOUT, CALL_TIMEOUT_MS);
    own.setInt(HConstants.HBASE_RPC_TIMEOUT_KEY, CALL_TIMEOUT_MS);
    return own;
  }

  private static ClusterMetrics status(Admin admin) throws MasterNotRunningException {
    try {
      return admin.getClusterMetrics(
          EnumSet.of(
              Option.LIVE_SERVERS,
              Option.TASKS,
              Option.MASTER,
              Option.MASTER_INFO_PORT,
              Option.MASTER_COPROCESSORS,
              Option.BALANCER_ON,
              Option.REGIONS_IN_TRANSITION));
    } catch (IOException e) {
      Throwable cause = e.getCause() == null ? e : e.getCause();
      throw new MasterNotRunningException(
          "region servers answer, but the master does not: " + Failure.firstLine(cause), e);
    }
  }

  private Map<ServerName, Server> read(
      ClusterMetrics cluster, ExecutorService pool, Map<ServerName, Server> earlier) {
    Map<ServerName, Server> servers = new TreeMap<>();
    cluster
        .getLiveServerMetrics()
        .forEach(
            (name, load) -> servers.put(name, new Server(load, conf, pool, earlier.get(name))));
    return servers;
  }

  private Diagnosis judge(
      Admin admin, ClusterMetrics cluster, List<Server> servers, Set<TableName> named)
      throws IOException {
    Predicate<TableName> wanted =
        named.isEmpty() ? table -> !table.isSystemTable() : named::contains;
    Diagnosis diagnosis = new Diagnosis();
    List<TableDescriptor> tables = descriptors(admin, servers, wanted, diagnosis);
    boolean allHaveOwnLimit =
        !named.isEmpty()
            && tables.stream().filter(SettingChecks::hasOwnLimit).count() == named.size();
    SettingChecks settingChecks = new SettingChecks(conf, settings, diagnosis);
    settingChecks.client();
    for (Server server : servers) {
      settingChecks.server(server);
      if (!allHaveOwnLimit) {
        settingChecks.cellLimit(server);
      }
      LoadChecks.run(server, diagnosis);
    }
    ServerName master = cluster.getMasterName();
    if (master != null) {
      WebUi web = new WebUi(conf, master, cluster.getMasterInfoPort());
      diagnosis.check(
          Check.HOOK_ON_SERVER,
          "master " + master.getAddress(),
          problems -> SettingChecks.hooks(web.settings(), problems));
    }
    RegionChecks regionChecks = new RegionChecks(cluster, servers, wanted, diagnosis);
    regionChecks.placementAndWrites();
    diagnosis.check(
        Check.REGIONS_IN_TRANSITION, CLUSTER, unused -> regionChecks.transitions(admin));
    tables.forEach(settingChecks::table);
    PhoenixCheck.run(admin.getConnection(), tables, diagnosis);
    return diagnosis;
  }

  /**
   * HBase silently leaves out the tables that a user may not see. The servers' regions name them.
   */
  private static List<TableDescriptor> descriptors(
      Admin admin, List<Server> servers, Predicate<TableName> wanted, Diagnosis diagnosis) {
    Check[] needing = {Check.CELL_LIMITS, Check.LIMIT_RAISED, Check.PHOENIX_ENVELOPES};
    List<TableDescriptor> tables = new ArrayList<>();
    try {
      tables.addAll(admin.listTableDescriptors());
    } catch (IOException e) {
      diagnosis.missed("all tables", Failure.firstLine(e), needing);
      return tables;
    }
    tables.removeIf(table -> !wanted.test(table.getTableName()));
    Set<TableName> hidden = new TreeSet<>();
    for (Server server : servers) {
      server.load().getRegionMetrics().keySet().stream()
          .map(RegionInfo::getTable)
          .filter(wanted.and(table -> !table.isSystemTable()))
          .forEach(hidden::add);
    }
    tables.forEach(table -> hidden.remove(table.getTableName()));
    for (TableName table : hidden) {
      diagnosis.missed(
          "table " + table, "its descriptor needs the CREATE or ADMIN permission", needing);
    }
    return tables;
  }
}
