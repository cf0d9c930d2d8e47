package dev.cellguard.bench;

/** One contender's turn in a round. It times itself, so it can prepare and verify off the clock. */
@FunctionalInterface
interface Trial {
  /** Does the work of the given round, counted from 0, and returns the nanoseconds it took. */
  long nanos(int round) throws Exception;

  /** Returns a trial that times all of {@code work}. */
  static Trial of(Work work) {
    return round -> {
      long start = System.nanoTime();
      work.run(round);
      return System.nanoTime() - start;
    };
  }

  /** The work of one round. */
  @FunctionalInterface
  interface Work {
    void run(int round) throws Exception;
  }
}
