package dev.cellguard.jobs.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.cellguard.internal.codec.NativeLibrary;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TableTallyTest {
  private static final Plan PLAN =
      new Plan(
          "t",
          List.of(new Plan.Family("f", false)),
          new TableAudit.Limit(10 << 20, "test", 0.8),
          false);

  @BeforeAll
  static void loadTheCore() throws IOException {
    NativeLibrary.load();
  }

  @Test
  void regionsAddUpToTheSameInAnyOrder() throws IOException {
    Random random = new Random(1);
    Audit.Options options = new Audit.Options(1, 1, 5, 7, Audit.Reads.UNKNOWN);
    for (int round = 0; round < 50; round++) {
      TableTally whole = new TableTally(PLAN, options);
      List<TableTally> regions =
          new ArrayList<>(Stream.generate(() -> new TableTally(PLAN, options)).limit(4).toList());
      for (int row = random.nextInt(300); row >= 0; row--) {
        String column = "c" + random.nextInt(20);
        // Few sizes, so that the largest cells tie.
        int size = random.nextInt(4) << (5 * random.nextInt(3));
        see(whole, row, column, size);
        see(regions.get(random.nextInt(4)), row, column, size);
      }
      Collections.shuffle(regions, random);
      TableTally sum = new TableTally(PLAN, options);
      regions.forEach(sum::add);

      assertThat(sum.result()).isEqualTo(whole.result());
    }
  }

  @Test
  void percentilesAreWithinHalfAPercentAtEveryScale() throws IOException {
    Random random = new Random(2);
    for (int bits = 1; bits <= 30; bits++) {
      int[] sizes = random.ints(1000, 0, 1 << bits).toArray();
      TableTally tally = new TableTally(PLAN, Audit.Options.DEFAULTS);
      for (int row = 0; row < sizes.length; row++) {
        see(tally, row, "c", sizes[row]);
      }
      Arrays.sort(sizes);

      TableAudit.Sizes found = tally.result().sizes();
      assertThat(found.p50Bytes()).isCloseTo(sizes[499], withinPercentage(0.5));
      assertThat(found.p99Bytes()).isCloseTo(sizes[989], withinPercentage(0.5));
      assertThat(found.maxBytes()).isEqualTo(sizes[999]);
      assertThat(found.histogram().stream().mapToLong(TableAudit.Bucket::cells).sum())
          .isEqualTo(1000);
      for (TableAudit.Bucket bucket : found.histogram()) {
        assertThat(bucket.cells())
            .isEqualTo(
                Arrays.stream(sizes)
                    .filter(size -> size >= bucket.fromBytes() && size < bucket.belowBytes())
                    .count());
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "1048576,  0,   UNKNOWN, leave,          false",
    "1048577,  9,   POINT,   chunk,          false",
    "20971520, 99,  UNKNOWN, chunk,          false",
    "20971521, 99,  UNKNOWN, external,       false",
    "3000000,  1,   UNKNOWN, chunk,          true",
    "3000000,  1,   SCAN,    chunk,          false",
    "3000000,  1,   POINT,   another-engine, true"
  })
  void adviceFollowsTheLargestAndTheMean(
      int largest, int emptyCells, Audit.Reads reads, String verdict, boolean speaksOfTheMean)
      throws IOException {
    TableTally tally = new TableTally(PLAN, new Audit.Options(1, 1, 1, 1, reads));
    for (int row = 0; row <= emptyCells; row++) {
      see(tally, row, "c", row == 0 ? largest : 0);
    }

    TableAudit.Advice advice = tally.result().advice();
    assertThat(advice.verdict()).isEqualTo(verdict);
    assertThat(advice.details().toString().contains("The mean value")).isEqualTo(speaksOfTheMean);
  }

  @ParameterizedTest
  @CsvSource({"12, 12, 0, true", "40, 12, 0, false", "12, 12, 13, false", "0, 0, 0, false"})
  void chunksThatDoNotCompressAreAdvisedToGoToTheExternalStore(
      long valueMib, long chunkMib, long plainMib, boolean toRoot) {
    Map<Form, TableAudit.Stored> stored =
        Map.of(
            Form.CHUNKS, new TableAudit.Stored(1, valueMib << 20, chunkMib << 20, chunkMib << 20),
            Form.PLAIN,
                new TableAudit.Stored(plainMib << 10, plainMib << 20, plainMib << 20, 1024));

    String details =
        Advisor.advise(
                new SizeTally().result(),
                form -> stored.getOrDefault(form, new TableAudit.Stored(0, 0, 0, 0)),
                0,
                PLAN,
                Audit.Options.DEFAULTS)
            .details()
            .toString();

    assertThat(details.contains("cellguard.external.threshold")).isEqualTo(toRoot);
  }

  @Test
  void aThrottleOwesTimeForBytesAndSavesUpOneSecondAtMost() {
    long second = 1_000_000_000;
    Throttle throttle = new Throttle(1000);

    assertThat(throttle.debtNanos(500, -7 * second)).isEqualTo(second / 2);
    assertThat(throttle.debtNanos(1500, -7 * second)).isEqualTo(2 * second);
    assertThat(throttle.debtNanos(3000, 60 * second)).isEqualTo(2 * second);
  }

  private static void see(TableTally tally, int row, String column, int size) throws IOException {
    tally.see(
        "f",
        new KeyValue(Bytes.toBytes(row), new byte[] {'f'}, Bytes.toBytes(column), 1, new byte[0]),
        size);
  }
}
