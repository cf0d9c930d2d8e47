package dev.cellguard.cli.rewrite;

import dev.cellguard.cli.command.Cluster;
import dev.cellguard.cli.command.ExitCode;
import dev.cellguard.cli.command.Failure;
import dev.cellguard.cli.command.JobOptions;
import dev.cellguard.cli.command.Report;
import dev.cellguard.cli.command.ShellText;
import dev.cellguard.cli.command.Subcommand;
import dev.cellguard.jobs.CellProblem;
import dev.cellguard.jobs.ServerLimit;
import dev.cellguard.jobs.Sink;
import dev.cellguard.jobs.rewrite.Totals;
import dev.cellguard.jobs.rewrite.Totals.Count;
import dev.cellguard.jobs.rewrite.Unwrap;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hbase.TableName;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Takes a table's values out of Cellguard's form. */
@Command(
    name = "unwrap",
    description = "Turns every envelope back into a plain cell, which any client can read.",
    footerHeading = "%nExample:%n",
    footer = "  cellguard unwrap docs --execute")
public final class UnwrapCommand extends Subcommand {
  private static final long MIB = 1 << 20;

  @Mixin private JobOptions job = new JobOptions();
  @Mixin private Report.Format format = new Report.Format();

  @Parameters(index = "0", paramLabel = "TABLE", description = "The table, or namespace:table.")
  private String table = "";

  @Option(names = "--execute", description = "Make the changes, and not only report them.")
  private boolean execute;

  @Override
  protected void run(Cluster cluster) throws IOException {
    TableName name = ShellText.table(table);
    Report report = new Report().add("table", name.getNameAsString()).add("executed", execute);
    Sink<CellProblem> problems = report.addFindings("problems", format, CellProblem::problem);
    Totals totals =
        job.run(cluster, (context, runner) -> Unwrap.run(context, runner, name, execute, problems));
    long neededBytes = (totals.get(Count.NEEDED_LIMIT_BYTES) + MIB - 1) / MIB * MIB;
    report
        .add("values", totals.get(Count.VALUES))
        .addBytes("valueBytes", totals.get(Count.VALUE_BYTES))
        .add("aboveLimit", totals.get(Count.ABOVE_LIMIT))
        .addBytes("neededLimitBytes", neededBytes == 0 ? null : neededBytes)
        .add("leftAlone", totals.get(Count.LEFT_ALONE))
        .add("rowsWithChunks", execute ? totals.get(Count.ROWS_WITH_CHUNKS) : null)
        .addList("advice", advice(name, totals, neededBytes), line -> line)
        .print(format);
    if (stillWrapped(totals) > 0) {
      throw new Failure(
          ExitCode.PROBLEMS, "values that stay in their envelopes: " + stillWrapped(totals));
    } else if (totals.get(Count.ROWS_WITH_CHUNKS) > 0) {
      throw new Failure(
          ExitCode.PROBLEMS, "rows that still have chunks: " + totals.get(Count.ROWS_WITH_CHUNKS));
    }
  }

  private List<String> advice(TableName name, Totals totals, long neededBytes) {
    List<String> lines = new ArrayList<>();
    if (neededBytes > 0) {
      lines.add(
          ("raise the table's limit in the HBase shell: alter '" + name + "', CONFIGURATION => {'")
              + (ServerLimit.KEY + "' => '" + neededBytes + "'}"));
      lines.add("set hbase.client.keyvalue.maxsize=" + neededBytes + " for its writers");
    }
    if (stillWrapped(totals) == 0 && totals.get(Count.ROWS_WITH_CHUNKS) > 0) {
      lines.add(
          "writers still make envelopes; give them cellguard.write.tables=none, and run this"
              + " again");
    }
    if (!execute && totals.get(Count.VALUES) > 0) {
      lines.add("nothing has changed; add --execute");
    }
    return lines;
  }

  private static long stillWrapped(Totals totals) {
    return totals.get(Count.ABOVE_LIMIT) + totals.get(Count.LEFT_ALONE);
  }
}
