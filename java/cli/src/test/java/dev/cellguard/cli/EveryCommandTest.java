package dev.cellguard.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonParser;
import dev.cellguard.cli.Launcher.Outcome;
import dev.cellguard.cli.command.ExitCode;
import dev.cellguard.testing.EmbeddedHBase;
import dev.cellguard.testing.ScratchTable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** What holds for every subcommand. A new one is tested as soon as {@link Main} lists it. */
class EveryCommandTest {
  private static final Pattern SHELL_WORD = Pattern.compile("'([^']*)'|\\S+");

  private static final Set<String> NEED_NO_TABLE = Set.of("daily", "presplit", "balance");

  private static Connection stock;
  private static ScratchTable scratch;

  @TempDir private static Path directory;

  @BeforeAll
  static void createTable() throws IOException {
    stock = ConnectionFactory.createConnection(EmbeddedHBase.shared().configuration());
    scratch = ScratchTable.create(stock);
    try (Table table = stock.getTable(scratch.name())) {
      table.put(
          new Put(Bytes.toBytes("row\1"))
              .addColumn(ScratchTable.family(), Bytes.toBytes("q"), new byte[1]));
    }
    Files.writeString(directory.resolve("file"), "value");
  }

  @AfterAll
  static void dropTable() throws IOException {
    scratch.close();
    stock.close();
  }

  static Set<String> commands() {
    return new Main().commandLine().getSubcommands().keySet();
  }

  @ParameterizedTest
  @MethodSource("commands")
  void helpHasAnExampleThatParsesAndTheExitCodes(String command) throws IOException {
    Outcome help = InProcess.run(List.of(command, "--help"));
    String manual =
        Files.readString(Path.of(System.getProperty("cellguard.test.root"), "docs", "cli.md"));

    assertThat(help.status()).isZero();
    assertThat(help.out()).contains("--json", "Example:\n  cellguard ");
    assertThat(manual).containsPattern("\\| \\[?`" + command + "[ `]");
    for (ExitCode code : ExitCode.values()) {
      assertThat(help.out()).containsPattern(code.number() + " +" + code.meaning());
      assertThat(manual).contains("\n| " + code.number() + " | ");
    }
    String example = help.out().split("Example:\n  cellguard ", 2)[1].lines().findFirst().get();
    String[] words =
        SHELL_WORD
            .matcher(example)
            .results()
            .map(word -> word.group(1) == null ? word.group() : word.group(1))
            .toArray(String[]::new);
    assertThat(new Main().commandLine().parseArgs(words).subcommand().commandSpec().name())
        .isEqualTo(command);
  }

  @ParameterizedTest
  @MethodSource("commands")
  void jsonIsOneObjectAndRowsAreSpeltAsInTheShell(String command) {
    Outcome outcome = run(command, scratch.name().toString(), "--json");

    // The doctor may find what other tests have done to the shared server.
    assertThat(outcome.status()).as(outcome.err()).isIn(0, command.equals("doctor") ? 7 : 0);
    assertThat(outcome.out()).hasLineCount(1);
    Map<String, ?> report = JsonParser.parseString(outcome.out()).getAsJsonObject().asMap();
    assertThat(report).isNotEmpty();
    if (spec(command).positionalParameters().stream().anyMatch(p -> p.paramLabel().equals("ROW"))) {
      assertThat(report.get("row")).hasToString("\"row\\\\x01\"");
    }
  }

  static Stream<String> commandsOnAnExistingTable() {
    return commands().stream().filter(command -> !NEED_NO_TABLE.contains(command));
  }

  @ParameterizedTest
  @MethodSource("commandsOnAnExistingTable")
  void aWrongTableGetsOneLine(String command) {
    assertThat(run(command, "absent"))
        .isEqualTo(new Outcome(3, "", "cellguard: no such table: absent\n"));
    Outcome illegal = run(command, "a b");
    assertThat(illegal.err()).startsWith("cellguard: bad table name").hasLineCount(1);
    assertThat(illegal.status()).isEqualTo(2);
  }

  @ParameterizedTest
  @MethodSource("commands")
  void aSilentClusterGetsOneLine(String command) throws IOException {
    try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String address = "127.0.0.1:" + silent.getLocalPort();
      List<String> arguments =
          new ArrayList<>(
              List.of(
                  "--connect-timeout=1",
                  "-Dhbase.zookeeper.quorum=" + address,
                  // The abandoned attempt must not go on knocking at a port that is ours no more.
                  "-Dzookeeper.recovery.retry=0",
                  "-Dhbase.client.retries.number=0"));
      arguments.addAll(arguments(command, "t"));

      Outcome outcome = InProcess.run(arguments);

      assertThat(outcome.err())
          .startsWith("cellguard: cannot reach HBase at " + address)
          .hasLineCount(1);
      assertThat(outcome.status()).isEqualTo(4);
      assertThat(outcome.out()).isEmpty();
    }
  }

  private static Outcome run(String command, String table, String... options) {
    return InProcess.run(
        EmbeddedHBase.shared(),
        Stream.concat(arguments(command, table).stream(), Stream.of(options))
            .toArray(String[]::new));
  }

  private static List<String> arguments(String command, String table) {
    List<String> arguments = new ArrayList<>(List.of(command));
    spec(command).positionalParameters().forEach(p -> arguments.add(valueFor(p, table)));
    for (OptionSpec option : spec(command).options()) {
      if (option.required()) {
        arguments.add(option.longestName() + "=" + valueFor(option, table));
      }
    }
    if (command.equals("presplit")) {
      arguments.add("--hashed=hex");
    }
    return arguments;
  }

  private static String valueFor(ArgSpec argument, String table) {
    return switch (argument.paramLabel()) {
      case "TABLE", "PREFIX" -> table;
      case "F" -> "f";
      case "N", "DAYS" -> "1";
      case "ROW" -> "row\\x01";
      case "COLUMN" -> "f:q";
      case "FILE" -> directory.resolve("file").toString();
      default -> throw new AssertionError("Give this test a value for " + argument.paramLabel());
    };
  }

  private static CommandSpec spec(String command) {
    CommandLine subcommand = new Main().commandLine().getSubcommands().get(command);
    return subcommand.getCommandSpec();
  }
}
