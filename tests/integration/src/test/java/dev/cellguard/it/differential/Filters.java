package dev.cellguard.it.differential;

import dev.cellguard.internal.compat.ClientVersion;
import dev.cellguard.it.differential.Schema.Slot;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.apache.hadoop.hbase.CompareOperator;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Query;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.filter.BigDecimalComparator;
import org.apache.hadoop.hbase.filter.BinaryComparator;
import org.apache.hadoop.hbase.filter.BinaryComponentComparator;
import org.apache.hadoop.hbase.filter.BinaryPrefixComparator;
import org.apache.hadoop.hbase.filter.BitComparator;
import org.apache.hadoop.hbase.filter.ByteArrayComparable;
import org.apache.hadoop.hbase.filter.ColumnCountGetFilter;
import org.apache.hadoop.hbase.filter.ColumnPaginationFilter;
import org.apache.hadoop.hbase.filter.ColumnPrefixFilter;
import org.apache.hadoop.hbase.filter.ColumnRangeFilter;
import org.apache.hadoop.hbase.filter.ColumnValueFilter;
import org.apache.hadoop.hbase.filter.DependentColumnFilter;
import org.apache.hadoop.hbase.filter.FamilyFilter;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.filter.FilterList;
import org.apache.hadoop.hbase.filter.FirstKeyOnlyFilter;
import org.apache.hadoop.hbase.filter.FirstKeyValueMatchingQualifiersFilter;
import org.apache.hadoop.hbase.filter.FuzzyRowFilter;
import org.apache.hadoop.hbase.filter.InclusiveStopFilter;
import org.apache.hadoop.hbase.filter.KeyOnlyFilter;
import org.apache.hadoop.hbase.filter.LongComparator;
import org.apache.hadoop.hbase.filter.MultiRowRangeFilter;
import org.apache.hadoop.hbase.filter.MultiRowRangeFilter.RowRange;
import org.apache.hadoop.hbase.filter.MultipleColumnPrefixFilter;
import org.apache.hadoop.hbase.filter.NullComparator;
import org.apache.hadoop.hbase.filter.PageFilter;
import org.apache.hadoop.hbase.filter.PrefixFilter;
import org.apache.hadoop.hbase.filter.QualifierFilter;
import org.apache.hadoop.hbase.filter.RandomRowFilter;
import org.apache.hadoop.hbase.filter.RegexStringComparator;
import org.apache.hadoop.hbase.filter.RowFilter;
import org.apache.hadoop.hbase.filter.SingleColumnValueExcludeFilter;
import org.apache.hadoop.hbase.filter.SingleColumnValueFilter;
import org.apache.hadoop.hbase.filter.SkipFilter;
import org.apache.hadoop.hbase.filter.SubstringComparator;
import org.apache.hadoop.hbase.filter.TimestampsFilter;
import org.apache.hadoop.hbase.filter.ValueFilter;
import org.apache.hadoop.hbase.filter.WhileMatchFilter;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.hbase.util.Pair;

/** Random trees of every stock filter and comparator. */
final class Filters {
  static final List<CompareOperator> OPERATORS =
      Arrays.stream(CompareOperator.values()).filter(op -> op != CompareOperator.NO_OP).toList();

  private static final List<String> PATTERNS =
      List.of(
          "north", "south$", "^k{64}z", "^QUIZ.*south", "quiz", "^[^w]{0,70}$", "(north|QUIZ)\\z");

  private static final int DEPTH = 2;

  private final Draw draw;
  private final Dice dice;
  private final byte[] row;
  private final boolean raw;
  private final boolean reversed;

  /**
   * Prepares filters for one read.
   *
   * @param row a row in the read's range, whose values serve as operands
   * @param read the read, which decides what HBase can safely be asked
   */
  Filters(Draw draw, byte[] row, Query read) {
    this.draw = draw;
    this.dice = draw.dice();
    this.row = row;
    this.raw = read instanceof Scan scan && scan.isRaw();
    this.reversed = read instanceof Scan scan && scan.isReversed();
  }

  static boolean canEndScanOnAnyRow(Filter filter) {
    if (filter instanceof FilterList list) {
      return list.getFilters().stream().anyMatch(Filters::canEndScanOnAnyRow);
    }
    return filter instanceof SkipFilter skip
        ? canEndScanOnAnyRow(skip.getFilter())
        : filter instanceof WhileMatchFilter || filter instanceof ColumnCountGetFilter;
  }

