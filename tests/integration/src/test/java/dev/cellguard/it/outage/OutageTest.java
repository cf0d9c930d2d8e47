package dev.cellguard.it.outage;

import dev.cellguard.testing.MiniCluster;
import java.io.IOException;
import java.util.Map;
import org.apache.hadoop.hbase.coprocessor.CoprocessorHost;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.TestInstance;

/** Runs every case on one cluster, which is slow to start. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class OutageTest {
  private MiniCluster cluster;

  @BeforeAll
  void start() throws IOException {
    cluster =
        MiniCluster.start(
            2,
            Map.of(
                CoprocessorHost.REGION_COPROCESSOR_CONF_KEY,
                Saboteur.class.getName(),
                // A write that a test holds up must not hold up the probes too.
                "hbase.regionserver.handler.count",
                "30"));
    // It would move regions every five minutes, under whichever case was running.
    cluster.utility().getAdmin().balancerSwitch(false, true);
  }

  @AfterAll
  void stop() throws IOException {
    cluster.close();
  }

  @Nested
  class Waiting extends WaitingCases {
    Waiting() {
      super(OutageTest.this.cluster);
    }
  }

  @Nested
  class Failures extends FailureCases {
    Failures() {
      super(OutageTest.this.cluster);
    }
  }

  @Nested
  class Mutators extends MutatorCases {
    Mutators() {
      super(OutageTest.this.cluster);
    }
  }

  @Nested
  class Spooling extends SpoolCases {
    Spooling() {
      super(OutageTest.this.cluster);
    }
  }

  @Nested
  class Soak extends SoakCase {
    Soak() {
      super(OutageTest.this.cluster);
    }
  }
}
