package dev.cellguard.cli.regions;

import dev.cellguard.cli.command.Cluster;
import dev.cellguard.cli.command.ExitCode;
import dev.cellguard.cli.command.Failure;
import dev.cellguard.cli.command.Report;
import dev.cellguard.cli.command.ShellText;
import dev.cellguard.cli.command.Subcommand;
import dev.cellguard.timeseries.CyclicLayout;
import dev.cellguard.timeseries.CyclicTable;
import java.io.IOException;
import java.time.Duration;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.HRegionLocation;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableExistsException;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.RegionLocator;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Creates a table with its regions already cut. */
@Command(
    name = "presplit",
    description = "Creates an evenly split table, and checks that the servers share its regions.",
    footerHeading = "%nExample:%n",
    footer = "  cellguard presplit readings --family f --regions 16 --cyclic 7d --buckets 4")
public final class PresplitCommand extends Subcommand {
  @Mixin private NewTableOptions options = new NewTableOptions();
  @Mixin private Report.Format format = new Report.Format();

  @Parameters(index = "0", paramLabel = "TABLE", description = "The table, or namespace:table.")
  private String table = "";

  @Option(
      names = "--cyclic",
      paramLabel = "PERIOD",
      description = "For cyclic keys with this period, such as 7d.")
  private @Nullable String period;

  @Option(
      names = "--hashed",
      paramLabel = "FORM",
      description = "For keys that start with a hash: bytes, hex, upper-hex or decimal.")
  private @Nullable String hashForm;

  @Option(
      names = "--sample",
      paramLabel = "FILE",
      description = "For keys like those in the file, one to a line. - is standard input.")
  private @Nullable String sample;

  @Option(
      names = "--ttl",
      paramLabel = "TIME",
      description = "How long cells are kept (default: the period, or else for ever).")
  private @Nullable String ttl;

  record Placement(String server, int regions) {}

  @Override
  protected void run(Cluster cluster) throws IOException {
    TableName name = ShellText.table(table);
    if (Stream.of(period, hashForm, sample).filter(Objects::nonNull).count() != 1) {
      throw new Failure(ExitCode.USAGE, "give exactly one of --cyclic, --hashed and --sample");
    }
    CyclicLayout layout = layout();
    byte[][] splitKeys = splitKeys(layout);
    TableDescriptor wanted = describe(name, layout);
    try (Connection connection = cluster.connectStock();
        Admin admin = connection.getAdmin();
        RegionLocator locator = connection.getRegionLocator(name)) {
      boolean created = true;
      try {
        admin.createTable(wanted, splitKeys);
      } catch (TableExistsException e) {
        created = false;
        if (layout != null) {
          CyclicTable.open(connection, name, layout);
        }
        requireAlike(admin, wanted, locator.getStartKeys(), splitKeys);
      }
      List<Placement> spread = spread(admin, locator.getAllRegionLocations());
      IntSummaryStatistics counts =
          spread.stream().mapToInt(Placement::regions).summaryStatistics();
      boolean even = counts.getMax() - counts.getMin() <= 1;
      new Report()
          .add("table", name.getNameAsString())
          .add("created", created)
          .add("layout", layout == null ? null : layout.toString())
          .add("regions", counts.getSum())
          .addList("servers", spread, it -> it.server() + " has " + it.regions())
          .add("even", even)
          .print(format);
      if (!even) {
        throw new Failure(
            ExitCode.PROBLEMS,
            ("servers have from " + counts.getMin() + " to " + counts.getMax() + " of the table's")
                + " regions; run cellguard balance --execute, or move some");
      }
    }
  }

  private @Nullable CyclicLayout layout() throws Failure {
    if (period == null) {
      if (options.buckets != null || options.prefixes) {
        throw new Failure(ExitCode.USAGE, "--buckets and --prefixes go with --cyclic");
      }
      return null;
    }
    try {
      CyclicLayout layout =
          CyclicLayout.of(ShellText.time("--cyclic", period))
              .withBuckets(Objects.requireNonNullElse(options.buckets, 1));
      return options.prefixes ? layout.withPrefixes() : layout;
    } catch (IllegalArgumentException e) {
      throw Failure.badArgument(e);
    }
  }

  private byte[][] splitKeys(@Nullable CyclicLayout layout) throws Failure {
    if (layout != null) {
      try {
        return layout.splitKeys(options.regions());
      } catch (IllegalArgumentException e) {
        throw Failure.badArgument(e);
      }
    }
    return hashForm != null
        ? SplitKeys.hashed(hashForm, options.regions())
        : SplitKeys.sampled(Objects.requireNonNull(sample), options.regions());
  }

  private TableDescriptor describe(TableName name, @Nullable CyclicLayout layout)
      throws IOException {
    Duration usual = layout == null ? Duration.ofSeconds(HConstants.FOREVER) : layout.period();
    long seconds = (ttl == null ? usual : ShellText.time("--ttl", ttl)).toSeconds();
    if (seconds < 1 || seconds > HConstants.FOREVER) {
      throw new Failure(ExitCode.USAGE, "--ttl must be from 1 second to 68 years");
    }
    TableDescriptorBuilder builder = TableDescriptorBuilder.newBuilder(name);
    for (ColumnFamilyDescriptor family : options.families()) {
      builder.setColumnFamily(
          ColumnFamilyDescriptorBuilder.newBuilder(family).setTimeToLive((int) seconds).build());
    }
    return layout == null ? builder.build() : layout.applyTo(builder.build());
  }

  /** A table that this command made may have split further since. */
  private static void requireAlike(
      Admin admin, TableDescriptor wanted, byte[][] startKeys, byte[][] splitKeys)
      throws IOException {
    TableName name = wanted.getTableName();
    TableDescriptor found = admin.getDescriptor(name);
    Set<byte[]> starts = new TreeSet<>(Bytes.BYTES_COMPARATOR);
    starts.addAll(List.of(startKeys));
    boolean alike = starts.containsAll(List.of(splitKeys)) && admin.isTableEnabled(name);
    for (ColumnFamilyDescriptor family : wanted.getColumnFamilies()) {
      alike &=
          found.hasColumnFamily(family.getName())
              && found.getColumnFamily(family.getName()).getTimeToLive() == family.getTimeToLive();
    }
    if (!alike) {
      throw new Failure(
          ExitCode.REFUSED,
          ("table " + name + " exists with other regions, families or TTL, or is disabled;")
              + " it is unchanged, so use another name");
    }
  }

  private static List<Placement> spread(Admin admin, List<HRegionLocation> regions)
      throws IOException {
    Map<ServerName, Integer> counts = new TreeMap<>();
    admin.getRegionServers(true).forEach(server -> counts.put(server, 0));
    for (HRegionLocation region : regions) {
      if (region.getServerName() != null) {
        counts.merge(region.getServerName(), 1, Integer::sum);
      }
    }
    return counts.entrySet().stream()
        .map(it -> new Placement(it.getKey().getAddress().toString(), it.getValue()))
        .toList();
  }
}