  Filter any() throws IOException {
    return tree(DEPTH);
  }

  /** A filter on which HBase does not crash in this row, which is settled by trying it. */
  Filter harmless() throws IOException {
    while (true) {
      Filter filter = any();
      if (isHarmless(draw, new Get(row).setFilter(filter).setLoadColumnFamiliesOnDemand(false))) {
        return filter;
      }
    }
  }

  static boolean isHarmless(Draw draw, Get trial) throws IOException {
    Table plain = draw.tables().plain().table();
    return draw.findings().next(() -> Operation.outcome(() -> plain.exists(trial)))
        instanceof Boolean;
  }

  private Filter tree(int depth) throws IOException {
    int shape = depth == 0 ? 100 : dice.below(100);
    if (shape < 18 * depth) {
      List<Filter> members = new ArrayList<>();
      for (int left = dice.oneOf(List.of(0, 1, 2, 2, 2, 2, 3, 3)); left > 0; left--) {
        members.add(tree(depth - 1));
      }
      return new FilterList(
          dice.percent(60) ? FilterList.Operator.MUST_PASS_ALL : FilterList.Operator.MUST_PASS_ONE,
          members);
    }
    if (shape < 18 * depth + 10) {
      return dice.coin() ? new SkipFilter(tree(depth - 1)) : new WhileMatchFilter(tree(depth - 1));
    }
    return switch (dice.below(10)) {
      case 0, 1 -> onRows();
      case 2, 3, 4 -> onColumns(depth == DEPTH);
      default -> onValues();
    };
  }

  private Filter onRows() {
    byte[] other = dice.coin() ? row : draw.row();
    // In a reversed scan a fuzzy filter can spin for ever on the server.
    return switch (dice.below(reversed ? 6 : 7)) {
      case 0 -> new RowFilter(dice.oneOf(OPERATORS), keyComparator(other));
      case 1 -> new PrefixFilter(Arrays.copyOf(other, 2));
      case 2 -> new InclusiveStopFilter(other);
      case 3 -> new PageFilter(dice.between(0, 3));
      case 4 -> new RandomRowFilter(dice.percent(80) ? 2 : -1);
      case 6 -> new FuzzyRowFilter(List.of(new Pair<>(other.clone(), new byte[] {0, 1, 0})));
      default ->
          new MultiRowRangeFilter(
              new ArrayList<>(
                  List.of(
                      new RowRange(other, true, Bytes.add(other, other), false),
                      new RowRange(Schema.ROWS.get(6), dice.coin(), Schema.ROWS.get(9), true))));
    };
  }

  @SuppressWarnings("deprecation") // Deprecated filters are still stock filters.
  private Filter onColumns(boolean alone) {
    byte[] qualifier = draw.qualifier();
    byte[] prefix = Arrays.copyOf(qualifier, Math.min(1, qualifier.length));
    int kind = dice.below(13);
    // Whether HBase shows a counting filter every family marker depends on where its blocks end.
    return switch (raw && (kind == 6 || kind == 7) ? 8 : kind) {
      case 0 -> new FamilyFilter(dice.oneOf(OPERATORS), keyComparator(draw.family()));
      case 1 -> new QualifierFilter(dice.oneOf(OPERATORS), keyComparator(qualifier));
      case 2 -> new ColumnPrefixFilter(prefix);
      case 3 -> new MultipleColumnPrefixFilter(new byte[][] {prefix, Bytes.toBytes("do")});
      case 4 -> new ColumnRangeFilter(qualifier, dice.coin(), null, false);
      case 5 -> new ColumnRangeFilter(null, true, qualifier, dice.coin());
      case 6 -> new ColumnCountGetFilter(dice.between(0, 8));
      case 7 ->
          dice.coin()
              ? new ColumnPaginationFilter(dice.between(1, 4), dice.between(0, 6))
              : new ColumnPaginationFilter(dice.between(1, 4), qualifier);
      case 8 -> new FirstKeyOnlyFilter();
      case 9 -> {
        TreeSet<byte[]> wanted = new TreeSet<>(Bytes.BYTES_COMPARATOR);
        wanted.add(qualifier);
        // HBase 3 has removed it.
        yield ClientVersion.IS_HBASE_2
            ? new FirstKeyValueMatchingQualifiersFilter(wanted)
            : new FirstKeyOnlyFilter();
      }
      case 10 ->
          new TimestampsFilter(
              dice.repeat(1, 6, () -> draw.timeline().explicit(dice)),
              // A hint can uncover a surplus version, which a filter on the client is never shown.
              dice.coin() && alone);
      default -> new KeyOnlyFilter(dice.percent(70) && !hasMob());
    };
  }

