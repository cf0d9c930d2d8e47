package dev.cellguard.internal.filter;

import dev.cellguard.internal.compat.Phoenix;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.filter.FilterList;
import org.apache.hadoop.hbase.filter.KeyOnlyFilter;
import org.apache.hadoop.hbase.filter.MultipleColumnPrefixFilter;
import org.jspecify.annotations.Nullable;

/**
 * Filters of classes that are not HBase's own, and so may read any value.
 *
 * <p>Replaying one on the client is always right, but it transfers every cell in range. So a read
 * first lets the server run the filter {@linkplain #overPlainCells over the plain cells}, and that
 * answer stands if {@linkplain #envelopesInReach a second read} finds no envelope.
 */
public final class CustomFilters {
  /** Known by its identity, so that a caller's filter of the same shape is not taken for ours. */
  private static final Filter PLAIN_CELLS = StoredFilters.notEnvelope();

  private CustomFilters() {}

  /** Whether the filter has a custom part that may read values. */
  public static boolean mayReadValues(@Nullable Filter filter, Set<String> blindClasses) {
    return filter != null
        && FilterTree.nodes(filter).stream().anyMatch(node -> isOpaque(node, blindClasses));
  }

  /** The filter, kept from seeing any envelope. A server can run it whatever it is made of. */
  public static Filter overPlainCells(Filter filter) {
    return FilterTree.allOf(PLAIN_CELLS, FilterTree.allOf(filter));
  }

  /**
   * Passes the keys of the envelopes that a server could have shown to the filter.
   *
   * @param qualifiers the only columns that are read, or none for all
   */
  public static Filter envelopesInReach(Filter filter, List<byte[]> qualifiers) {
    List<Filter> tests = new ArrayList<>();
    for (Filter conjunct : FilterTree.conjuncts(filter)) {
      if (FilterKind.of(conjunct) == FilterKind.ROW_KEY) {
        tests.add(conjunct);
      }
    }
    if (!qualifiers.isEmpty()) {
      tests.add(
          FilterTree.allOf(new MultipleColumnPrefixFilter(qualifiers.toArray(new byte[0][]))));
    }
    tests.add(StoredFilters.envelopes());
    tests.add(new KeyOnlyFilter());
    return FilterTree.list(FilterList.Operator.MUST_PASS_ALL, tests);
  }

  static boolean isOverPlainCells(Filter filter) {
    return filter instanceof FilterList
        && ((FilterList) filter).getFilters().stream().anyMatch(member -> member == PLAIN_CELLS);
  }

  /** Phoenix's filters feed its coprocessors, so they stay there. Its tables have no envelopes. */
  static boolean isOpaque(Filter node, Set<String> blindClasses) {
    if (!FilterTree.isLeaf(node) || FilterKind.of(node) != FilterKind.CUSTOM) {
      return false;
    }
    String name = node.getClass().getName();
    return !blindClasses.contains(name) && !Phoenix.ownsClass(name);
  }
}
