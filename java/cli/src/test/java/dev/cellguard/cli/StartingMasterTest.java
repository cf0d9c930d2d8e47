package dev.cellguard.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cellguard.internal.maintenance.Threads;
import dev.cellguard.testing.EmbeddedHBase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.FutureTask;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.coprocessor.MasterCoprocessor;
import org.apache.hadoop.hbase.coprocessor.MasterCoprocessorEnvironment;
import org.apache.hadoop.hbase.coprocessor.MasterObserver;
import org.apache.hadoop.hbase.coprocessor.ObserverContext;
import org.apache.hadoop.hbase.util.VersionInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StartingMasterTest {
  private static final String DIRECTORY_KEY = "test.brake.directory";

  /** Holds a new master before its last step, and leaves its address in a site file. */
  public static final class Brake implements MasterCoprocessor, MasterObserver {
    @Override
    public Optional<MasterObserver> getMasterObserver() {
      return Optional.of(this);
    }

    @Override
    public void preCreateTableAction(
        ObserverContext<MasterCoprocessorEnvironment> call,
        TableDescriptor table,
        RegionInfo[] regions)
        throws IOException {
      Configuration conf = call.getEnvironment().getConfiguration();
      Path directory = Path.of(conf.get(DIRECTORY_KEY));
      Shell.of(directory, conf);
      Files.writeString(directory.resolve("held"), "");
      while (!Files.exists(directory.resolve("go"))) {
        Threads.sleep(Duration.ofMillis(20));
      }
    }
  }

  @Test
  void aCommandWaitsForAMasterThatIsStillStarting(@TempDir Path directory) throws Exception {
    assumeTrue(
        VersionInfo.getMajorVersion(VersionInfo.getVersion()) == 2,
        "Only HBase 2 starts by making hbase:namespace, whose absence a command could trip over");
    Map<String, String> settings =
        Map.of(
            "hbase.coprocessor.master.classes",
            Brake.class.getName(),
            DIRECTORY_KEY,
            directory.toString());
    FutureTask<EmbeddedHBase> starting = new FutureTask<>(() -> EmbeddedHBase.start(settings));
    new Thread(starting).start();
    Launcher.Outcome outcome;
    try {
      outcome =
          Launcher.run(
              directory,
              """
              until [ -e held ]; do sleep 0.05; done
              cellguard verify 2>err &
              until [ -s err ]; do sleep 0.05; done
              touch go; wait $!
              """);
    } finally {
      Files.writeString(directory.resolve("go"), "");
      starting.get().close();
    }

    assertThat(directory.resolve("err"))
        .hasContent("cellguard: waiting for the master, which is still starting");
    assertThat(outcome.status()).isZero();
    assertThat(outcome.out()).containsPattern("values +0");
  }
}
