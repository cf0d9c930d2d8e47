package dev.cellguard.cli.cells;

import dev.cellguard.cli.command.ExitCode;
import dev.cellguard.cli.command.Failure;
import dev.cellguard.cli.command.ShellText;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.TableName;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The arguments that name one row, and perhaps one timestamp in it. */
final class RowArguments {
  @Parameters(index = "0", paramLabel = "TABLE", description = "The table, or namespace:table.")
  private String table = "";

  @Parameters(index = "1", paramLabel = "ROW", description = "The row; \\xNN stands for a byte.")
  private String row = "";

  @Option(
      names = "--timestamp",
      paramLabel = "MILLIS",
      description = "The cell's version (default: the newest, or now for put).")
  private @Nullable Long timestamp;

  TableName table() throws Failure {
    return ShellText.table(table);
  }

  byte[] key() throws Failure {
    return ShellText.row(row);
  }

  @Nullable Long timestamp() throws Failure {
    if (timestamp != null && (timestamp < 0 || timestamp == HConstants.LATEST_TIMESTAMP)) {
      throw new Failure(ExitCode.USAGE, "--timestamp is out of range: " + timestamp);
    }
    return timestamp;
  }

  CellAddress cell(String column) throws Failure {
    int colon = column.indexOf(':');
    if (colon < 1) {
      throw new Failure(ExitCode.USAGE, "write the column as family:qualifier");
    }
    return new CellAddress(
        table(),
        key(),
        ShellText.bytes("family", column.substring(0, colon)),
        ShellText.bytes("qualifier", column.substring(colon + 1)),
        timestamp());
  }
}
