package dev.cellguard.cli.cells;

import dev.cellguard.Cellguard;
import dev.cellguard.cli.command.Cluster;
import dev.cellguard.cli.command.ExitCode;
import dev.cellguard.cli.command.Failure;
import dev.cellguard.cli.command.Report;
import dev.cellguard.cli.command.Subcommand;
import dev.cellguard.internal.maintenance.StoredParts;
import dev.cellguard.jobs.JobContext;
import dev.cellguard.jobs.Units;
import dev.cellguard.jobs.verify.Inspect;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Shows how one cell, or all of a row, is stored. */
@Command(
    name = "inspect",
    description = "Shows how a cell or a whole row is stored, and whether it can be read.",
    footerHeading = "%nExample:%n",
    footer = "  cellguard inspect --json docs 'report\\x01' f:pdf")
public final class InspectCommand extends Subcommand {
  @Mixin private RowArguments row = new RowArguments();
  @Mixin private Report.Format format = new Report.Format();

  @Parameters(
      index = "2",
      arity = "0..1",
      paramLabel = "COLUMN",
      description =
          "family:qualifier, typed like ROW. Without it every version in the row is listed.")
  private @Nullable String column;

  @Option(names = "--quick", description = "Check only envelopes, and read no chunk or object.")
  private boolean quick;

  @Override
  protected void run(Cluster cluster) throws IOException {
    List<Inspect.Version> versions =
        column == null ? listRow(cluster) : showCell(cluster, row.cell(column));
    for (Inspect.Version version : versions) {
      if (version.isDamaged()) {
        throw new Failure(ExitCode.CORRUPT, String.valueOf(version.problem()));
      }
    }
  }

  private List<Inspect.Version> showCell(Cluster cluster, CellAddress address) throws IOException {
    Inspect.Version version;
    try (JobContext context = cluster.openJobContext()) {
      Cell stored = address.read(context.stock());
      // An envelope that cannot be parsed leaves nothing to show.
      Cellguard.inspect(stored);
      version = new Inspect(context, row.table(), !quick).version(stored);
    }
    address
        .report()
        .add("timestamp", version.timestamp())
        .add("placement", version.placement())
        .addBytes("valueBytes", version.valueBytes())
        .addBytes("storedBytes", version.storedBytes())
        .add("blocks", version.blocks())
        .addBytes("tailBytes", (long) version.tailBytes())
        .add("formatVersion", version.formatVersion())
        .add("writeId", version.writeId())
        .add("state", version.state())
        .add("problem", version.problem())
        .print(format);
    return List.of(version);
  }

  private List<Inspect.Version> listRow(Cluster cluster) throws IOException {
    TableName table = row.table();
    byte[] key = row.key();
    Long timestamp = row.timestamp();
    Inspect.Row found;
    try (JobContext context = cluster.openJobContext()) {
      found = new Inspect(context, table, !quick).row(key, timestamp);
    }
    if (found.versions().isEmpty() && found.hiddenCells() == 0) {
      throw new Failure(ExitCode.NOT_FOUND, "no cell in " + StoredParts.describe(table, key));
    }
    new Report()
        .add("table", table.getNameAsString())
        .add("row", Bytes.toStringBinary(key))
        .addTable(
            "versions",
            found.versions(),
            List.of("Column", "Timestamp", "Placement", "Value", "Stored", "State"),
            it ->
                List.of(
                    it.column(),
                    String.valueOf(it.timestamp()),
                    it.placement(),
                    Units.bytes(it.valueBytes()),
                    Units.bytes(it.storedBytes()),
                    it.state()),
            place -> place == 3 || place == 4)
        .add("hiddenCells", found.hiddenCells())
        .addBytes("hiddenBytes", found.hiddenBytes())
        .print(format);
    return found.versions();
  }
}
