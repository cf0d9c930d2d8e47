package dev.cellguard.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cellguard.internal.codec.WriteId;
import dev.cellguard.internal.external.Root;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SpillTest {
  @Test
  void everyEntryComesBackInItsShardAcrossPages() throws IOException {
    Random random = new Random(1);
    Map<WriteId, Long> entries = new HashMap<>();
    try (Spill spill = new Spill()) {
      for (long number = 0; number < 300_000; number++) {
        WriteId id = new WriteId(random.nextLong(), random.nextLong());
        entries.put(id, number);
        spill.add(id, number);
      }
      for (int index = 0; index < Root.SHARDS; index++) {
        int shard = index;
        spill.forEach(
            shard,
            (id, number) ->
                assertThat(Root.shardOf(id) == shard && entries.remove(id, number)).isTrue());
      }
    }
    assertThat(entries).isEmpty();
  }
}
