package dev.cellguard.cli.cells;

import dev.cellguard.ValueStream;
import dev.cellguard.cli.command.Cluster;
import dev.cellguard.cli.command.ExitCode;
import dev.cellguard.cli.command.Failure;
import dev.cellguard.cli.command.Report;
import dev.cellguard.cli.command.ShellText;
import dev.cellguard.cli.command.Subcommand;
import java.io.IOException;
import org.apache.hadoop.hbase.client.Connection;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Writes one cell's value to a file. */
@Command(
    name = "get",
    description = "Writes one cell's value to a file, whole or not at all.",
    footerHeading = "%nExample:%n",
    footer = "  cellguard get docs 'report\\x01' f:pdf report.pdf")
public final class GetCommand extends Subcommand {
  @Mixin private RowArguments row = new RowArguments();
  @Mixin private Report.Format format = new Report.Format();

  @Parameters(index = "2", paramLabel = "COLUMN", description = "family:qualifier, typed like ROW.")
  private String column = "";

  @Parameters(
      index = "3",
      arity = "0..1",
      paramLabel = "FILE",
      description = "Where the value goes; - is standard output, the default.")
  private String file = "-";

  @Option(names = "--offset", paramLabel = "SIZE", description = "Skip this much, such as 4m.")
  private String offset = "0";

  @Option(names = "--length", paramLabel = "SIZE", description = "Write at most this much.")
  private @Nullable String length;

  @Override
  protected void run(Cluster cluster) throws IOException {
    CellAddress address = row.cell(column);
    long offsetBytes = ShellText.size("--offset", offset);
    long lengthBytes = length == null ? Long.MAX_VALUE : ShellText.size("--length", length);
    OutputFile output = new OutputFile(file);
    if (format.isJson() && output.isStandardStream()) {
      throw new Failure(ExitCode.USAGE, "--json needs a FILE, or it would mix with the value");
    }
    Report report = address.report();
    try (Connection connection = cluster.connect();
        ValueStream value = address.open(connection, offsetBytes, lengthBytes)) {
      report
          .add("timestamp", value.timestamp())
          .addBytes("valueBytes", value.valueBytes())
          .addBytes("writtenBytes", value.remainingBytes());
      output.write(value);
    }
    if (!output.isStandardStream()) {
      report.print(format);
    }
  }
}
