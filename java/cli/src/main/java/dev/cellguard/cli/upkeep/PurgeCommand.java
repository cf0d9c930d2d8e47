package dev.cellguard.cli.upkeep;

import dev.cellguard.cli.command.Cluster;
import dev.cellguard.cli.command.JobOptions;
import dev.cellguard.cli.command.Report;
import dev.cellguard.cli.command.ShellText;
import dev.cellguard.cli.command.Subcommand;
import dev.cellguard.jobs.purge.Purge;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.util.Bytes;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Erases one row. */
@Command(
    name = "purge",
    description = "Erases a row with its chunks and objects, and says where copies may remain.",
    footerHeading = "%nExample:%n",
    footer = "  cellguard purge docs 'report\\x01' --execute")
public final class PurgeCommand extends Subcommand {
  @Mixin private JobOptions job = new JobOptions();
  @Mixin private Report.Format format = new Report.Format();

  @Parameters(index = "0", paramLabel = "TABLE", description = "The table, or namespace:table.")
  private String table = "";

  @Parameters(index = "1", paramLabel = "ROW", description = "The row; \\xNN stands for a byte.")
  private String row = "";

  @Option(names = "--execute", description = "Erase it, for good. Without it nothing changes.")
  private boolean execute;

  @Override
  protected void run(Cluster cluster) throws IOException {
    TableName name = ShellText.table(table);
    byte[] key = ShellText.row(row);
    Purge.Outcome outcome =
        job.run(cluster, (context, runner) -> Purge.run(context, runner, name, key, execute));
    List<String> notes = execute ? List.of() : List.of("Nothing was changed; add --execute.");
    new Report()
        .add("table", name.getNameAsString())
        .add("row", Bytes.toStringBinary(key))
        .add("executed", execute)
        .add("cells", outcome.cells())
        .add("chunks", outcome.chunks())
        .addList("objects", outcome.objects(), path -> path)
        .addList("remains", outcome.remains(), sentence -> sentence)
        .addList("notes", notes, note -> note)
        .print(format);
  }
}
