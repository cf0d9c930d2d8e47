package dev.cellguard.cli.upkeep;

import dev.cellguard.cli.command.Cluster;
import dev.cellguard.cli.command.ExitCode;
import dev.cellguard.cli.command.Failure;
import dev.cellguard.cli.command.JobOptions;
import dev.cellguard.cli.command.Report;
import dev.cellguard.cli.command.ShellText;
import dev.cellguard.cli.command.Subcommand;
import dev.cellguard.jobs.JobContext;
import dev.cellguard.jobs.Sink;
import dev.cellguard.jobs.TaskRunner;
import dev.cellguard.jobs.gc.ChunkCollector;
import dev.cellguard.jobs.gc.ObjectCollector;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import org.apache.hadoop.hbase.TableName;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Removes dead chunks and unreachable objects. */
@Command(
    name = "gc",
    description = "Finds dead chunks and unreachable objects, and with --execute removes them.",
    footerHeading = "%nExample:%n",
    footer = "  cellguard gc --grace 35d --execute")
public final class GcCommand extends Subcommand {
  @Mixin private JobOptions job = new JobOptions();
  @Mixin private Report.Format format = new Report.Format();

  @Parameters(
      paramLabel = "TABLE",
      description =
          "The tables to sweep for chunks (default: all). A run that also collects objects sweeps"
              + " all of them.")
  private List<String> tables = new ArrayList<>();

  @Option(names = "--execute", description = "Remove the garbage. Without it nothing changes.")
  private boolean execute;

  @Option(
      names = "--grace",
      paramLabel = "TIME",
      description =
          "How long an object stays after a run with --execute has found it unreachable (default:"
              + " ${DEFAULT-VALUE}).")
  private String grace = "35d";

  @Option(names = "--chunks-only", description = "Leave the external store alone.")
  private boolean chunksOnly;

  @Option(
      names = "--peers",
      paramLabel = "WAY",
      description =
          "If the cluster replicates: mark, if its peers read this root; ignore, if they have"
              + " their own copy; or refuse, the default.")
  private ObjectCollector.Peers peers = ObjectCollector.Peers.REFUSE;

  @Option(
      names = "--hbase-root",
      paramLabel = "URI",
      description =
          "The hbase.rootdir of this cluster or a peer, from which snapshots are read, unless the"
              + " settings or the servers name it. It may be repeated.")
  private List<String> hbaseRoots = new ArrayList<>();

  @Override
  protected void run(Cluster cluster) throws IOException {
    List<TableName> names = List.copyOf(ShellText.tables(tables));
    var options =
        new ObjectCollector.Options(ShellText.time("--grace", grace), peers, execute, hbaseRoots);
    Report report = new Report().add("executed", execute);
    long skipped =
        job.run(cluster, (context, runner) -> collect(context, runner, names, options, report));
    report.print(format);
    if (skipped > 0) {
      throw new Failure(ExitCode.PROBLEMS, "tables, rows or cells left as they are: " + skipped);
    }
  }

  /** Whatever can be refused comes first, so that a refusal finds nothing changed. */
  private long collect(
      JobContext context,
      TaskRunner runner,
      List<TableName> names,
      ObjectCollector.Options options,
      Report report)
      throws IOException {
    for (TableName name : names) {
      context.requireEnabled(name);
    }
    // A version in any table may lose its object, and only a sweep leaves it a receipt.
    boolean collectsObjects = !chunksOnly && context.maintenance().objectRoot().isPresent();
    List<TableName> swept = collectsObjects ? List.of() : names;
    LongAdder skips = new LongAdder();
    ObjectCollector.Interlude collectChunks =
        () -> {
          Sink<String> skipped = report.addFindings("skipped", format, line -> "Skipped: " + line);
          ChunkCollector.Totals chunks =
              ChunkCollector.run(context, runner, swept, execute, skipped);
          report
              .addBytes("deadChunkBytes", chunks.deadChunkBytes())
              .add("appendedValues", chunks.appendedValues());
          skips.add(chunks.skipped());
        };
    Optional<ObjectCollector.Totals> objects = Optional.empty();
    if (chunksOnly) {
      collectChunks.run();
    } else {
      objects = ObjectCollector.run(context, runner, options, collectChunks);
    }
    objects.ifPresent(totals -> addObjects(report, totals));
    report.addList("notes", notes(objects), note -> note);
    return skips.sum();
  }

  private static void addObjects(Report report, ObjectCollector.Totals totals) {
    report
        .add("objects", totals.objects())
        .add("beingWritten", totals.writing())
        .add("quarantined", totals.quarantined())
        .addBytes("quarantinedBytes", totals.quarantinedBytes())
        .add("due", totals.due())
        .addBytes("dueBytes", totals.dueBytes())
        .add("snapshots", totals.snapshots());
  }

  private List<String> notes(Optional<ObjectCollector.Totals> objects) {
    List<String> notes = new ArrayList<>();
    if (objects.isEmpty() && !chunksOnly) {
      notes.add("No objects were looked at, since cellguard.external.root is not set.");
    }
    if (objects.isPresent() && objects.get().objects() == 0) {
      notes.add("This cluster has no object under cellguard.external.root; is that the writers'?");
    }

    if (!execute) {
      notes.add("Nothing was changed, and no quarantine has begun; add --execute.");
    }
    return notes;
  }
}
