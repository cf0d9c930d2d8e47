package dev.cellguard.bench;

import dev.cellguard.testing.SampleData;
import java.time.Duration;
import org.apache.hadoop.conf.Configuration;

/** Large values where the network is the limit. */
final class LinkScenario implements Scenario {
  @Override
  public String name() {
    return "link";
  }

  @Override
  public String description() {
    return "the same over a 1 Gbit/s link";
  }

  @Override
  public void run(Bench bench) throws Exception {
    // The link's own pace makes these timings steady.
    Bench brief = new Bench(bench.effort() / 2, bench.files(), bench.otherJar());
    try (Link link = new Link(1, Duration.ZERO)) {
      Configuration conf = link.through(bench.configuration());
      LargeScenario.measure(brief, conf, "logs", SampleData.logs(LargeScenario.VALUE_BYTES, 1));
      LargeScenario.measure(brief, conf, "JSON", SampleData.json(LargeScenario.VALUE_BYTES, 1));
    }
  }
}
