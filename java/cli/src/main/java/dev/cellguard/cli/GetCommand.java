package dev.cellguard.cli;

import java.io.IOException;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.client.Connection;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Writes one cell's value to a file. */
@Command(
    name = "get",
    description = "Writes one cell's value to a file, whole or not at all.",
    footerHeading = "%nExample:%n",
    footer = "  cellguard get docs 'report\\x01' f:pdf report.pdf")
final class GetCommand extends Subcommand {
  @Mixin private CellArguments cell = new CellArguments();
  @Mixin private Report.Format format = new Report.Format();

  @Parameters(
      index = "3",
      arity = "0..1",
      paramLabel = "FILE",
      description = "Where the value goes; - is standard output, the default.")
  private String file = "-";

  @Override
  void run(Cluster cluster) throws IOException {
    CellAddress address = cell.parse();
    ValueFile output = new ValueFile(file);
    if (format.json && output.isStandardStream()) {
      throw new Failure(ExitCode.USAGE, "--json needs a FILE, or it would mix with the value");
    }
    Cell found;
    try (Connection connection = cluster.connect()) {
      found = address.read(connection);
    }
    output.write(found);
    if (!output.isStandardStream()) {
      address
          .report()
          .add("timestamp", found.getTimestamp())
          .add("valueBytes", found.getValueLength())
          .print(format);
    }
  }
}
