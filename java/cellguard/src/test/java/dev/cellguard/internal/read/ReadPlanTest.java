package dev.cellguard.internal.read;

import static org.apache.hadoop.hbase.CompareOperator.EQUAL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cellguard.internal.codec.Marks;
import dev.cellguard.internal.codec.NativeLibrary;
import dev.cellguard.internal.config.Settings;
import dev.cellguard.internal.filter.StoredFilters;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.filter.SubstringComparator;
import org.apache.hadoop.hbase.filter.ValueFilter;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What the server is asked for a Get or Scan. */
class ReadPlanTest {
  private static final byte[] NAME = Bytes.toBytes("n");

  private final Settings settings;

  ReadPlanTest() throws IOException {
    NativeLibrary.load();
    settings = new Settings(new Configuration(false));
  }

  @Test
  void aReadOfNamedColumnsIsSentAsItIs() throws IOException {
    Get get = new Get(NAME).addColumn(NAME, NAME);
    assertThat(ReadPlan.of(get, settings).serverGet()).isSameAs(get);
    Scan scan = new Scan().addColumn(NAME, NAME);
    assertThat(ReadPlan.of(scan, settings, true).serverScan()).isSameAs(scan);
  }

  @Test
  void aGetThatCouldReachChunksHidesThemInACopy() throws IOException {
    Get reserved = new Get(NAME).addColumn(NAME, Marks.firstChunkQualifier());
    for (Get get : List.of(new Get(NAME), new Get(NAME).addFamily(NAME), reserved)) {
      Get sent = ReadPlan.of(get, settings).serverGet();
      assertThat(sent.getFilter()).isSameAs(StoredFilters.userColumns());
      assertThat(get.getFilter()).isNull();
    }
  }

  @Test
  void aPlainScanStartsWithoutAFilterAndIsWatched() throws IOException {
    ReadPlan plan = ReadPlan.of(new Scan(), settings, true);
    Scan sent = plan.serverScan();
    assertThat(sent.getFilter()).isNull();
    assertThat(sent.isNeedCursorResult()).isTrue();
    assertThat(sent.getAllowPartialResults()).isFalse();
    assertThat(plan.newWatch(sent)).isNotNull();
  }

  static Stream<Scan> unfitToStartOver() {
    return Stream.of(
        new Scan().setBatch(2),
        new Scan().setAllowPartialResults(true),
        new Scan().setScanMetricsEnabled(true),
        new Scan().setNeedCursorResult(true),
        new Scan().setAsyncPrefetch(true),
        new Scan().setMaxResultSize(64 << 20),
        new Scan().setRowOffsetPerColumnFamily(1));
  }

  @ParameterizedTest
  @MethodSource("unfitToStartOver")
  void anyOtherHidesChunksFromTheStart(Scan scan) throws IOException {
    ReadPlan plan = ReadPlan.of(scan, settings, true);
    assertThat(plan.serverScan().getFilter()).isSameAs(StoredFilters.userColumns());
    assertThat(plan.newWatch(scan)).isNull();
  }

  @Test
  void aScannerThatReadsPastCursorsIsFilteredFromTheStart() throws IOException {
    assertThat(ReadPlan.of(new Scan(), settings, false).serverScan().getFilter())
        .isEqualTo(StoredFilters.userColumns());
  }

  @Test
  void aRawScanThatCountsVersionsAndCellsNeverGetsAFilter() throws IOException {
    ReadPlan plan =
        ReadPlan.of(
            new Scan().setRaw(true).readVersions(2).setBatch(3).setLimit(5), settings, true);
    assertThat(plan.isReplayed()).isTrue();
    assertThat(plan.serverScan().getFilter()).isNull();
    assertThat(plan.serverScan().getLimit()).isNegative();
  }

  @Test
  void limitsAndVersionsMoveToTheClientWithTheFilter() throws IOException {
    Scan scan = new Scan().setFilter(needle()).setLimit(5).setMaxResultsPerColumnFamily(2);
    Scan sent = ReadPlan.of(scan, settings, true).serverScan();
    assertThat(sent.getLimit()).isNegative();
    assertThat(sent.getMaxResultsPerColumnFamily()).isNegative();
    assertThat(sent.getMaxVersions()).isEqualTo(Integer.MAX_VALUE);
    assertThat(sent.getCaching()).isEqualTo(5);
    assertThat(scan.getLimit()).isEqualTo(5);
  }

  @Test
  void anExistenceCheckThatTheClientJudgesFetchesCells() {
    ReadPlan plan =
        ReadPlan.of(new Get(NAME).setCheckExistenceOnly(true).setFilter(needle()), settings);
    assertThat(plan.serverGet().isCheckExistenceOnly()).isFalse();
    assertThat(plan.isAnswer(row(NAME, "needle"))).isFalse();
  }

  @Test
  void onlyAReplyOfPlainCellsIsTheAnswer() {
    ReadPlan plan = ReadPlan.of(new Get(NAME), settings);
    assertThat(plan.isAnswer(Result.EMPTY_RESULT)).isTrue();
    assertThat(plan.isAnswer(row(NAME, "x".repeat(200)))).isTrue();
    assertThat(plan.isAnswer(row(NAME, "x".repeat(Marks.PREVIEW_BYTES) + Marks.magic()))).isFalse();
    assertThat(plan.isAnswer(row(Marks.firstChunkQualifier(), "x"))).isFalse();
  }

  private static Filter needle() {
    return new ValueFilter(EQUAL, new SubstringComparator("needle"));
  }

  private static Result row(byte[] qualifier, String value) {
    return Result.create(List.of(new KeyValue(NAME, NAME, qualifier, Bytes.toBytes(value))));
  }
}
