package dev.cellguard.bench;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * Times one subject against its baselines. A machine's speed drifts far more than the differences
 * of interest, so every round runs each contender once, in shuffled order, and a ratio is only ever
 * taken between times of the same round. Unmeasured rounds come first, to warm both JVMs.
 */
final class Comparison {
  private static final int MIN_WARM_UP_ROUNDS = 2;

  private record Contender(String name, Trial trial, List<Long> nanos) {}

  private final String title;
  private final int rounds;
  private final List<Contender> contenders = new ArrayList<>();
  private double amount = 1;
  private String unit = "rounds";
  private boolean showsTimes;

  Comparison(String title, int rounds) {
    this.title = title;
    this.rounds = rounds;
  }

  /** Says how much one trial does, such as 50 "gets", for the rates in the report. */
  Comparison each(double amountPerTrial, String unitName) {
    amount = amountPerTrial;
    unit = unitName;
    return this;
  }

  /** Reports the time of one trial in place of a rate. */
  Comparison inMilliseconds() {
    showsTimes = true;
    return this;
  }

  /** Adds a contender. The first is the subject and the others are its baselines. */
  Comparison add(String name, Trial trial) {
    contenders.add(new Contender(name, trial, new ArrayList<>()));
    return this;
  }

  /** How many of the first rounds are not measured. */
  int warmUpRounds() {
    return Math.max(MIN_WARM_UP_ROUNDS, rounds / 3);
  }

  /** Runs the rounds and prints the outcome. */
  void run() throws Exception {
    System.out.print(measure());
  }

  /** Runs the rounds and returns the outcome as lines of text. */
  String measure() throws Exception {
    int warmUpRounds = warmUpRounds();
    Random random = new Random(0);
    List<Contender> order = new ArrayList<>(contenders);
    for (int round = 0; round < warmUpRounds + rounds; round++) {
      // Reversing every other round puts each contender ahead of each other equally often.
      if (round % 2 == 0) {
        Collections.shuffle(order, random);
      } else {
        Collections.reverse(order);
      }
      for (Contender contender : order) {
        long nanos = contender.trial().nanos(round);
        if (round >= warmUpRounds) {
          contender.nanos().add(nanos);
        }
      }
    }
    return report();
  }

  private String report() {
    Contender subject = contenders.get(0);
    StringBuilder text = new StringBuilder();
    text.append(
        String.format(Locale.ROOT, "%-34s %-10s %s%n", title, subject.name(), rate(subject)));
    for (Contender baseline : contenders.subList(1, contenders.size())) {
      Quartiles ratio =
          Quartiles.of(
              IntStream.range(0, rounds)
                  .mapToDouble(i -> (double) baseline.nanos().get(i) / subject.nanos().get(i)));
      text.append(
              String.format(Locale.ROOT, "%-34s %-10s %-20s", "", baseline.name(), rate(baseline)))
          .append(
              String.format(
                  Locale.ROOT,
                  " %5.2fx (%.2f to %.2f)%n",
                  ratio.median(),
                  ratio.lower(),
                  ratio.upper()));
    }
    return text.toString();
  }

  private String rate(Contender contender) {
    double nanos = Quartiles.of(contender.nanos().stream().mapToDouble(n -> n)).median();
    return showsTimes
        ? String.format(Locale.ROOT, "%,10.0f ms", nanos / 1e6)
        : String.format(Locale.ROOT, "%,10.0f %s/s", amount * 1e9 / nanos, unit);
  }
}
