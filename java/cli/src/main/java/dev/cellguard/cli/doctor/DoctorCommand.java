package dev.cellguard.cli.doctor;

import static dev.cellguard.jobs.Units.count;

import dev.cellguard.cli.command.Cluster;
import dev.cellguard.cli.command.ExitCode;
import dev.cellguard.cli.command.Failure;
import dev.cellguard.cli.command.Layout;
import dev.cellguard.cli.command.Report;
import dev.cellguard.cli.command.ShellText;
import dev.cellguard.cli.command.Subcommand;
import dev.cellguard.errors.RefusedException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hbase.MasterNotRunningException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Looks for what makes writes fail or stall. */
@Command(
    name = "doctor",
    description = "Checks limits, memory, flushes and regions, and names remedies. It only reads.",
    footerHeading = "%nExample:%n",
    footer = "  cellguard doctor --watch 60")
public final class DoctorCommand extends Subcommand {
  /** Servers renew what they publish every 10 to 15 seconds. */
  private static final int MIN_WATCH_SECONDS = 30;

  private static final int NAMED_PLACES = 3;

  @Mixin private Report.Format format = new Report.Format();

  @Parameters(paramLabel = "TABLE", description = "The tables to check (default: all).")
  private List<String> tables = new ArrayList<>();

  @Option(
      names = "--watch",
      paramLabel = "SECONDS",
      description = "Judge only what happens in this time (default: all since each server began).")
  private @Nullable Integer watchSeconds;

  @Override
  protected void run(Cluster cluster) throws IOException {
    if (watchSeconds != null && watchSeconds < MIN_WATCH_SECONDS) {
      throw new Failure(
          ExitCode.USAGE,
          "--watch must be at least " + MIN_WATCH_SECONDS + ", since servers publish slowly");
    }
    Duration watch = Duration.ofSeconds(watchSeconds == null ? 0 : watchSeconds);
    Diagnosis diagnosis;
    try {
      diagnosis =
          new Doctor(cluster.configuration(), cluster::connectStock)
              .examine(ShellText.tables(tables), watch);
    } catch (RefusedException e) {
      throw Cluster.badSetting(e);
    } catch (MasterNotRunningException e) {
      throw new Failure(ExitCode.UNREACHABLE, Failure.firstLine(e), e);
    }
    new Report()
        .add("findings", diagnosis.findings())
        .add("unchecked", diagnosis.unchecked())
        .add("passed", diagnosis.passed())
        .print(format, lines(diagnosis));
    if (!diagnosis.findings().isEmpty()) {
      throw new Failure(ExitCode.PROBLEMS, count(diagnosis.findings().size(), "finding"));
    }
  }

  private static List<String> lines(Diagnosis diagnosis) {
    List<String> lines = new ArrayList<>();
    for (Diagnosis.Finding finding : diagnosis.findings()) {
      lines.add("Finding: " + finding.check() + " (" + places(finding.where()) + ")");
      lines.addAll(Layout.paragraph("  ", finding.problem()));
      lines.addAll(Layout.paragraph("  ", "Remedy: " + finding.remedy()));
      lines.add("");
    }
    for (Diagnosis.Gap gap : diagnosis.unchecked()) {
      lines.add("Not checked (" + places(gap.where()) + ")");
      lines.addAll(Layout.paragraph("  ", String.join(", ", gap.checks())));
      lines.addAll(Layout.paragraph("  ", "Reason: " + gap.reason()));
      lines.add("");
    }
    if (diagnosis.findings().isEmpty()) {
      lines.add(diagnosis.unchecked().isEmpty() ? "No findings." : "No findings in the rest.");
    }
    if (!diagnosis.passed().isEmpty()) {
      lines.addAll(Layout.paragraph("", "Passed: " + String.join(", ", diagnosis.passed())));
    }
    return lines;
  }

  private static String places(List<String> where) {
    int more = where.size() - NAMED_PLACES;
    return more <= 0
        ? String.join(", ", where)
        : String.join(", ", where.subList(0, NAMED_PLACES)) + " and " + more + " more";
  }
}
