package dev.cellguard.it.external;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cellguard.internal.codec.WriteId;
import dev.cellguard.jobs.gc.ObjectCollector.Options;
import dev.cellguard.jobs.gc.ObjectCollector.Peers;
import dev.cellguard.jobs.gc.ObjectCollector.Totals;
import dev.cellguard.testing.ChildJvm;
import dev.cellguard.testing.ScratchTable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.Test;

/** gc in a heap that could not hold the names of a million objects. */
@ReadsServerFiles
class ManyObjectsTest extends ExternalFixture {
  private static final int OBJECTS = FULL_SIZE ? 1_000_000 : 2000;

  @Test
  void halfAreReachedAndHalfPassThroughQuarantine() throws Exception {
    try (ScratchTable scratch = ScratchTable.create(stock)) {
      write(guarded, scratch.name(), put("first", external(1)));
      byte[] envelope = CellUtil.cloneValue(storedCell(scratch.name(), "first"));
      Path home = objectOf(scratch.name(), "first").getParent().getParent();
      byte[] owner = Bytes.fromHex(home.getFileName().toString());
      for (int shard = 0; shard < 256; shard++) {
        Files.createDirectories(home.resolve(Bytes.toHex(new byte[] {(byte) shard})));
      }
      try (BufferedMutator rows = stock.getBufferedMutator(scratch.name())) {
        for (int index = 1; index < OBJECTS; index++) {
          // The first digit says whether a cell names the object.
          String id = (index % 2) + WriteId.fresh().toString().substring(1);
          Files.createFile(home.resolve(id.substring(30)).resolve(id));
          if (index % 2 == 0) {
            rows.mutate(put(id, forged(envelope, owner, Bytes.fromHex(id))));
          }
        }
      }

      Process gc =
          ChildJvm.of(List.of("-Xmx48m"), ManyObjectsTest.class).redirectErrorStream(true).start();
      try (OutputStream settings = gc.getOutputStream()) {
        configuration().writeXml(settings);
      }
      assertThat(new String(gc.getInputStream().readAllBytes(), StandardCharsets.UTF_8))
          .contains(
              new Totals(OBJECTS, 0, OBJECTS / 2, 0, 0, 0, 0).toString(),
              new Totals(OBJECTS, 0, 0, 0, OBJECTS / 2, 0, 0).toString());
      try (Stream<Path> left = Files.walk(root).filter(Files::isRegularFile)) {
        assertThat(left.filter(file -> file.getFileName().toString().startsWith("0")).count())
            .isEqualTo(OBJECTS / 2);
      }
    }
  }

  public static void main(String[] arguments) throws IOException {
    Configuration conf = new Configuration();
    conf.addResource(System.in);
    for (int run = 0; run < 2; run++) {
      System.out.println(
          collect(conf, THREADS, new Options(Duration.ofMillis(1), Peers.REFUSE, true)));
    }
  }
}
