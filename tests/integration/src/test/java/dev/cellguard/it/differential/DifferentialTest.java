package dev.cellguard.it.differential;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import dev.cellguard.it.differential.Tally.Topic;
import dev.cellguard.testing.EmbeddedHBase;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

class DifferentialTest {
  private static final long SEED = Long.getLong("cellguard.test.seed", 1);
  private static final int OPERATIONS = Integer.getInteger("cellguard.test.operations", 6000);

  /** Replays a single round of a run. */
  private static final int ONLY_ROUND = Integer.getInteger("cellguard.test.round", -1);

  /** Each round has two families, so this many rounds meet every kind. */
  private static final int ROUNDS_PER_CYCLE = FamilyKind.values().length / 2;

  private static final int STEPS = Math.min(2500, OPERATIONS / ROUNDS_PER_CYCLE);

  /** A round mostly waits for replies, so several share the server. */
  private static final int PARALLEL_ROUNDS = Integer.getInteger("cellguard.test.threads", 4);

  private static final int MOST_FAILED_ROUNDS = Integer.getInteger("cellguard.test.failures", 4);

  private final Tally tally = new Tally();
  private final List<String> failures = new CopyOnWriteArrayList<>();

  @Test
  void guardedTableAnswersAsPlainTableDoes() throws Exception {
    ExecutorService pool = Executors.newFixedThreadPool(PARALLEL_ROUNDS);
    try {
      for (Future<Object> round : pool.invokeAll(rounds())) {
        round.get();
      }
    } finally {
      pool.shutdownNow();
    }
    System.out.print(tally);
    if (!failures.isEmpty()) {
      fail(String.join("\n\n", failures));
    }

    assertThat(tally.kinds(Topic.PLACEMENTS)).contains("PLAIN", "INLINE", "CHUNKS");
    assertThat(tally.kinds(Topic.EVENTS))
        .contains("FLUSH", "MAJOR_COMPACTION", "split", "a write met a returned version");
    assertThat(tally.kinds(Topic.OUTCOMES)).contains("true", "false", "cells", "no cells");
    assertThat(tally.total(Topic.REFUSALS)).isLessThan(tally.total(Topic.OPERATIONS) / 20);
  }

  private List<Callable<Object>> rounds() {
    Dice dice = new Dice(SEED);
    List<FamilyKind> unused = new ArrayList<>();
    List<Callable<Object>> rounds = new ArrayList<>();
    while (rounds.size() * STEPS < OPERATIONS) {
      if (unused.isEmpty()) {
        unused.addAll(dice.distinct(List.of(FamilyKind.values()), FamilyKind.values().length));
      }
      int round = rounds.size();
      List<FamilyKind> kinds = List.of(unused.remove(0), unused.remove(0));
      long seed = dice.seed();
      rounds.add(
          () -> {
            if (failures.size() < MOST_FAILED_ROUNDS) {
              play(round, kinds, seed);
            }
            return round;
          });
    }
    return ONLY_ROUND < 0 ? rounds : List.of(rounds.get(ONLY_ROUND));
  }

  private void play(int round, List<FamilyKind> kinds, long seed) throws Exception {
    List<String> differences;
    try (Tables tables =
        new Tables(EmbeddedHBase.shared().configuration(), "round" + round, kinds)) {
      differences = new Round(tables, seed, tally).run(STEPS);
      if (differences.isEmpty()) {
        // After a difference a region may be stuck, and would never close.
        tables.drop();
      }
    }
    if (!differences.isEmpty()) {
      String failure =
          ("Families f and g are %s. Replay with -Dcellguard.test.seed=%d"
                  + " -Dcellguard.test.operations=%d -Dcellguard.test.round=%d%n%n%s")
              .formatted(kinds, SEED, OPERATIONS, round, String.join("\n\n", differences));
      // A long run shows it at once.
      System.out.println(failure);
      failures.add(failure);
    }
  }
}
