package dev.cellguard.cli.rewrite;

import dev.cellguard.cli.command.Cluster;
import dev.cellguard.cli.command.ExitCode;
import dev.cellguard.cli.command.Failure;
import dev.cellguard.cli.command.JobOptions;
import dev.cellguard.cli.command.Report;
import dev.cellguard.cli.command.ShellText;
import dev.cellguard.cli.command.Subcommand;
import dev.cellguard.jobs.CellProblem;
import dev.cellguard.jobs.Sink;
import dev.cellguard.jobs.rewrite.Migrate;
import dev.cellguard.jobs.rewrite.Recipe;
import dev.cellguard.jobs.rewrite.Totals;
import dev.cellguard.jobs.rewrite.Totals.Count;
import java.io.IOException;
import java.util.Objects;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.regionserver.NoSuchColumnFamilyException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Brings a table's large values into Cellguard's form. */
@Command(
    name = "migrate",
    description = "Joins hand-chunked rows, and wraps plain cells above the threshold.",
    footerHeading = "%nExample:%n",
    footer = "  cellguard migrate docs --to f:body --execute")
public final class MigrateCommand extends Subcommand {
  @Mixin private JobOptions job = new JobOptions();
  @Mixin private Report.Format format = new Report.Format();

  @Parameters(index = "0", paramLabel = "TABLE", description = "The table, or namespace:table.")
  private String table = "";

  @Option(
      names = "--to",
      paramLabel = "COLUMN",
      description = "The family:qualifier for joined values. Without it no row is joined.")
  private @Nullable String to;

  @Option(
      names = "--from",
      paramLabel = "FAMILY",
      description = "The family of the chunks (default: that of --to).")
  private @Nullable String from;

  @Option(
      names = "--chunk-prefix",
      paramLabel = "TEXT",
      description = "What precedes a chunk's number, padded or not (default: data_).")
  private @Nullable String chunkPrefix;

  @Option(
      names = "--first-chunk",
      paramLabel = "N",
      description = "The number of a value's first chunk (default: 0).")
  private @Nullable Integer firstChunk;

  @Option(
      names = "--count-column",
      paramLabel = "QUALIFIER",
      description = "Where the number of chunks is (default: chunk_count).")
  private @Nullable String countColumn;

  @Option(names = "--execute", description = "Make the changes, and not only report them.")
  private boolean execute;

  @Override
  protected void run(Cluster cluster) throws IOException {
    TableName name = ShellText.table(table);
    Recipe recipe = recipe();
    Report report = new Report().add("table", name.getNameAsString()).add("executed", execute);
    Sink<CellProblem> problems = report.addFindings("problems", format, CellProblem::problem);
    Migrate.Outcome outcome;
    try {
      outcome =
          job.run(
              cluster,
              (context, runner) -> Migrate.run(context, runner, name, recipe, execute, problems));
    } catch (NoSuchColumnFamilyException e) {
      throw new Failure(ExitCode.NOT_FOUND, Failure.firstLine(e), e);
    }
    Totals totals = outcome.totals();
    report
        .addBytes("thresholdBytes", outcome.limitBytes())
        .add("joinedRows", totals.get(Count.JOINED_ROWS))
        .add("values", totals.get(Count.VALUES))
        .addBytes("valueBytes", totals.get(Count.VALUE_BYTES))
        .add("supersededVersions", totals.get(Count.SUPERSEDED_VERSIONS))
        .add("leftAlone", totals.get(Count.LEFT_ALONE))
        .add("advice", advice(totals))
        .print(format);
    if (totals.get(Count.LEFT_ALONE) > 0) {
      throw new Failure(
          ExitCode.PROBLEMS, "rows or values left alone: " + totals.get(Count.LEFT_ALONE));
    }
  }

  private @Nullable String advice(Totals totals) {
    if (totals.get(Count.VALUES) > 0) {
      return execute ? null : "nothing has changed; add --execute";
    }
    return to == null ? "hand-chunked rows are joined only with --to FAMILY:QUALIFIER" : null;
  }

  private @Nullable Recipe recipe() throws Failure {
    if (to == null) {
      if (from != null || chunkPrefix != null || firstChunk != null || countColumn != null) {
        throw new Failure(ExitCode.USAGE, "the options for chunks need --to FAMILY:QUALIFIER");
      }
      return null;
    }
    int colon = to.indexOf(':');
    if (colon < 1) {
      throw new Failure(ExitCode.USAGE, "--to must be family:qualifier, and not " + to);
    }
    String toFamily = to.substring(0, colon);
    String family = Objects.requireNonNullElse(from, toFamily);
    try {
      return new Recipe(
          ShellText.bytes("family", family),
          qualifier(family, Objects.requireNonNullElse(chunkPrefix, "data_")),
          Objects.requireNonNullElse(firstChunk, 0),
          qualifier(family, Objects.requireNonNullElse(countColumn, "chunk_count")),
          ShellText.bytes("family", toFamily),
          ShellText.bytes("qualifier", to.substring(colon + 1)));
    } catch (IllegalArgumentException e) {
      throw Failure.badArgument(e);
    }
  }

  /** Everywhere else a column is typed with its family, so it may well be here too. */
  private static byte[] qualifier(String family, String text) throws Failure {
    return ShellText.bytes(
        "qualifier", text.startsWith(family + ":") ? text.substring(family.length() + 1) : text);
  }
}
