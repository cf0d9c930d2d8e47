package dev.cellguard.jobs.gc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cellguard.internal.maintenance.ObjectId;
import dev.cellguard.internal.maintenance.ObjectRoot;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class SpillFileTest {
  @Test
  void everyEntryComesBackInItsShardAcrossPages() throws IOException {
    UUID owner = new UUID(1, 2);
    Random random = new Random(1);
    Map<ObjectId, Long> entries = new HashMap<>();
    try (SpillFile spill = new SpillFile(owner)) {
      for (long number = 0; number < 300_000; number++) {
        ObjectId id = new ObjectId(owner, random.nextLong(), random.nextLong());
        entries.put(id, number);
        spill.add(id, number);
      }
      for (int index = 0; index < ObjectRoot.SHARDS; index++) {
        int shard = index;
        spill.forEach(
            shard,
            (id, number) -> assertThat(id.shard() == shard && entries.remove(id, number)).isTrue());
      }
    }
    assertThat(entries).isEmpty();
  }
}
