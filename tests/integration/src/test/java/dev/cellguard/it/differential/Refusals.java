package dev.cellguard.it.differential;

import dev.cellguard.Cellguard;
import dev.cellguard.StoredForm.Placement;
import dev.cellguard.errors.RefusedException;
import dev.cellguard.it.differential.Schema.Slot;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.client.Append;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.RetriesExhaustedException;
import org.apache.hadoop.hbase.client.RetriesExhaustedWithDetailsException;
import org.apache.hadoop.hbase.client.RowMutations;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.filter.BigDecimalComparator;
import org.apache.hadoop.hbase.filter.BinaryComponentComparator;
import org.apache.hadoop.hbase.filter.ByteArrayComparable;
import org.apache.hadoop.hbase.filter.ColumnValueFilter;
import org.apache.hadoop.hbase.filter.DependentColumnFilter;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.filter.FilterList;
import org.apache.hadoop.hbase.filter.RegexStringComparator;
import org.apache.hadoop.hbase.filter.SingleColumnValueExcludeFilter;
import org.apache.hadoop.hbase.filter.SingleColumnValueFilter;
import org.apache.hadoop.hbase.filter.SkipFilter;
import org.apache.hadoop.hbase.filter.SubstringComparator;
import org.apache.hadoop.hbase.filter.ValueFilter;
import org.apache.hadoop.hbase.filter.WhileMatchFilter;

/**
 * The two refusals that the contract allows here. Each is checked against what a stock client finds
 * in the guarded table, so the library's word is not taken for it.
 */
final class Refusals {
  private static final int PREVIEW_BYTES = 64;

  /** A TTL tag and the length of the tags, which count towards an appended cell's size. */
  private static final int TAG_BYTES = 13;

  private Refusals() {}

  /** Names the refusal, if {@code outcome} is one that the action may meet. */
  static Optional<String> allowed(Side guarded, Object action, Object outcome) throws IOException {
    if (outcome instanceof RetriesExhaustedWithDetailsException failures) {
      return allowed(guarded, action, failures.getCause(0));
    }
    if (outcome instanceof RetriesExhaustedException wrapper && wrapper.getCause() != null) {
      return allowed(guarded, action, wrapper.getCause());
    }
    if (outcome instanceof DoNotRetryIOException e
        && String.valueOf(e.getMessage()).contains("limit")
        && outgrowsLimit(guarded, action)) {
      return Optional.of("Append past the limit");
    }
    return outcome instanceof RefusedException && meetsEnvelope(guarded, action)
        ? Optional.of("filter of another shape, envelope in range")
        : Optional.empty();
  }

  /** Whether the filter reads past the preview, other than in the ways promised to work. */
  static boolean isOtherShape(Filter filter) {
    return isOtherShape(filter, false);
  }

  private static boolean isOtherShape(Filter filter, boolean wrapped) {
    if (filter instanceof FilterList list) {
      return list.getFilters().stream().anyMatch(member -> isOtherShape(member, wrapped));
    }
    if (filter instanceof SkipFilter skip) {
      return isOtherShape(skip.getFilter(), true);
    }
    if (filter instanceof WhileMatchFilter whileMatch) {
      return isOtherShape(whileMatch.getFilter(), true);
    }
    if (filter instanceof SingleColumnValueFilter single) {
      return isOther(
          single.getComparator(), wrapped || single instanceof SingleColumnValueExcludeFilter);
    }
    if (filter instanceof ColumnValueFilter column) {
      return isOther(column.getComparator(), wrapped);
    }
    if (filter instanceof DependentColumnFilter dependent) {
      return dependent.getComparator() != null && isOther(dependent.getComparator(), true);
    }
    return filter instanceof ValueFilter value && isOther(value.getComparator(), wrapped);
  }

  private static boolean isOther(ByteArrayComparable comparator, boolean inOtherFilter) {
    if (comparator instanceof BinaryComponentComparator
        || comparator instanceof BigDecimalComparator) {
      return true;
    }
    return inOtherFilter
        && (comparator instanceof SubstringComparator
            || comparator instanceof RegexStringComparator
            || comparator.getValue().length > PREVIEW_BYTES);
  }

  private static boolean meetsEnvelope(Side guarded, Object action) throws IOException {
    if (action instanceof List<?> actions) {
      for (Object one : actions) {
        if (meetsEnvelope(guarded, one)) {
          return true;
        }
      }
      return false;
    }
    Scan range;
    if (action instanceof Scan scan) {
      range = new Scan(scan).setLimit(-1);
    } else if (action instanceof Get get) {
      range = new Scan(get);
    } else if (action instanceof CheckAndMutate conditional && conditional.hasFilter()) {
      range = new Scan(new Get(conditional.getRow()).setFilter(conditional.getFilter()));
    } else {
      return false;
    }
    if (!range.hasFilter() || !isOtherShape(range.getFilter())) {
      return false;
    }
    range.setFilter(null).readAllVersions();
    range.setMaxResultsPerColumnFamily(-1).setRowOffsetPerColumnFamily(0);
    return Scanning.drain(guarded.stock().getScanner(range)).stream()
        .filter(result -> !result.isEmpty())
        .flatMap(result -> result.listCells().stream())
        .anyMatch(cell -> placement(cell) != Placement.PLAIN);
  }

  static Placement placement(Cell stored) {
    try {
      return Cellguard.inspect(stored).placement();
    } catch (Exception e) {
      throw new AssertionError("Cannot inspect " + stored, e);
    }
  }

  private static boolean outgrowsLimit(Side guarded, Object action) throws IOException {
    if (action instanceof CheckAndMutate conditional) {
      return outgrowsLimit(guarded, conditional.getAction());
    }
    if (action instanceof RowMutations several) {
      for (Mutation part : several.getMutations()) {
        if (outgrowsLimit(guarded, part)) {
          return true;
        }
      }
    }
    if (action instanceof Append append) {
      for (List<Cell> tails : append.getFamilyCellMap().values()) {
        for (Cell tail : tails) {
          if (outgrowsLimit(guarded, append, tail)) {
            return true;
          }
        }
      }
    }
    return false;
  }

  private static boolean outgrowsLimit(Side guarded, Append append, Cell tail) throws IOException {
    Slot slot =
        new Slot(append.getRow(), CellUtil.cloneFamily(tail), CellUtil.cloneQualifier(tail));
    Get get =
        new Get(slot.row())
            .addColumn(slot.family(), slot.qualifier())
            .setTimeRange(append.getTimeRange().getMin(), append.getTimeRange().getMax());
    byte[] stored = guarded.stock().get(get).value();
    int storedBytes = stored == null ? 0 : stored.length;
    return storedBytes + tail.getValueLength() + 2 * TAG_BYTES > slot.room();
  }
}
