package dev.cellguard.bench;

import dev.cellguard.testing.LocalHdfs;
import dev.cellguard.testing.SeaweedFs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

/** The program behind {@code ./dev bench}. */
@Command(name = "./dev bench", footerHeading = "%nScenarios (* runs only when named):%n")
public final class Main implements Callable<Integer> {
  private static final List<Scenario> SCENARIOS =
      List.of(
          new LargeScenario(),
          new LinkScenario(),
          new SustainedScenario(),
          new ReplicatedScenario(),
          new InterfacesScenario(),
          new CodecScenario(),
          new StoreFilesScenario(),
          new ThriftScenario(),
          new FootprintScenario(),
          new ScaleScenario(),
          new StreamsScenario(),
          new StoreScenario("hdfs", LocalHdfs::start),
          new StoreScenario("s3", SeaweedFs::start),
          new SmallScenario(),
          new AsyncScenario(),
          new FreshJvmScenario(),
          new MutatorScenario(),
          new CyclicScenario(),
          new OutageScenario(),
          new BacklogScenario(),
          new AuditScenario(),
          new StartupScenario(),
          new CommandsScenario(),
          new BoundaryScenario());

  @Parameters(paramLabel = "SCENARIO", description = "What to measure.")
  private List<String> names = new ArrayList<>();

  @Option(
      names = "--effort",
      paramLabel = "FACTOR",
      description = "Multiplies the number of rounds (default: 1).")
  private double effort = 1;

  @Option(
      names = "--file",
      paramLabel = "FILE",
      description = "A real file to use in place of generated values. Repeatable.")
  private List<Path> files = new ArrayList<>();

  @Option(
      names = "--against",
      paramLabel = "JAR",
      description = "Another build of the library, to be the large scenario's only baseline.")
  private @Nullable Path otherJar;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  private final CommandLine commandLine = new CommandLine(this);

  private Main() {}

  /** Runs the named scenarios, or the default ones. */
  public static void main(String[] arguments) {
    CommandLine commandLine = new Main().commandLine;
    commandLine
        .getCommandSpec()
        .usageMessage()
        .footer(SCENARIOS.stream().map(Main::helpLine).toArray(String[]::new));
    System.exit(commandLine.execute(arguments));
  }

  @Override
  public Integer call() throws Exception {
    List<Scenario> chosen =
        names.isEmpty()
            ? SCENARIOS.stream().filter(Scenario::runsByDefault).toList()
            : names.stream().map(this::named).toList();
    for (Path file : files) {
      if (!Files.isRegularFile(file)) {
        throw new ParameterException(commandLine, file + " is not a file");
      }
    }
    System.out.printf(
        "JDK %s, %s %s, %d cores shared with the server.%n"
            + "A ratio is how many times as fast the first line is: the median of paired rounds,"
            + " then their middle half.%n",
        Runtime.version(),
        System.getProperty("os.name"),
        System.getProperty("os.arch"),
        Runtime.getRuntime().availableProcessors());
    for (Scenario scenario : chosen) {
      System.out.printf("%n== %s: %s%n", scenario.name(), scenario.description());
      scenario.run(new Bench(effort, files, otherJar));
    }
    return 0;
  }

  private Scenario named(String name) {
    return SCENARIOS.stream()
        .filter(scenario -> scenario.name().equals(name))
        .findAny()
        .orElseThrow(() -> new ParameterException(commandLine, "No scenario is named " + name));
  }

  private static String helpLine(Scenario scenario) {
    String name = scenario.name() + (scenario.runsByDefault() ? "" : " *");
    return String.format("  %-12s %s", name, scenario.description());
  }
}
