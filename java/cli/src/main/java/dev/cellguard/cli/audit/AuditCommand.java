package dev.cellguard.cli.audit;

import dev.cellguard.cli.command.Cluster;
import dev.cellguard.cli.command.ExitCode;
import dev.cellguard.cli.command.Failure;
import dev.cellguard.cli.command.JobOptions;
import dev.cellguard.cli.command.Report;
import dev.cellguard.cli.command.ShellText;
import dev.cellguard.cli.command.Subcommand;
import dev.cellguard.jobs.Sink;
import dev.cellguard.jobs.audit.Audit;
import dev.cellguard.jobs.audit.TableAudit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.hadoop.hbase.TableName;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Shows how close tables are to the cell limit. */
@Command(
    name = "audit",
    description = "Measures the cells of tables against the limit, and advises. It only reads.",
    footerHeading = "%nExample:%n",
    footer = "  cellguard audit --throttle 50 --html audit.html docs logs")
public final class AuditCommand extends Subcommand {
  private static final int MAX_LISTED = 10_000;

  @Mixin private JobOptions job = new JobOptions();
  @Mixin private Report.Format format = new Report.Format();

  @Parameters(paramLabel = "TABLE", description = "A table, or namespace:table (default: all).")
  private List<String> tables = new ArrayList<>();

  @Option(
      names = "--html",
      paramLabel = "FILE",
      description = "Also write one self-contained page with plots.")
  private @Nullable String html;

  @Option(
      names = "--sample",
      paramLabel = "SHARE",
      description = "Measure a random share of the rows, written as 0.05 or 5%%.")
  private String sample = "100%";

  @Option(
      names = "--throttle",
      paramLabel = "MIB",
      description = "Have the servers read at most this many MiB a second.")
  private double throttle = Audit.Options.DEFAULTS.bytesPerSecond();

  @Option(
      names = "--columns",
      paramLabel = "N",
      description = "How many columns of a family get a line each (default: ${DEFAULT-VALUE}).")
  private int columns = Audit.Options.DEFAULTS.columns();

  @Option(
      names = "--largest",
      paramLabel = "N",
      description = "How many of the largest cells to name (default: ${DEFAULT-VALUE}).")
  private int largest = Audit.Options.DEFAULTS.largest();

  @Option(
      names = "--reads",
      paramLabel = "point|scan",
      description = "How the tables are mostly read, which bears on the advice.")
  private @Nullable String reads;

  @Override
  protected void run(Cluster cluster) throws IOException {
    Set<TableName> names = ShellText.tables(tables);
    Audit.Options options = options();
    Path page = html == null ? null : writable(html);
    Report report = new Report();
    Sink<String> skipped = report.addFindings("skipped", format, line -> "Skipped: " + line);
    List<TableAudit> audits =
        job.run(
            cluster,
            (context, runner) ->
                Audit.run(context, runner, context.namedOrAll(names, skipped), options));
    // The report comes first, so that a full disk does not cost the hours that it may have taken.
    report.add("tables", audits).print(format, AuditText.lines(audits));
    if (page != null) {
      try {
        Files.writeString(page, AuditPage.html(audits, Instant.now()));
      } catch (IOException e) {
        throw new Failure(
            ExitCode.FAILED, "cannot write " + page + ": " + Failure.fileProblem(e), e);
      }
    }
  }

  private Audit.Options options() throws Failure {
    require(throttle > 0, "--throttle must be above 0");
    require(columns >= 0 && columns <= MAX_LISTED, "--columns must be from 0 to " + MAX_LISTED);
    require(largest >= 1 && largest <= MAX_LISTED, "--largest must be from 1 to " + MAX_LISTED);
    require(reads == null || reads.matches("(?i)point|scan"), "--reads must be point or scan");
    return new Audit.Options(
        share(sample),
        throttle * (1 << 20),
        columns,
        largest,
        reads == null ? Audit.Reads.UNKNOWN : Audit.Reads.valueOf(reads.toUpperCase(Locale.ROOT)));
  }

  private static double share(String text) throws Failure {
    String advice = "--sample must be above 0 and at most 100%, written as 0.05 or 5%";
    require(text.matches("\\d*\\.?\\d+ ?%?"), advice);
    double share = Double.parseDouble(text.replace("%", "")) / (text.endsWith("%") ? 100 : 1);
    require(share > 0 && share <= 1, advice);
    return share;
  }

  private static Path writable(String name) throws Failure {
    require(!name.equals("-"), "--html needs a file, since the report takes standard output");
    Path file = ShellText.path(name);
    require(!Files.isDirectory(file), "cannot write " + file + ": it is a directory");
    Path existing = Files.exists(file) ? file : file.toAbsolutePath().resolveSibling(".");
    require(Files.exists(existing), "cannot write " + file + ": no such directory");
    require(Files.isWritable(existing), "cannot write " + file + ": permission denied");
    return file;
  }

  private static void require(boolean condition, String otherwise) throws Failure {
    if (!condition) {
      throw new Failure(ExitCode.USAGE, otherwise);
    }
  }
}
