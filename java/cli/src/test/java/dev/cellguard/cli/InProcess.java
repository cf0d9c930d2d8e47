package dev.cellguard.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cellguard.cli.Launcher.Outcome;
import dev.cellguard.testing.EmbeddedHBase;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.stream.Stream;

/** Runs the command in this JVM, which spares a test the seconds that {@link Launcher} takes. */
final class InProcess {
  private InProcess() {}

  static Outcome run(EmbeddedHBase server, String... arguments) {
    String quorum = "-Dhbase.zookeeper.quorum=127.0.0.1:" + server.zooKeeperPort();
    return run(Stream.concat(Stream.of(quorum), Stream.of(arguments)).toList());
  }

  /** Ignores {@code HBASE_CONF_DIR}, so that no test reaches a developer's own cluster. */
  static synchronized Outcome run(List<String> arguments) {
    PrintStream out = System.out;
    PrintStream err = System.err;
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    System.setOut(new PrintStream(printed, true, UTF_8));
    System.setErr(new PrintStream(errors, true, UTF_8));
    try {
      String[] all =
          Stream.concat(Stream.of("--config="), arguments.stream()).toArray(String[]::new);
      return new Outcome(Main.run(all, null), printed.toString(UTF_8), errors.toString(UTF_8));
    } finally {
      System.setOut(out);
      System.setErr(err);
    }
  }
}
