package dev.cellguard.it.dropin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cellguard.Cellguard;
import dev.cellguard.testing.ChildJvm;
import dev.cellguard.testing.EmbeddedHBase;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.BufferedMutatorParams;
import org.apache.hadoop.hbase.client.Connection;
import org.junit.jupiter.api.Test;

/** A stock mutator holds one buffer, so a program may have many of them in a small heap. */
class SmallHeapMutatorsTest extends Fixture {
  private static final int MUTATORS = 8;
  private static final int ROWS = 2_400;
  private static final int VALUE_BYTES = 100 << 10;

  @Override
  EmbeddedHBase server() {
    return EmbeddedHBase.shared();
  }

  @Test
  void aWriterThatOutrunsItsServerStaysWithinItsHeap() throws Exception {
    Process writer =
        ChildJvm.of(
                List.of("-Xmx128m", "-XX:+UseSerialGC", "-XX:+ExitOnOutOfMemoryError"),
                Writer.class,
                Integer.toString(server().zooKeeperPort()),
                name.toString())
            .redirectErrorStream(true)
            .start();
    closeLater(writer::destroyForcibly);
    String output = new String(writer.getInputStream().readAllBytes(), UTF_8);

    assertThat(writer.waitFor()).as(output).isZero();
    assertThat(requests()).hasSize(ROWS);
  }

  /** Writes twice its heap. No request leaves before the writer has had to wait. */
  static final class Writer {
    public static void main(String[] arguments) throws IOException {
      Configuration conf = HBaseConfiguration.create();
      conf.set(HConstants.ZOOKEEPER_QUORUM, "127.0.0.1:" + arguments[0]);
      ExecutorService pool = Executors.newSingleThreadExecutor();
      try (Connection connection = Cellguard.connect(conf)) {
        List<BufferedMutator> mutators = new ArrayList<>();
        for (int i = 0; i < MUTATORS; i++) {
          mutators.add(
              connection.getBufferedMutator(
                  new BufferedMutatorParams(TableName.valueOf(arguments[1])).pool(pool)));
        }
        Thread writer = Thread.currentThread();
        pool.execute(
            () -> {
              while (writer.getState() != Thread.State.TIMED_WAITING) {
                Thread.yield();
              }
            });
        for (int row = 0; row < ROWS; row++) {
          mutators.get(row % MUTATORS).mutate(put("r" + row, new byte[VALUE_BYTES]));
        }
        for (BufferedMutator mutator : mutators) {
          mutator.close();
        }
      } finally {
        pool.shutdown();
      }
    }
  }
}
