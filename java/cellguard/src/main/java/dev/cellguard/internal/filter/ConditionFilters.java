package dev.cellguard.internal.filter;

import dev.cellguard.internal.codec.Envelope;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.CompareOperator;
import org.apache.hadoop.hbase.filter.BinaryComparator;
import org.apache.hadoop.hbase.filter.BinaryPrefixComparator;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.filter.FilterList;
import org.apache.hadoop.hbase.filter.SkipFilter;
import org.apache.hadoop.hbase.filter.ValueFilter;

/** Rewrites a condition so that a server, which sees only envelopes, never passes it wrongly. */
public final class ConditionFilters {
  private ConditionFilters() {}

  /** An envelope that was read, and its true value on demand. */
  public interface Known {
    /** The cell as it is stored. */
    Cell stored();

    /** The cell with its true value. */
    Cell decode() throws IOException;

    /** The refusal to judge this cell. */
    IOException refusal(String why);
  }

  /**
   * A filter that gives each known envelope the verdict of its value, and that rejects the row on
   * meeting any other envelope.
   */
  public static Filter pinnedTo(Filter condition, List<? extends Known> envelopes)
      throws IOException {
    List<Filter> expected = new ArrayList<>();
    expected.add(StoredFilters.notEnvelope());
    for (Known envelope : envelopes) {
      byte[] start = Envelope.identityOf(envelope.stored());
      expected.add(new ValueFilter(CompareOperator.EQUAL, new BinaryPrefixComparator(start)));
    }
    return StoredFilters.hidingChunks(
        FilterTree.allOf(
            new SkipFilter(FilterTree.list(FilterList.Operator.MUST_PASS_ONE, expected)),
            FilterTree.allOf(FilterTree.mapLeaves(condition, leaf -> pin(leaf, envelopes)))));
  }

  private static Filter pin(Filter leaf, List<? extends Known> envelopes) throws IOException {
    ValueTest test = ValueTest.unsettled(leaf);
    if (test == null || envelopes.stream().noneMatch(envelope -> test.reads(envelope.stored()))) {
      return leaf;
    }
    List<Filter> ways = new ArrayList<>();
    ways.add(
        FilterTree.allOf(
            test.comparing(CompareOperator.NOT_EQUAL, StoredFilters.envelope()), leaf));
    for (Known envelope : envelopes) {
      if (!test.reads(envelope.stored())) {
        continue;
      }
      if (FilterKind.of(leaf) == FilterKind.RESHAPING_VALUE) {
        throw envelope.refusal(
            leaf.getClass().getSimpleName()
                + " cannot test a large value in a condition; use SingleColumnValueFilter");
      }
      if (test.passes(envelope.decode())) {
        BinaryComparator exactly = new BinaryComparator(CellUtil.cloneValue(envelope.stored()));
        ways.add(test.comparing(CompareOperator.EQUAL, exactly));
      }
    }
    return FilterTree.list(FilterList.Operator.MUST_PASS_ONE, ways);
  }
}
