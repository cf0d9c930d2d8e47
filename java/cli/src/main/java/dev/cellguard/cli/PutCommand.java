package dev.cellguard.cli;

import java.io.IOException;
import org.apache.hadoop.hbase.client.Connection;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Stores a file as one cell. */
@Command(
    name = "put",
    description = "Stores a file as one cell.",
    footerHeading = "%nExample:%n",
    footer = "  cellguard put docs 'report\\x01' f:pdf report.pdf")
final class PutCommand extends Subcommand {
  @Mixin private CellArguments cell = new CellArguments();
  @Mixin private Report.Format format = new Report.Format();

  @Parameters(index = "3", paramLabel = "FILE", description = "The value; - is standard input.")
  private String file = "";

  @Override
  void run(Cluster cluster) throws IOException {
    CellAddress address = cell.parse();
    byte[] value = new ValueFile(file).read();
    try (Connection connection = cluster.connect()) {
      address.write(connection, value);
    }
    address.report().add("valueBytes", value.length).print(format);
  }
}
