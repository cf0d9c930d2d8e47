package dev.cellguard.cli.cells;

import dev.cellguard.Cellguard;
import dev.cellguard.StoredForm;
import dev.cellguard.cli.command.Cluster;
import dev.cellguard.cli.command.Report;
import dev.cellguard.cli.command.Subcommand;
import java.io.IOException;
import java.util.Locale;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.client.Connection;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Shows how one cell is stored. */
@Command(
    name = "inspect",
    description = "Shows how one cell is stored, without reading its chunks.",
    footerHeading = "%nExample:%n",
    footer = "  cellguard inspect --json docs 'report\\x01' f:pdf")
public final class InspectCommand extends Subcommand {
  @Mixin private CellArguments cell = new CellArguments();
  @Mixin private Report.Format format = new Report.Format();

  @Override
  protected void run(Cluster cluster) throws IOException {
    CellAddress address = cell.parse();
    Cell stored;
    try (Connection connection = cluster.connectStock()) {
      stored = address.read(connection);
    }
    StoredForm form = Cellguard.inspect(stored);
    address
        .report()
        .add("timestamp", stored.getTimestamp())
        .add("placement", form.placement().name().toLowerCase(Locale.ROOT))
        .add("valueBytes", form.valueBytes())
        .add("storedBytes", form.storedBytes())
        .add("blocks", form.blockCount())
        .add("tailBytes", form.tailBytes())
        .add("formatVersion", form.formatVersion())
        .add("writeId", form.writeId().orElse(null))
        .print(format);
  }
}
