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
import dev.cellguard.jobs.verify.Verify;
import java.io.IOException;
import org.apache.hadoop.hbase.TableName;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Checks every large value of a table. */
@Command(
    name = "verify",
    description = "Reads and checks every large value of a table, and names each bad one.",
    footerHeading = "%nExample:%n",
    footer = "  cellguard verify --threads 8 docs")
public final class VerifyCommand extends Subcommand {
  @Mixin private JobOptions job = new JobOptions();
  @Mixin private Report.Format format = new Report.Format();

  @Parameters(index = "0", paramLabel = "TABLE", description = "The table, or namespace:table.")
  private String table = "";

  @Override
  protected void run(Cluster cluster) throws IOException {
    TableName name = ShellText.table(table);
    Report report = new Report().add("table", name.getNameAsString());
    Sink<CellProblem> problems = report.addFindings("problems", format, CellProblem::problem);
    Verify.Totals totals =
        job.run(cluster, (context, runner) -> Verify.run(context, runner, name, problems));
    report
        .add("values", totals.values())
        .add("valueBytes", totals.valueBytes())
        .add("badValues", totals.badValues())
        .print(format);
    if (totals.badValues() > 0) {
      throw new Failure(
          ExitCode.PROBLEMS,
          totals.badValues() + " of " + totals.values() + " large values cannot be read");
    }
  }
}
