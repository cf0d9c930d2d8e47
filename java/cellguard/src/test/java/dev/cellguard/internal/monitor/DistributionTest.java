package dev.cellguard.internal.monitor;

import static dev.cellguard.internal.monitor.Distribution.WINDOW_NANOS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

class DistributionTest {
  @Test
  void quantilesAreAtMostAThirtySecondTooHigh() {
    Random random = new Random(1);
    for (int bits = 1; bits <= 44; bits++) {
      long[] samples = random.longs(1000, 0, 1L << bits).sorted().toArray();
      Distribution distribution = new Distribution(0);
      Arrays.stream(samples).forEach(distribution::record);

      for (int rank : new int[] {1, 500, 990, 1000}) {
        long exact = samples[rank - 1];
        assertThat(distribution.quantile(rank / 1000.0, 0)).isBetween(exact, exact + exact / 32);
      }
    }
  }

  @Test
  void oldSamplesLeaveTheQuantilesButNotTheCount() {
    Distribution distribution = new Distribution(0);
    distribution.record(50);
    assertThat(distribution.quantile(1, WINDOW_NANOS)).isEqualTo(50);
    distribution.record(7);

    assertThat(distribution.quantile(1, 2 * WINDOW_NANOS)).isEqualTo(7);
    assertThat(distribution.quantile(1, 3 * WINDOW_NANOS)).isZero();
    assertThat(distribution.count()).isEqualTo(2);
  }
}
