package dev.cellguard.internal.filter;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hbase.filter.ColumnCountGetFilter;
import org.apache.hadoop.hbase.filter.ColumnPaginationFilter;
import org.apache.hadoop.hbase.filter.ColumnPrefixFilter;
import org.apache.hadoop.hbase.filter.ColumnRangeFilter;
import org.apache.hadoop.hbase.filter.ColumnValueFilter;
import org.apache.hadoop.hbase.filter.DependentColumnFilter;
import org.apache.hadoop.hbase.filter.FamilyFilter;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.filter.FirstKeyOnlyFilter;
import org.apache.hadoop.hbase.filter.FirstKeyValueMatchingQualifiersFilter;
import org.apache.hadoop.hbase.filter.FuzzyRowFilter;
import org.apache.hadoop.hbase.filter.InclusiveStopFilter;
import org.apache.hadoop.hbase.filter.KeyOnlyFilter;
import org.apache.hadoop.hbase.filter.MultiRowRangeFilter;
import org.apache.hadoop.hbase.filter.MultipleColumnPrefixFilter;
import org.apache.hadoop.hbase.filter.PageFilter;
import org.apache.hadoop.hbase.filter.PrefixFilter;
import org.apache.hadoop.hbase.filter.QualifierFilter;
import org.apache.hadoop.hbase.filter.RandomRowFilter;
import org.apache.hadoop.hbase.filter.RowFilter;
import org.apache.hadoop.hbase.filter.SingleColumnValueExcludeFilter;
import org.apache.hadoop.hbase.filter.SingleColumnValueFilter;
import org.apache.hadoop.hbase.filter.TimestampsFilter;
import org.apache.hadoop.hbase.filter.ValueFilter;

/** What a filter that is not a list or a wrapper looks at. A subclass of a stock one is custom. */
enum FilterKind {
  /** Row keys alone. */
  ROW_KEY(
      RowFilter.class,
      PrefixFilter.class,
      InclusiveStopFilter.class,
      MultiRowRangeFilter.class,
      FuzzyRowFilter.class),
  /** Each cell's key, whatever came before it. */
  CELL_KEY(
      FamilyFilter.class,
      QualifierFilter.class,
      ColumnPrefixFilter.class,
      MultipleColumnPrefixFilter.class,
      ColumnRangeFilter.class,
      TimestampsFilter.class),
  /** Each cell's value, to keep or drop that cell. */
  CELL_VALUE(ValueFilter.class, ColumnValueFilter.class),
  /** One column's value, to keep or drop the row. */
  ROW_VALUE(SingleColumnValueFilter.class),
  /** One column's value, to reshape the row. */
  RESHAPING_VALUE(SingleColumnValueExcludeFilter.class, DependentColumnFilter.class),
  /** How many rows have passed. */
  PAGE(PageFilter.class),
  /** Nothing, but it replaces values. */
  KEY_ONLY(KeyOnlyFilter.class),
  /** The position of a cell in its row, or chance. */
  POSITION(
      FirstKeyOnlyFilter.class,
      FirstKeyValueMatchingQualifiersFilter.class,
      ColumnCountGetFilter.class,
      ColumnPaginationFilter.class,
      RandomRowFilter.class),
  /** Anything. */
  CUSTOM;

  private static final Map<Class<?>, FilterKind> BY_CLASS = new HashMap<>();

  static {
    for (FilterKind kind : values()) {
      kind.classes.forEach(type -> BY_CLASS.put(type, kind));
    }
  }

  @SuppressWarnings("ImmutableEnumChecker") // Never changed, and never handed out.
  private final List<Class<?>> classes;

  FilterKind(Class<?>... classes) {
    this.classes = Arrays.asList(classes);
  }

  static FilterKind of(Filter leaf) {
    return BY_CLASS.getOrDefault(leaf.getClass(), CUSTOM);
  }
}
