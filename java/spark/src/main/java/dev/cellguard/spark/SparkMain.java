package dev.cellguard.spark;

import dev.cellguard.cli.Main;

/** What spark-submit starts. It takes the arguments of the {@code cellguard} command. */
public final class SparkMain {
  private SparkMain() {}

  /** Runs one subcommand. */
  public static void main(String[] arguments) {
    int status;
    try (Executors executors = new Executors()) {
      status = Main.run(arguments, executors);
    }
    // YARN takes any call to exit for a failure.
    if (status != 0) {
      System.exit(status);
    }
  }
}
