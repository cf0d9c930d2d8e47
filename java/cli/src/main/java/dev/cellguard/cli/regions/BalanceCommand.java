package dev.cellguard.cli.regions;

import dev.cellguard.cli.command.Cluster;
import dev.cellguard.cli.command.ExitCode;
import dev.cellguard.cli.command.Failure;
import dev.cellguard.cli.command.Report;
import dev.cellguard.cli.command.ShellText;
import dev.cellguard.cli.command.Subcommand;
import dev.cellguard.internal.maintenance.ServerChannels;
import dev.cellguard.internal.maintenance.Threads;
import java.io.IOException;
import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.EnumSet;
import org.apache.hadoop.hbase.ClusterMetrics;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.shaded.protobuf.ProtobufUtil;
import org.apache.hadoop.hbase.shaded.protobuf.generated.MasterProtos.BalanceRequest;
import org.apache.hadoop.hbase.shaded.protobuf.generated.MasterProtos.BalanceResponse;
import org.apache.hadoop.hbase.shaded.protobuf.generated.MasterProtos.MasterService;
import org.apache.hadoop.hbase.util.VersionInfo;
import org.apache.hbase.thirdparty.com.google.protobuf.ServiceException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Balances a cluster whose balancer is normally off. */
@Command(
    name = "balance",
    description = "Runs one balance, waits for it, and leaves the switch as it found it.",
    footerHeading = "%nExample:%n",
    footer = "  cellguard balance --window 02:00-05:00 --execute")
public final class BalanceCommand extends Subcommand {
  private static final long POLL_MILLIS = 200;

  @Mixin private Report.Format format = new Report.Format();

  @Option(
      names = "--window",
      paramLabel = "FROM-TO",
      description = "Do nothing outside these hours, which may span midnight.")
  private @Nullable String hours;

  @Option(
      names = "--zone",
      paramLabel = "ZONE",
      converter = ZoneConverter.class,
      description = "The window's time zone (default: this machine's).")
  private ZoneId zone = ZoneId.systemDefault();

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "How long to wait for the balance, and then for its moves (default: 30m).")
  private String timeout = "30m";

  @Option(names = "--execute", description = "Move the regions, and not only count them.")
  private boolean execute;

  @Override
  protected void run(Cluster cluster) throws IOException {
    Window window = hours == null ? null : Window.parse(hours);
    Duration patience = ShellText.time("--timeout", timeout);
    if (patience.toSeconds() < 1 || patience.toDays() > 1) {
      throw new Failure(ExitCode.USAGE, "--timeout must be from 1s to 1d");
    }
    try (Connection connection = cluster.connectStock();
        Admin admin = connection.getAdmin()) {
      LocalTime now = LocalTime.now(zone).truncatedTo(ChronoUnit.MINUTES);
      boolean inWindow = window == null || window.contains(now);
      Report report =
          new Report()
              .add("time", now + " " + zone)
              .add("inWindow", inWindow)
              .add("balancerOn", admin.isBalancerEnabled())
              .add("executed", execute && inWindow);
      BalanceResponse response = BalanceResponse.getDefaultInstance();
      if (!execute) {
        response = preview(admin, patience);
      } else if (inWindow) {
        response = balance(admin, patience);
        awaitMoves(admin, patience);
      }
      // A master before 2.5 gives no counts.
      boolean counted = response.hasMovesCalculated();
      report
          .add("movesPlanned", counted ? response.getMovesCalculated() : null)
          .add("movesMade", counted ? response.getMovesExecuted() : null)
          .add("advice", execute ? null : "nothing has changed; add --execute")
          .print(format);
    }
  }

  /** An older master knows no dry run, and would take the request for a real one. */
  private static BalanceResponse preview(Admin admin, Duration patience) throws IOException {
    String version =
        admin.getClusterMetrics(EnumSet.of(ClusterMetrics.Option.HBASE_VERSION)).getHBaseVersion();
    return version == null || VersionInfo.compareVersion(version, "2.5.0") < 0
        ? BalanceResponse.getDefaultInstance()
        : ask(admin, true, patience);
  }

  private static BalanceResponse balance(Admin admin, Duration patience) throws IOException {
    // try-with-resources would hide a failure to reset the switch, which matters most.
    BalancerSwitch balancer = new BalancerSwitch(admin);
    try {
      balancer.turnOn();
      return ask(admin, false, patience);
    } finally {
      balancer.close();
    }
  }

  /**
   * Not through {@code Admin}, whose retry after a slow balance would start another, and which
   * gives the moves made in place of those planned.
   */
  private static BalanceResponse ask(Admin admin, boolean dryRun, Duration patience)
      throws IOException {
    MasterService.BlockingInterface master =
        MasterService.newBlockingStub(
            ServerChannels.to(admin.getConnection(), admin.getMaster(), (int) patience.toMillis()));
    BalanceResponse response;
    try {
      response = master.balance(null, BalanceRequest.newBuilder().setDryRun(dryRun).build());
    } catch (ServiceException e) {
      throw ProtobufUtil.getRemoteException(e);
    }
    if (!response.getBalancerRan()) {
      throw new Failure(
          ExitCode.FAILED,
          "the master declined to balance, as it does while a region is in transition or a dead"
              + " server is being recovered, and without the ADMIN grant; see its log");
    }
    return response;
  }

  private void awaitMoves(Admin admin, Duration patience) throws IOException {
    long started = System.nanoTime();
    while (!admin
        .getClusterMetrics(EnumSet.of(ClusterMetrics.Option.REGIONS_IN_TRANSITION))
        .getRegionStatesInTransition()
        .isEmpty()) {
      if (System.nanoTime() - started > patience.toNanos()) {
        throw new Failure(
            ExitCode.FAILED,
            "regions are still in transition after " + timeout + "; the switch is as it was");
      }
      Threads.sleep(Duration.ofMillis(POLL_MILLIS));
    }
  }
}
