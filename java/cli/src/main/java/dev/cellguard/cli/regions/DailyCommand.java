package dev.cellguard.cli.regions;

import dev.cellguard.cli.command.Cluster;
import dev.cellguard.cli.command.ExitCode;
import dev.cellguard.cli.command.Failure;
import dev.cellguard.cli.command.Report;
import dev.cellguard.cli.command.ShellText;
import dev.cellguard.cli.command.Subcommand;
import dev.cellguard.timeseries.DailyAdmin;
import dev.cellguard.timeseries.DailyLayout;
import java.io.IOException;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.Objects;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.Connection;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Keeps a set of daily tables up to date. */
@Command(
    name = "daily",
    description = "Creates today's table and those ahead, pre-split, and can drop old ones.",
    footerHeading = "%nExample:%n",
    footer = "  cellguard daily logs --family f --regions 8 --ahead 2 --execute")
public final class DailyCommand extends Subcommand {
  private static final int MAX_DAYS_AHEAD = 366;

  @Mixin private NewTableOptions tables = new NewTableOptions();
  @Mixin private Report.Format format = new Report.Format();

  @Parameters(index = "0", paramLabel = "PREFIX", description = "Tables are PREFIX_yyyyMMdd.")
  private String prefix = "";

  @Option(
      names = "--ahead",
      required = true,
      paramLabel = "DAYS",
      description = "How many days after today get tables.")
  private int aheadDays;

  @Option(
      names = "--retain",
      paramLabel = "DAYS",
      description = "Keep this many days before today, and DROP older tables.")
  private @Nullable Integer retainDays;

  @Option(
      names = "--zone",
      paramLabel = "ZONE",
      converter = ZoneConverter.class,
      description = "Whose midnight begins a day (default: the existing tables', or UTC).")
  private @Nullable ZoneId zone;

  @Option(names = "--execute", description = "Make the changes, and not only report them.")
  private boolean execute;

  @Override
  protected void run(Cluster cluster) throws IOException {
    String name = ShellText.table(prefix).getNameAsString();
    List<ColumnFamilyDescriptor> families = tables.families();
    int regions = tables.regions();
    if (aheadDays < 0 || aheadDays > MAX_DAYS_AHEAD) {
      throw new Failure(ExitCode.USAGE, "--ahead must be from 0 to " + MAX_DAYS_AHEAD);
    } else if (retainDays != null && retainDays < 1) {
      throw new Failure(ExitCode.USAGE, "--retain must be at least 1; leave it out to keep all");
    }
    DailyLayout fresh = layout(DailyLayout.in(ZoneId.of("UTC")));
    try (Connection connection = cluster.connectStock()) {
      DailyLayout layout = layout(DailyAdmin.layoutOf(connection, name).orElse(fresh));
      DailyAdmin admin = new DailyAdmin(connection, name, layout);
      NavigableSet<LocalDate> days = admin.days();
      LocalDate today = layout.dayOf(System.currentTimeMillis());
      Report report =
          new Report()
              .add("prefix", name)
              .add("layout", layout.toString())
              .add("executed", execute);
      List<String> created = new ArrayList<>();
      List<String> existing = new ArrayList<>();
      for (LocalDate day : today.datesUntil(today.plusDays(aheadDays + 1L)).toList()) {
        boolean isNew =
            execute ? admin.create(day, families, regions) : !admin.exists(day, families);
        (isNew ? created : existing).add(admin.tableOf(day).getNameAsString());
      }
      List<String> dropped = new ArrayList<>();
      LocalDate oldestKept = retainDays == null ? LocalDate.MIN : today.minusDays(retainDays);
      for (LocalDate day : days.headSet(oldestKept)) {
        if (!execute || admin.drop(day)) {
          dropped.add(admin.tableOf(day).getNameAsString());
        }
      }
      boolean pending = !execute && created.size() + dropped.size() > 0;
      report
          .addList("existing", existing, table -> table)
          .addList("create", created, table -> table)
          .addList("drop", dropped, table -> table)
          .add("advice", pending ? "nothing has changed; add --execute" : null)
          .print(format);
    }
  }

  /** Whatever the options leave open is as in {@code base}. */
  private DailyLayout layout(DailyLayout base) throws Failure {
    boolean stated = tables.buckets != null || tables.prefixes;
    try {
      DailyLayout layout =
          DailyLayout.in(Objects.requireNonNullElse(zone, base.zone()))
              .withBuckets(stated ? Objects.requireNonNullElse(tables.buckets, 1) : base.buckets());
      return (stated ? tables.prefixes : base.hasPrefixes()) ? layout.withPrefixes() : layout;
    } catch (IllegalArgumentException e) {
      throw Failure.badArgument(e);
    }
  }
}
