package dev.cellguard.internal.filter;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.hbase.CompareOperator;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.filter.FilterList;
import org.apache.hadoop.hbase.filter.KeyOnlyFilter;
import org.apache.hadoop.hbase.filter.PageFilter;
import org.apache.hadoop.hbase.filter.SingleColumnValueFilter;
import org.apache.hadoop.hbase.filter.WhileMatchFilter;
import org.jspecify.annotations.Nullable;

/**
 * How one filter is split between the server and the client.
 *
 * <p>Most filters go to the server as they are, because they ignore values or an envelope's preview
 * settles them. The others are <em>replayed</em>: the server runs only a wider filter that cannot
 * drop anything that the real one would keep or be swayed by, and the client runs the real one over
 * true values. Versions, pages and limits are then counted on the client, so a cell that only the
 * wider filter passed uses up none of them.
 */
public final class FilterPlan {
  private static final FilterPlan NO_FILTER = new FilterPlan(null);

  /** How many rows to fetch at a time when any row may be the last that the filter wants. */
  private static final int WHILE_MATCH_ROWS = 100;

  private final @Nullable Filter original;
  private @Nullable Filter serverFilter;
  private boolean replayed;
  private boolean seesWholeRows = true;
  private boolean judgesCellsAlone = true;
  private boolean needsAllVersions;
  private boolean returnsLengths;
  private boolean ignoresChunks = true;
  private boolean ignoresValues = true;
  private long rowsAhead = Long.MAX_VALUE;
  private @Nullable String opaqueClass;

  private FilterPlan(@Nullable Filter original) {
    this.original = original;
  }

  /** Plans a filter. {@code blindClasses} are custom filters that are known to read no value. */
  public static FilterPlan of(@Nullable Filter filter, Set<String> blindClasses) {
    if (filter == null) {
      return NO_FILTER;
    }
    FilterPlan plan = new FilterPlan(filter);
    if (CustomFilters.isOverPlainCells(filter)) {
      plan.serverFilter = filter;
      plan.ignoresChunks = false;
      return plan;
    }
    List<Filter> keyOnly = new ArrayList<>();
    for (Filter node : FilterTree.nodes(filter)) {
      plan.survey(node, blindClasses);
      if (FilterKind.of(node) == FilterKind.KEY_ONLY) {
        keyOnly.add(node);
      }
    }
    boolean wantsLengths = keyOnly.stream().anyMatch(new KeyOnlyFilter(true)::equals);
    plan.returnsLengths =
        wantsLengths
            && !plan.replayed
            && keyOnly.size() == 1
            && FilterTree.conjuncts(filter).stream().anyMatch(f -> f == keyOnly.get(0));
    plan.replayed |= wantsLengths && !plan.returnsLengths;
    if (plan.replayed) {
      plan.widen(filter);
    } else {
      plan.serverFilter = plan.returnsLengths ? sparingEnvelopes(filter) : filter;
    }
    return plan;
  }

  /**
   * Adapts the plan to a scanner that loads families on demand. It reads those that the filter
   * calls inessential last, and only for rows that kept a cell of another. Hiding chunks makes
   * every family essential, so where that order can show in the answer, the filter is replayed.
   *
   * @param dropsCells whether a per-family limit or offset can empty the essential families
   */
  public void keepFamilyOrder(boolean dropsCells) {
    if (original == null || replayed || !FilterReplay.defersFamilies(original)) {
      return;
    }
    boolean isStock =
        FilterTree.nodes(original).stream()
            .noneMatch(node -> FilterTree.isLeaf(node) && FilterKind.of(node) == FilterKind.CUSTOM);
    if (isStock && (dropsCells || !FilterTree.isMadeOf(original, FilterKind.ROW_VALUE))) {
      replayed = true;
      widen(original);
    }
  }

  /** Adapts the plan to a per-family limit, which can end a row before a test meets its column. */
  public void limitFamilies() {
    if (original != null) {
      seesWholeRows = false;
      if (replayed) {
        widen(original);
      }
    }
  }

  /**
   * Adapts the plan to a reversed scan. There an OR list misreads its members' hints, so that a
   * cell which it rejects can change its verdict on the next.
   */
  public void reverse() {
    if (original != null && replayed) {
      judgesCellsAlone = FilterTree.nodes(original).stream().noneMatch(FilterPlan::mayMisreadHints);
      widen(original);
    }
  }

  /** What the server runs. It does not hide chunks. */
  public @Nullable Filter serverFilter() {
    return serverFilter;
  }

  /** Whether the client must run the real filter. */
  public boolean isReplayed() {
    return replayed;
  }

  /** Whether a replay may need more versions than the caller asked for. */
  public boolean needsAllVersions() {
    return needsAllVersions;
  }

  /** How many rows a replay should fetch at a time, so that a scan stops soon after its filter. */
  public long rowsAhead() {
    return rowsAhead;
  }

  /** Whether the server sends lengths for values, except that envelopes come whole. */
  public boolean returnsLengths() {
    return returnsLengths;
  }

  /** Whether seeing chunks would leave the filter's verdicts as they are. */
  public boolean ignoresChunks() {
    return ignoresChunks;
  }

