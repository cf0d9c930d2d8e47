package dev.cellguard.internal.filter;

import java.io.IOException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.filter.FilterList;
import org.apache.hadoop.hbase.filter.SkipFilter;
import org.apache.hadoop.hbase.filter.WhileMatchFilter;

/** Walks and rebuilds nested filters. The caller's filters are shared, never changed. */
final class FilterTree {
  private FilterTree() {}

  /** Builds the filter that takes a leaf's place. */
  interface LeafMapper<E extends Exception> {
    Filter map(Filter leaf) throws E;
  }

  /** The filter and all those inside it, parents first. */
  static List<Filter> nodes(Filter filter) {
    List<Filter> nodes = new ArrayList<>();
    nodes.add(filter);
    children(filter).forEach(child -> nodes.addAll(nodes(child)));
    return nodes;
  }

  static boolean isLeaf(Filter filter) {
    return !(filter instanceof FilterList) && !isWrapper(filter);
  }

  /** Whether the filter acts on the verdicts of one inside it. */
  static boolean isWrapper(Filter filter) {
    return filter.getClass() == SkipFilter.class || filter.getClass() == WhileMatchFilter.class;
  }

  /** The filters that must all pass, in the order that a server asks them. */
  static List<Filter> conjuncts(Filter filter) {
    if (!(filter instanceof FilterList)
        || ((FilterList) filter).getOperator() != FilterList.Operator.MUST_PASS_ALL) {
      return Arrays.asList(filter);
    }
    List<Filter> conjuncts = new ArrayList<>();
    children(filter).forEach(child -> conjuncts.addAll(conjuncts(child)));
    return conjuncts;
  }

  /** Whether the filter is lists and leaves alone, and every leaf is of one of these kinds. */
  static boolean isMadeOf(Filter filter, FilterKind... kinds) {
    return nodes(filter).stream()
        .allMatch(
            node ->
                node instanceof FilterList || Arrays.asList(kinds).contains(FilterKind.of(node)));
  }

  static <E extends Exception> Filter mapLeaves(Filter filter, LeafMapper<E> mapper) throws E {
    if (isLeaf(filter)) {
      return mapper.map(filter);
    }
    List<Filter> mapped = new ArrayList<>();
    for (Filter child : children(filter)) {
      mapped.add(mapLeaves(child, mapper));
    }
    if (filter instanceof FilterList) {
      return list(((FilterList) filter).getOperator(), mapped);
    }
    return filter instanceof SkipFilter
        ? new SkipFilter(mapped.get(0))
        : new WhileMatchFilter(mapped.get(0));
  }

  static Filter allOf(Filter... filters) {
    return list(FilterList.Operator.MUST_PASS_ALL, Arrays.asList(filters));
  }

  static Filter anyOf(Filter... filters) {
    return list(FilterList.Operator.MUST_PASS_ONE, Arrays.asList(filters));
  }

  static Filter list(FilterList.Operator operator, List<Filter> filters) {
    List<Filter> forward = new ArrayList<>(filters);
    // A list refuses members whose flags differ. The flag is never sent: servers set it themselves.
    forward.replaceAll(filter -> filter.isReversed() ? copy(filter) : filter);
    return new FilterList(operator, forward);
  }

  /** A copy in its starting state, made the way that a server makes its own. */
  static Filter copy(Filter filter) {
    try {
      Method parseFrom = filter.getClass().getMethod("parseFrom", byte[].class);
      return (Filter) parseFrom.invoke(null, (Object) filter.toByteArray());
    } catch (IOException | ReflectiveOperationException e) {
      throw new IllegalArgumentException(
          filter.getClass().getName() + " needs a working toByteArray and parseFrom", e);
    }
  }

  private static List<Filter> children(Filter filter) {
    if (filter instanceof FilterList) {
      return ((FilterList) filter).getFilters();
    }
    if (!isWrapper(filter)) {
      return Collections.emptyList();
    }
    return Collections.singletonList(
        filter instanceof SkipFilter
            ? ((SkipFilter) filter).getFilter()
            : ((WhileMatchFilter) filter).getFilter());
  }
}
