package dev.cellguard.cli.cells;

import dev.cellguard.cli.command.Cluster;
import dev.cellguard.cli.command.Progress;
import dev.cellguard.cli.command.Report;
import dev.cellguard.cli.command.Subcommand;
import java.io.IOException;
import org.apache.hadoop.hbase.client.Connection;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Stores a file as one cell. */
@Command(
    name = "put",
    description = "Stores a file of any size as one cell.",
    footerHeading = "%nExample:%n",
    footer = "  cellguard put docs 'report\\x01' f:pdf report.pdf")
public final class PutCommand extends Subcommand {
  @Mixin private RowArguments row = new RowArguments();
  @Mixin private Report.Format format = new Report.Format();

  @Parameters(index = "2", paramLabel = "COLUMN", description = "family:qualifier, typed like ROW.")
  private String column = "";

  @Parameters(index = "3", paramLabel = "FILE", description = "The value; - is standard input.")
  private String file = "";

  @Override
  protected void run(Cluster cluster) throws IOException {
    CellAddress address = row.cell(column);
    long valueBytes;
    try (InputFile input = InputFile.open(file);
        Connection connection = cluster.connect();
        Progress progress = Progress.ofBytes("put", input.length())) {
      valueBytes = address.write(connection, input.stream(progress), input.length());
    }
    address.report().addBytes("valueBytes", valueBytes).print(format);
  }
}
