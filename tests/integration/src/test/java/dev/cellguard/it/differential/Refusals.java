package dev.cellguard.it.differential;

import dev.cellguard.Cellguard;
import dev.cellguard.StoredForm.Placement;
import dev.cellguard.errors.RefusedException;
import dev.cellguard.internal.requests.Actions;
import dev.cellguard.internal.requests.Copies;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.client.Append;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.RetriesExhaustedException;
import org.apache.hadoop.hbase.client.RetriesExhaustedWithDetailsException;
import org.apache.hadoop.hbase.client.Row;
import org.apache.hadoop.hbase.filter.BigDecimalComparator;
import org.apache.hadoop.hbase.filter.BinaryComponentComparator;
import org.apache.hadoop.hbase.filter.ByteArrayComparable;
import org.apache.hadoop.hbase.filter.DependentColumnFilter;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.filter.FilterList;
import org.apache.hadoop.hbase.filter.RegexStringComparator;
import org.apache.hadoop.hbase.filter.SingleColumnValueExcludeFilter;
import org.apache.hadoop.hbase.filter.SkipFilter;
import org.apache.hadoop.hbase.filter.SubstringComparator;
import org.apache.hadoop.hbase.filter.WhileMatchFilter;
import org.apache.hadoop.hbase.io.TimeRange;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * The two refusals of docs/compatibility.md that these operations can meet. Each is checked against
 * what a stock client finds in the guarded table, so the library's word is not taken for it.
 */
final class Refusals {
  private static final int PREVIEW_BYTES = 64;

  /** An envelope's header with a few blocks, the cell's key and a TTL tag, generously. */
  private static final int ENVELOPE_BYTES = 500;

  private Refusals() {}

  /** Names the refusal, if {@code outcome} is one that the action may meet. */
  static Optional<String> allowed(Side guarded, Object action, Object outcome) throws IOException {
    if (outcome instanceof RetriesExhaustedWithDetailsException failures) {
      return allowed(guarded, action, failures.getCause(0));
    }
    if (outcome instanceof RetriesExhaustedException wrapper && wrapper.getCause() != null) {
      return allowed(guarded, action, wrapper.getCause());
    }
    if (!(outcome instanceof RefusedException refusal)) {
      return Optional.empty();
    }
    if (refusal.getMessage().contains("Cannot append") && appendsTooMuchAtOnce(guarded, action)) {
      return Optional.of("an Append of nearly a cell or more, not on its own");
    }
    return refusal.getMessage().contains("cannot test a large value")
            && action instanceof CheckAndMutate conditional
            && testsEnvelope(guarded, conditional)
        ? Optional.of("a condition in which a reshaping filter tests a large value")
        : Optional.empty();
  }

  /** Whether a filter that also drops cells reads past the preview. */
  static boolean reshapesByValue(Filter filter) {
    if (filter instanceof FilterList list) {
      return list.getFilters().stream().anyMatch(Refusals::reshapesByValue);
    }
    if (filter instanceof SkipFilter skip) {
      return reshapesByValue(skip.getFilter());
    }
    if (filter instanceof WhileMatchFilter whileMatch) {
      return reshapesByValue(whileMatch.getFilter());
    }
    if (filter instanceof SingleColumnValueExcludeFilter single) {
      return readsPastPreview(single.getComparator());
    }
    return filter instanceof DependentColumnFilter dependent
        && dependent.getComparator() != null
        && readsPastPreview(dependent.getComparator());
  }

  private static boolean readsPastPreview(ByteArrayComparable comparator) {
    return comparator instanceof BinaryComponentComparator
        || comparator instanceof BigDecimalComparator
        || comparator instanceof SubstringComparator
        || comparator instanceof RegexStringComparator
        || comparator.getValue().length > PREVIEW_BYTES;
  }

  private static boolean testsEnvelope(Side guarded, CheckAndMutate conditional)
      throws IOException {
    if (!conditional.hasFilter() || !reshapesByValue(conditional.getFilter())) {
      return false;
    }
    TimeRange times = conditional.getTimeRange();
    Get get = new Get(conditional.getRow()).setTimeRange(times.getMin(), times.getMax());
    Result row = guarded.stock().get(get.readAllVersions());
    return !row.isEmpty()
        && row.listCells().stream().anyMatch(cell -> placement(cell) != Placement.PLAIN);
  }

  static Placement placement(Cell stored) {
    try {
      return Cellguard.inspect(stored).placement();
    } catch (Exception e) {
      throw new AssertionError("Cannot inspect " + stored, e);
    }
  }

  private static boolean appendsTooMuchAtOnce(Side guarded, Object action) throws IOException {
    if (!(action instanceof Row row)) {
      return false;
    }
    List<Cell> parts =
        Actions.mutationsOf(row).stream()
            .filter(Append.class::isInstance)
            .flatMap(append -> Copies.cellsOf(append).stream())
            .toList();
    int nearlyACell = Schema.LIMIT_BYTES - ENVELOPE_BYTES;
    if (parts.stream().noneMatch(part -> part.getValueLength() > nearlyACell)) {
      return false;
    }
    if (!(action instanceof Append append)) {
      return true;
    }
    int overflowing = 0;
    for (Cell part : parts) {
      TimeRange times = append.getTimeRange();
      Get get =
          new Get(row.getRow())
              .addColumn(CellUtil.cloneFamily(part), CellUtil.cloneQualifier(part));
      byte[] stored = guarded.stock().get(get.setTimeRange(times.getMin(), times.getMax())).value();
      boolean isRepeated =
          parts.stream().filter(it -> CellUtil.matchingColumn(it, part)).count() > 1;
      overflowing += isRepeated || Bytes.len(stored) + part.getValueLength() > nearlyACell ? 1 : 0;
    }
    return overflowing > 1;
  }
}
