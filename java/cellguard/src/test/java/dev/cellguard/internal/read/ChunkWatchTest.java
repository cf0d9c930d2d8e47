package dev.cellguard.internal.read;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cellguard.internal.codec.Marks;
import dev.cellguard.internal.codec.NativeLibrary;
import dev.cellguard.internal.config.Settings;
import dev.cellguard.internal.filter.StoredFilters;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A scan that goes without a filter until it meets a chunk. */
class ChunkWatchTest {
  private static final byte[] NAME = Bytes.toBytes("n");

  @BeforeAll
  static void load() throws IOException {
    NativeLibrary.load();
  }

  @Test
  void aScanThatMeetsNoChunkNeedsNoOther() throws IOException {
    ChunkWatch watch = watch(new Scan());
    take(watch, 1, NAME);
    assertThat(watch.metChunks()).isFalse();
    assertThat(watch.nextScan()).isNull();
  }

  @Test
  void goesOnWithTheFilterAfterARowWithChunks() throws IOException {
    ChunkWatch watch = watch(new Scan());
    Scan next = meetChunk(watch, 1);
    assertStartsAfter(next, 1);
    assertThat(next.getFilter()).isSameAs(StoredFilters.userColumns());
    assertThat(next.isNeedCursorResult()).isFalse();
    take(watch, 2, NAME);
    assertThat(watch.nextScan()).as("after a stretch that the table's end cut short").isNull();
  }

  @Test
  void aCursorBeforeAnyRowStartsOverAtTheCallersStart() throws IOException {
    ChunkWatch watch = watch(new Scan().withStartRow(NAME));
    watch.noteCursor();
    Scan next = requireNonNull(watch.nextScan());
    assertThat(next.getStartRow()).isEqualTo(NAME);
    assertThat(next.includeStartRow()).isTrue();
    assertThat(next.getFilter()).isNotNull();
  }

  @Test
  void goesOnUnfilteredAfterAStretchAndTakesALongerOneNextTime() throws IOException {
    ChunkWatch watch = watch(new Scan());
    int stretch = meetChunk(watch, 0).getLimit();
    for (int row = 1; row <= stretch; row++) {
      take(watch, row, NAME);
    }
    Scan next = requireNonNull(watch.nextScan());
    assertStartsAfter(next, stretch);
    assertThat(next.getFilter()).isNull();
    assertThat(meetChunk(watch, stretch + 1).getLimit()).isGreaterThan(stretch);
  }

  @Test
  void endsAtAnInclusiveStopRow() throws IOException {
    ChunkWatch watch = watch(new Scan().withStopRow(Bytes.toBytes(1), true));
    take(watch, 1, Marks.firstChunkQualifier());
    assertThat(watch.nextScan()).isNull();
  }

  @Test
  void keepsTheCallersLimit() throws IOException {
    assertThat(meetChunk(watch(new Scan().setLimit(5)), 1).getLimit()).isEqualTo(5);
  }

  @Test
  void aRawScanAsksForEveryVersionOnceItHasTheFilter() throws IOException {
    Scan next = meetChunk(watch(new Scan().setRaw(true).readVersions(2)), 1);
    assertThat(next.getMaxVersions()).isEqualTo(Integer.MAX_VALUE);
  }

  private static ChunkWatch watch(Scan scan) throws IOException {
    ReadPlan plan = ReadPlan.of(scan, new Settings(new Configuration(false)), true);
    return requireNonNull(plan.newWatch(plan.serverScan()));
  }

  private static Scan meetChunk(ChunkWatch watch, int row) throws IOException {
    take(watch, row, Marks.firstChunkQualifier());
    assertThat(watch.metChunks()).isTrue();
    return requireNonNull(watch.nextScan());
  }

  private static void take(ChunkWatch watch, int row, byte[] qualifier) {
    Result stored = Result.create(List.of(new KeyValue(Bytes.toBytes(row), NAME, qualifier, NAME)));
    watch.inspect(stored);
    watch.count(stored);
  }

  private static void assertStartsAfter(Scan scan, int row) {
    assertThat(scan.getStartRow()).isEqualTo(Bytes.toBytes(row));
    assertThat(scan.includeStartRow()).isFalse();
  }
}