  /** Whether every verdict is the same for an envelope as for its value. */
  public boolean ignoresValues() {
    return ignoresValues;
  }

  /** Whether it has only HBase's own classes, and any that are listed as blind. */
  public boolean isStock() {
    return opaqueClass == null;
  }

  /** Why the filter cannot be the condition of a write to a row with an envelope, or null. */
  public @Nullable String objection() {
    return opaqueClass == null
        ? null
        : "the custom filter "
            + opaqueClass
            + " cannot be a write's condition in a row with a large value, since the server would"
            + " show it an envelope and not the value; use a stock filter such as"
            + " SingleColumnValueFilter";
  }

  private void survey(Filter node, Set<String> blindClasses) {
    if (!FilterTree.isLeaf(node)) {
      ignoresChunks &= !FilterTree.isWrapper(node);
      if (node instanceof WhileMatchFilter) {
        rowsAhead = Math.min(rowsAhead, WHILE_MATCH_ROWS);
      }
      return;
    }
    FilterKind kind = FilterKind.of(node);
    ignoresChunks &= kind == FilterKind.ROW_KEY || kind == FilterKind.ROW_VALUE;
    if (kind == FilterKind.PAGE) {
      rowsAhead = Math.min(rowsAhead, Math.max(1, ((PageFilter) node).getPageSize()));
    } else if (CustomFilters.isOpaque(node, blindClasses)) {
      opaqueClass = node.getClass().getName();
      replayed = true;
      ignoresValues = false;
    } else if (ValueTest.unsettled(node) != null) {
      replayed = true;
      ignoresValues = false;
    }
  }

  /** Keeps on the server those conjuncts whose rejections the others could not notice. */
  private void widen(Filter filter) {
    List<Filter> rowKeys = new ArrayList<>();
    List<Filter> tests = new ArrayList<>();
    boolean pageSeen = false;
    boolean testFollowsPage = false;
    for (Filter conjunct : FilterTree.conjuncts(filter)) {
      FilterKind kind = FilterKind.of(conjunct);
      if (kind == FilterKind.ROW_KEY) {
        rowKeys.add(conjunct);
      } else if (kind == FilterKind.PAGE) {
        pageSeen = true;
      } else if (kind != FilterKind.KEY_ONLY) {
        tests.add(conjunct);
        testFollowsPage |= pageSeen;
      }
    }
    boolean judgesCells =
        judgesCellsAlone
            && tests.stream()
                .allMatch(
                    test ->
                        FilterTree.isMadeOf(
                            test, FilterKind.CELL_VALUE, FilterKind.CELL_KEY, FilterKind.ROW_KEY));
    // A page that comes first also counts the rows that later members reject.
    boolean judgesRows =
        seesWholeRows
            && !testFollowsPage
            && tests.stream().allMatch(test -> FilterTree.isMadeOf(test, FilterKind.ROW_VALUE));

    List<Filter> kept = new ArrayList<>();
    if (FilterTree.nodes(filter).stream().noneMatch(node -> node instanceof WhileMatchFilter)) {
      kept.addAll(rowKeys);
    }
    if (judgesCells || judgesRows) {
      tests.forEach(test -> kept.add(FilterTree.mapLeaves(test, FilterPlan::passingEnvelopes)));
    }
    serverFilter = kept.isEmpty() ? null : FilterTree.list(FilterList.Operator.MUST_PASS_ALL, kept);
    needsAllVersions =
        !judgesRows || FilterTree.nodes(filter).stream().anyMatch(FilterPlan::readsOldVersions);
  }

  private static boolean mayMisreadHints(Filter node) {
    return node instanceof FilterList
        && ((FilterList) node).getOperator() == FilterList.Operator.MUST_PASS_ONE
        && !FilterTree.isMadeOf(node, FilterKind.CELL_VALUE);
  }

  private static boolean readsOldVersions(Filter node) {
    return node instanceof SingleColumnValueFilter
        && !((SingleColumnValueFilter) node).getLatestVersionOnly();
  }

  private static Filter passingEnvelopes(Filter leaf) {
    ValueTest test = ValueTest.unsettled(leaf);
    if (test == null) {
      return leaf;
    }
    Filter isEnvelope = test.comparing(CompareOperator.EQUAL, StoredFilters.envelope());
    if (test.mayBeShownEnvelopes()) {
      return FilterTree.anyOf(leaf, isEnvelope);
    }
    // A test of old versions passes every cell on, so it cannot shield the leaf.
    Filter isPlain = test.comparing(CompareOperator.NOT_EQUAL, StoredFilters.envelope());
    return readsOldVersions(leaf)
        ? FilterTree.allOf()
        : FilterTree.anyOf(FilterTree.allOf(isPlain, leaf), isEnvelope);
  }

  /** In an OR list, only the members that passed a cell transform it. The empty list passes all. */
  private static Filter sparingEnvelopes(Filter filter) {
    return FilterTree.mapLeaves(
        filter,
        leaf ->
            FilterKind.of(leaf) == FilterKind.KEY_ONLY
                ? FilterTree.anyOf(
                    FilterTree.allOf(StoredFilters.notEnvelope(), leaf), FilterTree.allOf())
                : leaf);
  }
}
