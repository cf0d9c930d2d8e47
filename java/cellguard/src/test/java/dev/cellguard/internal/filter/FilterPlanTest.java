package dev.cellguard.internal.filter;

import static java.util.Objects.requireNonNull;
import static org.apache.hadoop.hbase.CompareOperator.EQUAL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cellguard.internal.codec.Marks;
import dev.cellguard.internal.codec.NativeLibrary;
import java.io.IOException;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.filter.BinaryComparator;
import org.apache.hadoop.hbase.filter.ColumnPrefixFilter;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.filter.FilterBase;
import org.apache.hadoop.hbase.filter.FilterList;
import org.apache.hadoop.hbase.filter.FirstKeyOnlyFilter;
import org.apache.hadoop.hbase.filter.KeyOnlyFilter;
import org.apache.hadoop.hbase.filter.PageFilter;
import org.apache.hadoop.hbase.filter.PrefixFilter;
import org.apache.hadoop.hbase.filter.SingleColumnValueFilter;
import org.apache.hadoop.hbase.filter.SkipFilter;
import org.apache.hadoop.hbase.filter.SubstringComparator;
import org.apache.hadoop.hbase.filter.ValueFilter;
import org.apache.hadoop.hbase.filter.WhileMatchFilter;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Which part of a filter the server runs, and which the client. */
class FilterPlanTest {
  private static final byte[] NAME = Bytes.toBytes("n");

  @BeforeAll
  static void load() throws IOException {
    NativeLibrary.load();
  }

  static Stream<Filter> settledByKeysOrThePreview() {
    return Stream.of(
        new PrefixFilter(NAME),
        new ColumnPrefixFilter(NAME),
        new FirstKeyOnlyFilter(),
        new KeyOnlyFilter(),
        equalTo(Marks.PREVIEW_BYTES),
        new SkipFilter(equalTo(1)),
        new FilterList(new PageFilter(3), equalTo(1)));
  }

  @ParameterizedTest
  @MethodSource("settledByKeysOrThePreview")
  void theServerRunsWhatAnEnvelopeCannotMislead(Filter filter) {
    FilterPlan plan = plan(filter);
    assertThat(plan.isReplayed()).isFalse();
    assertThat(plan.serverFilter()).isSameAs(filter);
    assertThat(plan.objection()).isNull();
  }

  @Test
  void anOperandLongerThanThePreviewIsJudgedOnTheClient() {
    FilterPlan plan = plan(equalTo(Marks.PREVIEW_BYTES + 1));
    assertThat(plan.isReplayed()).isTrue();
    assertThat(plan.ignoresValues()).isFalse();
  }

  @Test
  void theWiderFilterPassesEnvelopesAndStillJudgesPlainValues() throws IOException {
    FilterPlan plan = plan(cellsWithNeedle());
    assertThat(passes(plan, envelope())).isTrue();
    assertThat(passes(plan, "a needle")).isTrue();
    assertThat(passes(plan, "hay")).isFalse();
    assertThat(plan.needsAllVersions()).isTrue();
  }

  @Test
  void aRowTestNeedsOldVersionsOnlyIfItReadsThem() {
    SingleColumnValueFilter test = rowsWithNeedle();
    assertThat(plan(test).needsAllVersions()).isFalse();
    test.setLatestVersionOnly(false);
    assertThat(plan(test).needsAllVersions()).isTrue();
  }

  @Test
  void aPageIsCountedOnTheClientAndSeesTheRowsThatLaterTestsReject() {
    FilterPlan pageLast = plan(new FilterList(rowsWithNeedle(), new PageFilter(7)));
    assertThat(pageLast.rowsAhead()).isEqualTo(7);
    assertThat(FilterTree.nodes(requireNonNull(pageLast.serverFilter())))
        .noneMatch(PageFilter.class::isInstance);
    assertThat(plan(new FilterList(new PageFilter(7), rowsWithNeedle())).serverFilter()).isNull();
  }

  @Test
  void rowKeyTestsStayOnTheServerUnlessARejectedRowCouldEndTheScan() {
    Filter prefix = new PrefixFilter(NAME);
    Filter kept = plan(new FilterList(prefix, new SkipFilter(cellsWithNeedle()))).serverFilter();
    assertThat(FilterTree.conjuncts(requireNonNull(kept))).containsExactly(prefix);
    Filter whileMatch = new FilterList(new WhileMatchFilter(cellsWithNeedle()), prefix);
    assertThat(plan(whileMatch).serverFilter()).isNull();
  }

  @Test
  void aLimitForEachFamilyTakesARowTestOffTheServer() {
    FilterPlan plan = plan(rowsWithNeedle());
    assertThat(plan.serverFilter()).isNotNull();
    plan.limitFamilies();
    assertThat(plan.serverFilter()).isNull();
  }

  @Test
  void lengthsComeFromTheServerOnlyIfEveryCellGetsOne() {
    FilterPlan alone = plan(new KeyOnlyFilter(true));
    assertThat(alone.returnsLengths()).isTrue();
    assertThat(alone.isReplayed()).isFalse();
    FilterPlan either =
        plan(
            new FilterList(FilterList.Operator.MUST_PASS_ONE, new KeyOnlyFilter(true), equalTo(1)));
    assertThat(either.returnsLengths()).isFalse();
    assertThat(either.isReplayed()).isTrue();
  }

  @Test
  void aCustomFilterIsTrustedOnlyIfItIsListedAsBlind() {
    Filter custom = new Custom();
    assertThat(plan(custom).isReplayed()).isTrue();
    assertThat(plan(custom).objection()).contains(Custom.class.getName());
    FilterPlan blind = FilterPlan.of(custom, Set.of(Custom.class.getName()));
    assertThat(blind.serverFilter()).isSameAs(custom);
    assertThat(blind.objection()).isNull();
    assertThat(blind.ignoresChunks()).isFalse();
  }

  private static FilterPlan plan(Filter filter) {
    return FilterPlan.of(filter, Set.of());
  }

  private static Filter equalTo(int operandBytes) {
    return new ValueFilter(EQUAL, new BinaryComparator(new byte[operandBytes]));
  }

  private static Filter cellsWithNeedle() {
    return new ValueFilter(EQUAL, new SubstringComparator("needle"));
  }

  private static SingleColumnValueFilter rowsWithNeedle() {
    return new SingleColumnValueFilter(NAME, NAME, EQUAL, new SubstringComparator("needle"));
  }

  private static String envelope() {
    return "x".repeat(Marks.PREVIEW_BYTES) + Marks.magic();
  }

  private static boolean passes(FilterPlan plan, String value) throws IOException {
    Filter filter = requireNonNull(plan.serverFilter());
    filter.reset();
    Cell cell = new KeyValue(NAME, NAME, NAME, Bytes.toBytes(value));
    return filter.filterCell(cell) == Filter.ReturnCode.INCLUDE;
  }

  private static final class Custom extends FilterBase {}
}
