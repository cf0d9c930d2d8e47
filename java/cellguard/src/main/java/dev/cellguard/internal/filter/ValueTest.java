package dev.cellguard.internal.filter;

import dev.cellguard.internal.codec.Marks;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.CompareOperator;
import org.apache.hadoop.hbase.filter.BinaryComparator;
import org.apache.hadoop.hbase.filter.BinaryPrefixComparator;
import org.apache.hadoop.hbase.filter.BitComparator;
import org.apache.hadoop.hbase.filter.ByteArrayComparable;
import org.apache.hadoop.hbase.filter.ColumnValueFilter;
import org.apache.hadoop.hbase.filter.CompareFilter;
import org.apache.hadoop.hbase.filter.DependentColumnFilter;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.filter.LongComparator;
import org.apache.hadoop.hbase.filter.NullComparator;
import org.apache.hadoop.hbase.filter.RegexStringComparator;
import org.apache.hadoop.hbase.filter.SingleColumnValueFilter;
import org.apache.hadoop.hbase.filter.SubstringComparator;
import org.apache.hadoop.hbase.filter.ValueFilter;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/** The comparison inside a stock filter that reads values. */
final class ValueTest {
  private static final List<Class<?>> ANY_BYTES =
      Arrays.asList(
          BinaryComparator.class,
          BinaryPrefixComparator.class,
          BitComparator.class,
          RegexStringComparator.class,
          SubstringComparator.class);

  private final Filter leaf;
  private final CompareOperator operator;
  private final ByteArrayComparable comparator;

  private ValueTest(Filter leaf, CompareOperator operator, ByteArrayComparable comparator) {
    this.leaf = leaf;
    this.operator = operator;
    this.comparator = comparator;
  }

  /** The leaf's comparison if an envelope could get another verdict than its value, else null. */
  static @Nullable ValueTest unsettled(Filter leaf) {
    FilterKind kind = FilterKind.of(leaf);
    CompareOperator operator;
    ByteArrayComparable comparator;
    if (kind != FilterKind.CELL_VALUE
        && kind != FilterKind.ROW_VALUE
        && kind != FilterKind.RESHAPING_VALUE) {
      return null;
    } else if (leaf instanceof SingleColumnValueFilter) {
      operator = ((SingleColumnValueFilter) leaf).getCompareOperator();
      comparator = ((SingleColumnValueFilter) leaf).getComparator();
    } else if (leaf instanceof ColumnValueFilter) {
      operator = ((ColumnValueFilter) leaf).getCompareOperator();
      comparator = ((ColumnValueFilter) leaf).getComparator();
    } else {
      operator = ((CompareFilter) leaf).getCompareOperator();
      comparator = ((CompareFilter) leaf).getComparator();
    }
    return comparator == null || operator == CompareOperator.NO_OP || previewSettles(comparator)
        ? null
        : new ValueTest(leaf, operator, comparator);
  }

  /** The same filter with another comparison. Not for the reshaping kind. */
  Filter comparing(CompareOperator newOperator, ByteArrayComparable newComparator) {
    if (leaf instanceof SingleColumnValueFilter) {
      SingleColumnValueFilter old = (SingleColumnValueFilter) leaf;
      SingleColumnValueFilter filter =
          new SingleColumnValueFilter(
              old.getFamily(), old.getQualifier(), newOperator, newComparator);
      filter.setFilterIfMissing(old.getFilterIfMissing());
      filter.setLatestVersionOnly(old.getLatestVersionOnly());
      return filter;
    }
    if (leaf instanceof ColumnValueFilter) {
      ColumnValueFilter old = (ColumnValueFilter) leaf;
      return new ColumnValueFilter(old.getFamily(), old.getQualifier(), newOperator, newComparator);
    }
    return new ValueFilter(newOperator, newComparator);
  }

  /** Whether the filter compares this cell's value at all. */
  boolean reads(Cell cell) {
    if (leaf instanceof SingleColumnValueFilter) {
      SingleColumnValueFilter filter = (SingleColumnValueFilter) leaf;
      return CellUtil.matchingColumn(cell, filter.getFamily(), filter.getQualifier());
    }
    if (leaf instanceof ColumnValueFilter) {
      ColumnValueFilter filter = (ColumnValueFilter) leaf;
      return CellUtil.matchingColumn(cell, filter.getFamily(), filter.getQualifier());
    }
    if (leaf instanceof DependentColumnFilter) {
      DependentColumnFilter filter = (DependentColumnFilter) leaf;
      return CellUtil.matchingColumn(cell, filter.getFamily(), filter.getQualifier());
    }
    return true;
  }

  /** Whether the comparator takes any bytes. Another may parse them, or read past their end. */
  boolean mayBeShownEnvelopes() {
    return ANY_BYTES.contains(comparator.getClass());
  }

  boolean passes(Cell cell) {
    return new ValueFilter(operator, comparator).filterCell(cell) == Filter.ReturnCode.INCLUDE;
  }

  /** An envelope and its value share their first bytes, and both are longer than those. */
  private static boolean previewSettles(ByteArrayComparable comparator) {
    Class<?> type = comparator.getClass();
    if (type == NullComparator.class || type == LongComparator.class) {
      return true;
    }
    return (type == BinaryComparator.class
            || type == BinaryPrefixComparator.class
            || type == BitComparator.class)
        && Bytes.len(comparator.getValue()) <= Marks.PREVIEW_BYTES;
  }
}
