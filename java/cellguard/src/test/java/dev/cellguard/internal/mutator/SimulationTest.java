package dev.cellguard.internal.mutator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cellguard.internal.table.Guard;
import java.io.IOException;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Drives the retry engine and both mutators through seeded schedules on a virtual clock. {@code
 * -Dcellguard.test.seed=N -Dcellguard.test.schedules=1} replays one.
 */
class SimulationTest {
  private static Guard guard;

  @BeforeAll
  static void start() throws IOException {
    Configuration conf = new Configuration(false);
    // No delete is then followed by a clean-up, which would run on real threads.
    conf.set("cellguard.write.tables", "none");
    guard = Guard.standalone(new Object(), conf);
  }

  @AfterAll
  static void stop() throws IOException {
    guard.close();
  }

  private static List<String> run(
      long seed, ModelCluster.Planted planted, Map<Schedule.Told, Integer> tally) {
    try {
      return new Schedule(guard, seed, planted).run(tally);
    } catch (IOException | RuntimeException | AssertionError e) {
      throw new AssertionError("Seed " + seed + ": " + e.getMessage(), e);
    }
  }

  @Test
  void noWriteIsLostRepeatedOrReorderedAndNoCallIsLate() {
    long first = Long.getLong("cellguard.test.seed", 0);
    int schedules = Integer.getInteger("cellguard.test.schedules", 10_000);
    Map<Schedule.Told, Integer> tally = new EnumMap<>(Schedule.Told.class);
    for (long seed = first; seed < first + schedules; seed++) {
      run(seed, ModelCluster.Planted.NONE, tally);
    }

    if (schedules >= 1_000) {
      assertThat(tally)
          .containsOnlyKeys(Schedule.Told.APPLIED, Schedule.Told.FAILED, Schedule.Told.UNKNOWN);
      assertThat(tally.values()).allMatch(count -> count > schedules / 10);
    }
  }

  @Test
  void aSeedReplaysItsSchedule() {
    for (long seed = 0; seed < 100; seed++) {
      assertThat(run(seed, ModelCluster.Planted.NONE, new HashMap<>()))
          .isEqualTo(run(seed, ModelCluster.Planted.NONE, new HashMap<>()));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "FRESH_NONCES, repeated",
    "LOSS_AS_ABSENCE, repeated|applied though reported as failed",
    "REVERSED_BATCHES, reordered",
    "DROPPED_WRITE, lost",
    "LATE_TIMERS, a call past its deadline|a call that ended late|a wait past its deadline"
  })
  void aPlantedFaultIsFound(ModelCluster.Planted planted, String violations) {
    assertThatThrownBy(
            () -> {
              for (long seed = 0; seed < 500; seed++) {
                run(seed, planted, new HashMap<>());
              }
            })
        .hasMessageMatching("Seed \\d+: (" + violations + "): .*");
  }
}
