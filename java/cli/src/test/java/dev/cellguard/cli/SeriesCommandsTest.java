package dev.cellguard.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.cellguard.testing.MiniCluster;
import dev.cellguard.timeseries.CyclicLayout;
import dev.cellguard.timeseries.CyclicTable;
import dev.cellguard.timeseries.DailyAdmin;
import dev.cellguard.timeseries.DailyLayout;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.BalanceRequest;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.coprocessor.MasterCoprocessor;
import org.apache.hadoop.hbase.coprocessor.MasterCoprocessorEnvironment;
import org.apache.hadoop.hbase.coprocessor.MasterObserver;
import org.apache.hadoop.hbase.coprocessor.ObserverContext;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code daily}, {@code presplit} and {@code balance}, on two region servers. */
class SeriesCommandsTest {
  private static final Semaphore BALANCES = new Semaphore(1);

  /** Where it is about noon, so that no day ends and no window opens during the tests. */
  private static final ZoneOffset ZONE =
      ZoneOffset.ofHours(12 - LocalTime.now(ZoneOffset.UTC).getHour());

  private static MiniCluster cluster;
  private static Connection connection;
  private static Admin admin;
  private static Shell shell;

  /** Holds a balance up for as long as a test has the permit. */
  public static final class Brake implements MasterCoprocessor, MasterObserver {
    @Override
    public Optional<MasterObserver> getMasterObserver() {
      return Optional.of(this);
    }

    @Override
    public void preBalance(
        ObserverContext<MasterCoprocessorEnvironment> context, BalanceRequest request) {
      BALANCES.acquireUninterruptibly();
      BALANCES.release();
    }
  }

  @BeforeAll
  static void start(@TempDir Path directory) throws IOException {
    cluster =
        MiniCluster.start(
            2,
            Map.of(
                "hbase.coprocessor.master.classes",
                Brake.class.getName(),
                "hbase.master.balancer.stochastic.maxSteps",
                "10000"));
    connection = ConnectionFactory.createConnection(cluster.configuration());
    admin = connection.getAdmin();
    admin.balancerSwitch(false, true);
    shell = Shell.of(directory, cluster.configuration());
  }

  @AfterAll
  static void stop() throws IOException {
    connection.close();
    cluster.close();
  }

  @Test
  void dailyPlansThenRunsTwiceAtOnceAndDropsOnlyWhenAsked() throws Exception {
    DailyAdmin tables = new DailyAdmin(connection, "logs", DailyLayout.in(ZONE).withBuckets(2));
    LocalDate today = LocalDate.now(ZONE);
    for (int age : new int[] {3, 2}) {
      tables.create(today.minusDays(age), List.of(ColumnFamilyDescriptorBuilder.of("f")), 1);
    }
    String daily = "cellguard daily logs --family f --regions 2 --ahead 1";
    JsonObject plan = shell.json(0, daily + " --retain 2");
    assertThat(plan.getAsJsonArray("create")).hasSize(2);
    assertThat(plan.get("drop").getAsString()).isEqualTo("" + tables.tableOf(today.minusDays(3)));
    assertThat(tables.days()).hasSize(2);

    shell.run(0, daily + " --execute & " + daily + " --execute; wait $!");
    assertThat(tables.days()).hasSize(4);
    assertThat(admin.getRegions(tables.tableOf(today.plusDays(1)))).hasSize(2);

    assertThat(shell.call(5, daily + " --zone asia/kolkata --retain 1 --execute").err())
        .contains("has the layout")
        .hasLineCount(1);
    assertThat(shell.json(0, daily + " --retain 2 --execute").getAsJsonArray("create")).isEmpty();
    assertThat(tables.days()).containsExactly(today.minusDays(2), today, today.plusDays(1));
  }

  @Test
  void presplitSeesAnUnevenTableAndBalanceEvensItOutInsideItsWindow() throws Exception {
    TableName name = TableName.valueOf("readings");
    String presplit = "cellguard presplit readings --family f --regions 8 --cyclic 7d --buckets 4";
    assertThat(shell.json(0, presplit).get("regions").getAsInt()).isEqualTo(8);
    CyclicTable.open(connection, name, CyclicLayout.of(Duration.ofDays(7)).withBuckets(4));

    assertThat(shell.call(3, presplit.replace("readings", "absent:t")).err())
        .isEqualTo("cellguard: no such namespace: absent\n");
    assertThat(shell.call(5, presplit.replace("7d", "8d")).err()).contains("has the layout");
    assertThat(shell.call(5, presplit + " --ttl 8d").err()).contains("at most the period");

    List<ServerName> servers = List.copyOf(admin.getRegionServers());
    for (RegionInfo region : admin.getRegions(servers.get(1))) {
      admin.move(region.getEncodedNameAsBytes(), servers.get(0));
    }
    assertThat(shell.call(7, presplit).err()).contains("from 0 to 8");

    String balance = "cellguard balance --zone " + ZONE;
    assertThat(shell.json(0, balance).get("movesPlanned").getAsInt()).isPositive();
    JsonObject outside = shell.json(0, balance + " --window 23:00-05:00 --execute");
    assertThat(outside.get("executed").getAsBoolean()).isFalse();
    assertThat(admin.getRegions(servers.get(1))).isEmpty();

    JsonObject inside = shell.json(0, balance + " --window 11:00-15:00 --execute");
    assertThat(admin.getRegions(servers.get(1)))
        .isNotEmpty()
        .hasSize(inside.get("movesMade").getAsInt());
    assertThat(admin.isBalancerEnabled()).isFalse();
  }

  @Test
  void balanceLeavesTheSwitchAsItFoundItAlsoWhenInterrupted() throws Exception {
    for (boolean on : new boolean[] {true, false}) {
      admin.balancerSwitch(on, true);
      BALANCES.acquire();
      try {
        shell.signal(15, "cellguard balance --execute", BALANCES::hasQueuedThreads);
        assertThat(admin.isBalancerEnabled()).isEqualTo(on);
      } finally {
        BALANCES.release();
      }
      // The balance goes on without its caller, and this waits for it.
      admin.balancerSwitch(false, true);
      cluster.utility().waitUntilNoRegionsInTransition();
    }
  }
}
