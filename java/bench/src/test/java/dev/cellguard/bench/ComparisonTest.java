package dev.cellguard.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;

class ComparisonTest {
  @Test
  void driftBetweenRoundsAndTheWarmUpLeaveTheRatioAlone() throws Exception {
    String report =
        new Comparison("work", 3)
            .each(10, "items")
            .add("subject", round -> round < 2 ? 1 : round * 1_000_000L)
            .add("baseline", round -> round * 2_500_000L)
            .measure();

    assertThat(report.lines().map(line -> line.strip().replaceAll(" +", " ")))
        .containsExactly(
            "work subject 3,333 items/s", "baseline 1,333 items/s 2.50x (2.50 to 2.50)");
  }

  @Test
  void quartilesInterpolate() {
    assertThat(Quartiles.of(DoubleStream.of(4, 1, 3, 2))).isEqualTo(new Quartiles(1.75, 2.5, 3.25));
  }
}
