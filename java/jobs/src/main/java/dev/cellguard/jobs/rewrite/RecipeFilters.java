package dev.cellguard.jobs.rewrite;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.apache.hadoop.hbase.CompareOperator.EQUAL;
import static org.apache.hadoop.hbase.CompareOperator.GREATER_OR_EQUAL;
import static org.apache.hadoop.hbase.filter.FilterList.Operator.MUST_PASS_ONE;

import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.filter.BinaryComparator;
import org.apache.hadoop.hbase.filter.FamilyFilter;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.filter.FilterList;
import org.apache.hadoop.hbase.filter.KeyOnlyFilter;
import org.apache.hadoop.hbase.filter.QualifierFilter;
import org.apache.hadoop.hbase.filter.RegexStringComparator;
import org.apache.hadoop.hbase.filter.SingleColumnValueFilter;
import org.apache.hadoop.hbase.filter.SkipFilter;
import org.apache.hadoop.hbase.filter.TimestampsFilter;
import org.apache.hadoop.hbase.filter.ValueFilter;

/** Stock filters over the columns that a {@link Recipe} names. */
final class RecipeFilters {
  private RecipeFilters() {}

  /** Passes the chunks, the count and the target. */
  static Filter columns(Recipe recipe) {
    RegexStringComparator chunkName = new RegexStringComparator(recipe.chunkName.pattern());
    chunkName.setCharset(ISO_8859_1);
    return new FilterList(
        MUST_PASS_ONE,
        new FilterList(
            family(recipe.family),
            new FilterList(
                MUST_PASS_ONE,
                new QualifierFilter(EQUAL, chunkName),
                qualifier(recipe.countQualifier))),
        new FilterList(family(recipe.toFamily), qualifier(recipe.toQualifier)));
  }

  /** In a raw scan of the target's family, passes the keys of the deletes that could mask it. */
  static Filter targetDeletes(Recipe recipe) {
    return new FilterList(
        new FilterList(
            MUST_PASS_ONE, qualifier(HConstants.EMPTY_BYTE_ARRAY), qualifier(recipe.toQualifier)),
        new KeyOnlyFilter());
  }

  /**
   * The condition that nothing has been written to the recipe's columns since these cells were
   * read, and that none of the source cells has been deleted. Values are compared too, because a
   * writer that states its timestamps can replace a version.
   */
  static Filter unchanged(Recipe recipe, List<Cell> read, long newestTimestamp) {
    List<Filter> known = new ArrayList<>();
    List<Filter> present = new ArrayList<>();
    for (Cell cell : read) {
      byte[] family = CellUtil.cloneFamily(cell);
      byte[] qualifier = CellUtil.cloneQualifier(cell);
      FilterList same =
          new FilterList(
              qualifier(qualifier),
              family(family),
              new TimestampsFilter(List.of(cell.getTimestamp())));
      if (recipe.isSource(cell)) {
        same.addFilter(new ValueFilter(EQUAL, new BinaryComparator(CellUtil.cloneValue(cell))));
        present.add(versionExists(family, qualifier, cell.getTimestamp()));
      }
      known.add(same);
    }
    return new FilterList(
        columns(recipe),
        new SkipFilter(new FilterList(MUST_PASS_ONE, known)),
        new FilterList(present),
        // A condition leaves a column at its second version that passes, so only one cell may.
        qualifier(recipe.countQualifier),
        // The zero keeps this filter from leaping over the count's older versions.
        new TimestampsFilter(List.of(newestTimestamp, 0L)));
  }

  /**
   * Passes every cell, and drops the row unless it has this version. In the first branch only that
   * version reaches the test of the column. The second passes every cell and drops every row, since
   * no family has an empty name, and so leaves the row's fate to the first.
   */
  private static Filter versionExists(byte[] family, byte[] qualifier, long timestamp) {
    return new FilterList(
        MUST_PASS_ONE,
        new FilterList(
            qualifier(qualifier),
            new TimestampsFilter(List.of(timestamp)),
            columnExists(family, qualifier)),
        columnExists(HConstants.EMPTY_BYTE_ARRAY, HConstants.EMPTY_BYTE_ARRAY));
  }

  private static Filter columnExists(byte[] family, byte[] qualifier) {
    SingleColumnValueFilter exists =
        new SingleColumnValueFilter(
            family, qualifier, GREATER_OR_EQUAL, HConstants.EMPTY_BYTE_ARRAY);
    exists.setFilterIfMissing(true);
    return exists;
  }

  private static Filter family(byte[] name) {
    return new FamilyFilter(EQUAL, new BinaryComparator(name));
  }

  private static Filter qualifier(byte[] name) {
    return new QualifierFilter(EQUAL, new BinaryComparator(name));
  }
}
