package dev.cellguard.it.differential;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Supplier;

/** Seeded choices. Two dice with one seed build two equal operations that share no object. */
final class Dice {
  private final SplittableRandom random;

  Dice(long seed) {
    random = new SplittableRandom(seed);
  }

  long seed() {
    return random.nextLong();
  }

  int below(int bound) {
    return random.nextInt(bound);
  }

  /** Both ends are included. */
  int between(int low, int high) {
    return random.nextInt(low, high + 1);
  }

  boolean percent(int chance) {
    return below(100) < chance;
  }

  boolean coin() {
    return random.nextBoolean();
  }

  <T> T oneOf(List<T> choices) {
    return choices.get(below(choices.size()));
  }

  <T> List<T> distinct(List<T> choices, int count) {
    List<T> shuffled = new ArrayList<>(choices);
    Collections.shuffle(shuffled, new Random(seed()));
    return shuffled.subList(0, count);
  }

  <T> List<T> repeat(int low, int high, Supplier<T> next) {
    List<T> items = new ArrayList<>();
    for (int left = between(low, high); left > 0; left--) {
      items.add(next.get());
    }
    return items;
  }

  byte[] noise(int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return bytes;
  }
}
