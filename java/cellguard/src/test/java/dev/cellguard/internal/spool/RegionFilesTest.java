package dev.cellguard.internal.spool;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RegionFilesTest {
  private static final long UNFLAGGED = 0;
  private static final long STAMP_MS = 10;

  /** Flushes and compacts at random. A file is its creation time if it has the flag. */
  @Test
  void noHistoryThatCouldDropAMarkerPassesForSafe() {
    int safe = 0;
    for (int seed = 0; seed < 20_000; seed++) {
      Random random = new Random(seed);
      List<List<Long>> families =
          Stream.<List<Long>>generate(ArrayList::new).limit(1 + random.nextInt(2)).toList();
      boolean mayHaveDropped = false;
      for (long nowMs = 1 + random.nextInt(15); nowMs < 20; nowMs++) {
        List<Long> files = families.get(random.nextInt(families.size()));
        if (files.isEmpty() || random.nextInt(3) > 0) {
          files.add(UNFLAGGED);
          continue;
        }
        int from = random.nextInt(files.size());
        files.subList(from, random.nextInt(from, files.size()) + 1).clear();
        mayHaveDropped |= files.isEmpty() && nowMs >= STAMP_MS;
        files.add(from, files.isEmpty() ? nowMs : UNFLAGGED);
      }
      List<Long> all = families.stream().flatMap(List::stream).toList();
      long oldest = all.stream().filter(ms -> ms != UNFLAGGED).min(Long::compare).orElse(0L);

      if (new RegionFiles(0, families.size(), all.size(), oldest)
          .keptMarkersSince(STAMP_MS, true)) {
        safe++;
        assertThat(mayHaveDropped).as("seed %d", seed).isFalse();
      }
    }
    assertThat(safe).isGreaterThan(500);
  }

  @Test
  void aYoungerRegionOrOneFileOfAnExpiringFamilyShowsNothing() {
    assertThat(new RegionFiles(STAMP_MS + 1, 1, 0, 0).keptMarkersSince(STAMP_MS, true)).isFalse();
    assertThat(new RegionFiles(0, 1, 1, 0).keptMarkersSince(STAMP_MS, false)).isFalse();
    assertThat(new RegionFiles(0, 1, 1, 0).keptMarkersSince(STAMP_MS, true)).isTrue();
  }
}
