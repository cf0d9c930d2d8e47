package dev.cellguard.cli.upkeep;

import dev.cellguard.cli.command.Cluster;
import dev.cellguard.cli.command.ExitCode;
import dev.cellguard.cli.command.Failure;
import dev.cellguard.cli.command.JobOptions;
import dev.cellguard.cli.command.Report;
import dev.cellguard.cli.command.ShellText;
import dev.cellguard.cli.command.Subcommand;
import dev.cellguard.jobs.CellProblem;
import dev.cellguard.jobs.Sink;
import dev.cellguard.jobs.Units;
import dev.cellguard.jobs.verify.Verify;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.hbase.TableName;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Checks every large value, and so also shows which tables hold any. */
@Command(
    name = "verify",
    description = "Shows which tables hold large values, checks every one, and names each bad one.",
    footerHeading = "%nExample:%n",
    footer = "  cellguard verify --threads 8 docs")
public final class VerifyCommand extends Subcommand {
  @Mixin private JobOptions job = new JobOptions();
  @Mixin private Report.Format format = new Report.Format();

  @Parameters(paramLabel = "TABLE", description = "A table, or namespace:table (default: all).")
  private List<String> tables = new ArrayList<>();

  /** One table's line of the report. */
  private record Line(String table, long values, long valueBytes, long badValues) {
    List<String> cells() {
      String state =
          badValues > 0 ? Units.count(badValues) + " cannot be read" : values > 0 ? "sound" : "-";
      return List.of(table, Units.count(values), Units.bytes(valueBytes), state);
    }
  }

  @Override
  protected void run(Cluster cluster) throws IOException {
    Set<TableName> names = ShellText.tables(tables);
    Report report =
        new Report()
            .add("table", names.size() == 1 ? names.iterator().next().getNameAsString() : null);
    Sink<CellProblem> problems = report.addFindings("problems", format, CellProblem::problem);
    List<String> skipped = new ArrayList<>();
    Map<String, Verify.Totals> byTable =
        job.run(
            cluster,
            (context, runner) ->
                Verify.run(context, runner, context.namedOrAll(names, skipped::add), problems));
    List<Line> lines = new ArrayList<>();
    byTable.forEach(
        (table, it) -> lines.add(new Line(table, it.values(), it.valueBytes(), it.badValues())));
    Verify.Totals totals =
        byTable.values().stream().reduce(Verify.Totals.NONE, Verify.Totals::plus);
    report
        .addTable(
            "tables",
            lines,
            List.of("Table", "Large values", "Size", "State"),
            Line::cells,
            column -> column == 1 || column == 2)
        .add("values", totals.values())
        .addBytes("valueBytes", totals.valueBytes())
        .add("badValues", totals.badValues())
        .addList("skipped", skipped, why -> why)
        .print(format);
    if (totals.badValues() > 0) {
      throw new Failure(
          ExitCode.PROBLEMS,
          totals.badValues() + " of " + totals.values() + " large values cannot be read");
    } else if (!skipped.isEmpty()) {
      throw new Failure(ExitCode.PROBLEMS, "tables that could not be checked: " + skipped.size());
    }
  }
}
