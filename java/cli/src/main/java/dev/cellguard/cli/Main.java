package dev.cellguard.cli;

import dev.cellguard.cli.audit.AuditCommand;
import dev.cellguard.cli.cells.GetCommand;
import dev.cellguard.cli.cells.InspectCommand;
import dev.cellguard.cli.cells.PutCommand;
import dev.cellguard.cli.command.Cluster;
import dev.cellguard.cli.command.ExitCode;
import dev.cellguard.cli.command.Failure;
import dev.cellguard.cli.command.RemoteRunner;
import dev.cellguard.cli.command.Subcommand;
import dev.cellguard.cli.doctor.DoctorCommand;
import dev.cellguard.cli.regions.BalanceCommand;
import dev.cellguard.cli.regions.DailyCommand;
import dev.cellguard.cli.regions.PresplitCommand;
import dev.cellguard.cli.rewrite.MigrateCommand;
import dev.cellguard.cli.rewrite.UnwrapCommand;
import dev.cellguard.cli.upkeep.GcCommand;
import dev.cellguard.cli.upkeep.PurgeCommand;
import dev.cellguard.cli.upkeep.VerifyCommand;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;

/** The top-level command, which lists every {@link Subcommand}. */
@Command(
    name = "cellguard",
    description = "Stores, reads and examines HBase values of any size.",
    subcommands = {
      PutCommand.class,
      GetCommand.class,
      InspectCommand.class,
      AuditCommand.class,
      DoctorCommand.class,
      VerifyCommand.class,
      MigrateCommand.class,
      UnwrapCommand.class,
      DailyCommand.class,
      PresplitCommand.class,
      BalanceCommand.class,
      GcCommand.class,
      PurgeCommand.class,
    },
    footerHeading = "%nExample:%n",
    footer = "  cellguard --config /etc/hbase/conf get docs report-7 f:pdf report.pdf")
public final class Main implements Supplier<Cluster> {
  @Mixin private Cluster cluster = new Cluster();

  @Option(names = "--verbose", description = "Show HBase's log, and a stack trace on failure.")
  private boolean verbose;

  @Option(names = "--version", versionHelp = true, description = "Show the version.")
  boolean version;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  Main() {}

  /** Runs one subcommand and exits with one of the codes in {@link ExitCode}. */
  public static void main(String[] arguments) {
    // SLF4J reads its level when the first HBase class loads, which parsing already causes.
    String level = Arrays.asList(arguments).contains("--verbose") ? "info" : "off";
    System.setProperty("org.slf4j.simpleLogger.defaultLogLevel", level);
    System.exit(run(arguments, null));
  }

  /**
   * Runs one subcommand, and returns its exit code.
   *
   * @param remote where jobs do their work, or null for this JVM's threads
   */
  public static int run(String[] arguments, @Nullable RemoteRunner remote) {
    Main main = new Main();
    main.cluster.runJobsOn(remote);
    try {
      return main.commandLine().execute(arguments);
    } catch (OutOfMemoryError e) {
      return main.failed(e);
    }
  }

  CommandLine commandLine() {
    CommandLine commandLine =
        new CommandLine(this)
            // A row may well start with @.
            .setExpandAtFiles(false)
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setParameterExceptionHandler((e, unused) -> misused(e))
            .setExecutionExceptionHandler((e, unused, parsed) -> failed(e));
    commandLine
        .getCommandSpec()
        .version("cellguard " + Main.class.getPackage().getImplementationVersion());
    listExitCodes(commandLine);
    return commandLine;
  }

  /** Gives a subcommand the cluster that the common options name. */
  @Override
  public Cluster get() {
    return cluster;
  }

  private static void listExitCodes(CommandLine command) {
    Map<String, String> meanings = new LinkedHashMap<>();
    for (ExitCode code : ExitCode.values()) {
      meanings.put(String.valueOf(code.number()), code.meaning());
    }
    command
        .getCommandSpec()
        .usageMessage()
        .exitCodeListHeading("%nExit codes:%n")
        .exitCodeList(meanings);
    command.getSubcommands().values().forEach(Main::listExitCodes);
  }

  private static int misused(ParameterException e) {
    String command = e.getCommandLine().getCommandSpec().qualifiedName();
    System.err.println("cellguard: " + e.getMessage() + " (see " + command + " --help)");
    return ExitCode.USAGE.number();
  }

  private int failed(Throwable cause) {
    if (verbose) {
      cause.printStackTrace(System.err);
    }
    Failure failure = Failure.of(cause);
    System.err.println("cellguard: " + failure.getMessage());
    return failure.exitCode().number();
  }
}
