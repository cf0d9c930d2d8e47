package dev.cellguard.bench;

/** A group of measurements that {@code ./dev bench NAME} runs. {@link Main} lists them all. */
interface Scenario {
  /** Returns the name that selects it on the command line. */
  String name();

  /** Returns one line on what it measures. */
  String description();

  /** Returns whether a run that names no scenario includes it. */
  default boolean runsByDefault() {
    return true;
  }

  /** Measures and prints. A wrong answer from any contender must throw. */
  void run(Bench bench) throws Exception;
}
