package dev.cellguard.cli.cells;

import dev.cellguard.cli.command.ExitCode;
import dev.cellguard.cli.command.Failure;
import dev.cellguard.cli.command.ShellText;
import org.apache.hadoop.hbase.HConstants;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The arguments that name one cell. */
final class CellArguments {
  @Parameters(index = "0", paramLabel = "TABLE", description = "The table, or namespace:table.")
  private String table = "";

  @Parameters(index = "1", paramLabel = "ROW", description = "The row; \\xNN stands for a byte.")
  private String row = "";

  @Parameters(index = "2", paramLabel = "COLUMN", description = "family:qualifier, typed like ROW.")
  private String column = "";

  @Option(
      names = "--timestamp",
      paramLabel = "MILLIS",
      description = "The cell's version (default: the newest, or now for put).")
  private @Nullable Long timestamp;

  CellAddress parse() throws Failure {
    byte[] key = ShellText.row(row);
    int colon = column.indexOf(':');
    if (colon < 1) {
      throw new Failure(ExitCode.USAGE, "write the column as family:qualifier");
    }
    if (timestamp != null && (timestamp < 0 || timestamp == HConstants.LATEST_TIMESTAMP)) {
      throw new Failure(ExitCode.USAGE, "--timestamp is out of range: " + timestamp);
    }
    return new CellAddress(
        ShellText.table(table),
        key,
        ShellText.bytes("family", column.substring(0, colon)),
        ShellText.bytes("qualifier", column.substring(colon + 1)),
        timestamp);
  }
}