  /**
   * Once a MOB value is flushed, HBase shows filters a random file name in its place. There is then
   * no answer to compare with, so filters read only the values that are too short to be moved.
   */
  private boolean hasMob() {
    return Schema.FAMILIES.stream().anyMatch(draw.tables()::isMob);
  }

  private Filter onValues() throws IOException {
    Slot slot = draw.slot(row);
    if (draw.tables().isMob(slot.family())) {
      slot = new Slot(row, slot.family(), Schema.COUNTER);
    }
    int shape = dice.below(12);
    if (shape < 4 && !hasMob()) {
      ByteArrayComparable comparator = comparatorForAnyValue(slot);
      return new ValueFilter(operatorFor(comparator), comparator);
    }
    ByteArrayComparable comparator = comparatorFor(slot);
    CompareOperator op = operatorFor(comparator);
    if (shape < 6) {
      return new ColumnValueFilter(slot.family(), slot.qualifier(), op, comparator);
    }
    // A put and a marker of one step share a timestamp on some runs, which this filter would show.
    if (shape == 6 && !raw) {
      return dice.coin()
          ? new DependentColumnFilter(slot.family(), slot.qualifier(), dice.coin())
          : new DependentColumnFilter(slot.family(), slot.qualifier(), dice.coin(), op, comparator);
    }
    SingleColumnValueFilter filter =
        shape == 7
            ? new SingleColumnValueExcludeFilter(slot.family(), slot.qualifier(), op, comparator)
            : new SingleColumnValueFilter(slot.family(), slot.qualifier(), op, comparator);
    filter.setFilterIfMissing(dice.coin());
    filter.setLatestVersionOnly(dice.percent(70));
    return filter;
  }

  /**
   * Three comparators fail on short values, such as the empty ones of delete markers, or read
   * whatever lies behind them in memory.
   */
  private ByteArrayComparable comparatorFor(Slot slot) throws IOException {
    if (!raw && slot.holds(Schema.COUNTER) && dice.coin()) {
      return new LongComparator(dice.below(6));
    }
    if (!raw && slot.holds(Schema.DOCUMENT) && dice.coin()) {
      return dice.percent(25)
          ? new BigDecimalComparator(BigDecimal.ONE)
          : new BinaryComponentComparator(Bytes.toBytes("kkk"), dice.oneOf(List.of(3, 61, 62, 70)));
    }
    return comparatorForAnyValue(slot);
  }

  private ByteArrayComparable comparatorForAnyValue(Slot slot) throws IOException {
    return switch (dice.below(12)) {
      case 0, 1, 2 -> new BinaryComparator(draw.operand(slot));
      case 3, 4 -> new BinaryPrefixComparator(draw.operand(slot));
      case 5 ->
          new BitComparator(
              draw.operand(slot), dice.oneOf(List.of(BitComparator.BitwiseOp.values())));
      case 6 -> new NullComparator();
      case 7, 8, 9 -> new SubstringComparator(dice.oneOf(Values.WORDS));
      default ->
          new RegexStringComparator(
              dice.oneOf(PATTERNS), Pattern.DOTALL | (dice.coin() ? Pattern.CASE_INSENSITIVE : 0));
    };
  }

  private ByteArrayComparable keyComparator(byte[] key) {
    return dice.coin()
        ? new BinaryComparator(key)
        : new BinaryPrefixComparator(Arrays.copyOf(key, Math.min(2, key.length)));
  }

  private CompareOperator operatorFor(ByteArrayComparable comparator) {
    boolean ordered =
        !(comparator instanceof SubstringComparator || comparator instanceof RegexStringComparator);
    if (dice.percent(ordered ? 50 : 5)) {
      return dice.oneOf(OPERATORS);
    }
    return dice.percent(65) ? CompareOperator.EQUAL : CompareOperator.NOT_EQUAL;
  }
}
