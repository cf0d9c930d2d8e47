package dev.cellguard.bench;

import dev.cellguard.testing.EmbeddedHBase;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Runs the real launcher, and other programs, against the run's server. */
final class Programs {
  private Programs() {}

  static Path dist() {
    return Path.of(
        Objects.requireNonNull(System.getenv("CELLGUARD_CHECKOUT"), "run ./dev bench"),
        "build",
        "dist");
  }

  static String quorum() {
    return "127.0.0.1:" + EmbeddedHBase.shared().zooKeeperPort();
  }

  static List<String> cellguard() {
    return List.of(
        dist().resolve("bin/cellguard").toString(),
        "--config=",
        "-Dhbase.zookeeper.quorum=" + quorum());
  }

  /** One whole run, which must succeed. */
  static Trial trial(List<String> program, String... arguments) {
    List<String> command = new ArrayList<>(program);
    command.addAll(List.of(arguments));
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .redirectError(ProcessBuilder.Redirect.INHERIT);
    return Trial.of(round -> Bench.verify(builder.start().waitFor() == 0, "the exit code"));
  }
}
