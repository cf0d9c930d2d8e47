package dev.cellguard.bench;

import dev.cellguard.testing.EmbeddedHBase;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.conf.Configuration;

/**
 * What a scenario is given.
 *
 * @param effort the factor on every scenario's usual number of rounds
 * @param files real files to measure besides the made-up values
 */
record Bench(double effort, List<Path> files) {
  /** Returns a fresh stock configuration for the run's server, which starts on first use. */
  Configuration configuration() {
    return EmbeddedHBase.shared().configuration();
  }

  /** Starts a comparison that usually takes the given number of rounds. */
  Comparison compare(String title, int usualRounds) {
    return new Comparison(title, (int) Math.max(1, Math.round(usualRounds * effort)));
  }

  /** Ends the run when a contender has answered wrongly, since its time would mean nothing. */
  static void verify(boolean right, String what) {
    if (!right) {
      throw new IllegalStateException("Wrong answer: " + what);
    }
  }
}
