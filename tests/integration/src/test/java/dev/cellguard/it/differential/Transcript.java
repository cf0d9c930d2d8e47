package dev.cellguard.it.differential;

import dev.cellguard.it.differential.Scanning.Scanned;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.zip.CRC32C;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.client.Append;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.CheckAndMutateResult;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.RowMutations;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.filter.ByteArrayComparable;
import org.apache.hadoop.hbase.filter.ColumnValueFilter;
import org.apache.hadoop.hbase.filter.CompareFilter;
import org.apache.hadoop.hbase.filter.DependentColumnFilter;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.filter.FilterList;
import org.apache.hadoop.hbase.filter.KeyOnlyFilter;
import org.apache.hadoop.hbase.filter.SingleColumnValueFilter;
import org.apache.hadoop.hbase.filter.SkipFilter;
import org.apache.hadoop.hbase.filter.WhileMatchFilter;
import org.apache.hadoop.hbase.io.TimeRange;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/** Puts actions and outcomes into words. Two outcomes are the same when their words are. */
record Transcript(Timeline timeline) {
  List<String> outcome(@Nullable Object outcome) {
    List<String> lines = new ArrayList<>();
    if (outcome instanceof Scanned scanned) {
      addScanned(scanned, lines);
    } else if (outcome instanceof Result result) {
      lines.add("exists=" + result.getExists() + " partial=" + result.mayHaveMoreCellsInRow());
      addCells(result, lines);
    } else if (outcome instanceof CheckAndMutateResult conditional) {
      lines.add("success=" + conditional.isSuccess());
      lines.addAll(outcome(conditional.getResult()));
    } else if (outcome instanceof List<?> several) {
      several.forEach(one -> lines.addAll(outcome(one)));
    } else {
      lines.add(outcome instanceof Throwable ? "threw " + outcome.getClass() : "" + outcome);
    }
    return lines;
  }

  /**
   * Where partial results are cut is the server's choice. What must hold is that a row never goes
   * on after a result that claimed to end it, and that no result exceeds the batch.
   */
  private void addScanned(Scanned scanned, List<String> lines) {
    byte[] endedRow = null;
    for (Result result : scanned.results()) {
      if (result.isCursor()) {
        continue;
      }
      if (result.isEmpty() || Bytes.equals(endedRow, result.getRow())) {
        lines.add("a result that is empty or continues an ended row");
      }
      if (scanned.batch() > 0 && result.size() > scanned.batch()) {
        lines.add("a result that exceeds the batch");
      }
      if (!scanned.partial()) {
        lines.add(scanned.batch() <= 0 && result.mayHaveMoreCellsInRow() ? "partial:" : "result:");
      }
      addCells(result, lines);
      endedRow = result.mayHaveMoreCellsInRow() ? null : result.getRow();
    }
  }

  private void addCells(Result result, List<String> lines) {
    if (!result.isEmpty()) {
      result.listCells().forEach(cell -> lines.add(cell(cell)));
    }
  }

  String key(Cell cell) {
    return text(CellUtil.cloneRow(cell))
        + "/"
        + column(CellUtil.cloneFamily(cell), CellUtil.cloneQualifier(cell))
        + "/"
        + timeline.name(cell.getTimestamp())
        + "/"
        + cell.getType();
  }

  String cell(Cell cell) {
    return key(cell) + "=" + value(CellUtil.cloneValue(cell));
  }

  String action(Object action) {
    if (action instanceof List<?> several) {
      return several.stream().map(this::action).collect(Collectors.joining("; ", "[", "]"));
    }
    if (action instanceof RowMutations several) {
      return "RowMutations" + action(several.getMutations());
    }
    if (action instanceof CheckAndMutate it) {
      String test =
          it.hasFilter()
              ? filter(it.getFilter())
              : column(it.getFamily(), it.getQualifier())
                  + (" " + it.getCompareOp() + " " + value(it.getValue()));
      return "if " + test + range(it.getTimeRange()) + " then " + action(it.getAction());
    }
    if (action instanceof Mutation it) {
      return it.getClass().getSimpleName()
          + (" " + text(it.getRow()) + "@" + timeline.name(it.getTimestamp()))
          + it.getFamilyCellMap().values().stream().flatMap(List::stream).map(this::cell).toList()
          + (it.getTTL() == Long.MAX_VALUE ? "" : " with TTL")
          + (it instanceof Append append ? range(append.getTimeRange()) : "");
    }
    if (action instanceof Get get) {
      return (get.isCheckExistenceOnly() ? "existence " : "") + "Get " + query(new Scan(get));
    }
    return action instanceof Scan scan ? "Scan " + query(scan) : action.toString();
  }

  private String query(Scan scan) {
    StringBuilder out = new StringBuilder(scan.includeStartRow() ? "[" : "(");
    out.append(text(scan.getStartRow())).append(',').append(text(scan.getStopRow()));
    out.append(scan.includeStopRow() ? "]" : ")").append(range(scan.getTimeRange()));
    scan.getFamilyMap()
        .forEach(
            (family, names) ->
                out.append(' ')
                    .append(text(family))
                    .append(names == null ? "" : names.stream().map(Transcript::text).toList()));
    scan.getColumnFamilyTimeRange()
        .forEach((family, range) -> out.append(' ').append(text(family)).append(range(range)));
    Scan usual = new Scan();
    option(out, "versions", scan.getMaxVersions(), usual.getMaxVersions());
    option(out, "raw", scan.isRaw(), false);
    option(out, "reversed", scan.isReversed(), false);
    option(out, "limit", scan.getLimit(), usual.getLimit());
    option(out, "batch", scan.getBatch(), usual.getBatch());
    option(out, "caching", scan.getCaching(), usual.getCaching());
    option(out, "maxResultSize", scan.getMaxResultSize(), usual.getMaxResultSize());
    option(out, "partial", scan.getAllowPartialResults(), false);
    option(out, "cursors", scan.isNeedCursorResult(), false);
    option(out, "perFamily", scan.getMaxResultsPerColumnFamily(), -1);
    option(out, "offset", scan.getRowOffsetPerColumnFamily(), 0);
    option(out, "onDemand", "" + scan.getLoadColumnFamiliesOnDemandValue(), "null");
    return out + (scan.hasFilter() ? " " + filter(scan.getFilter()) : "");
  }

  private static void option(StringBuilder out, String name, Object value, Object usual) {
    if (!value.equals(usual)) {
      out.append(' ').append(name).append('=').append(value);
    }
  }

  @SuppressWarnings("deprecation") // CompareFilter is the base of four stock filters.
  private static String filter(Filter filter) {
    if (filter instanceof FilterList list) {
      return list.getOperator() + "" + list.getFilters().stream().map(Transcript::filter).toList();
    }
    String detail;
    if (filter instanceof SkipFilter skip) {
      detail = filter(skip.getFilter());
    } else if (filter instanceof WhileMatchFilter whileMatch) {
      detail = filter(whileMatch.getFilter());
    } else if (filter instanceof SingleColumnValueFilter it) {
      detail =
          column(it.getFamily(), it.getQualifier())
              + comparison(it.getCompareOperator(), it.getComparator())
              + (it.getFilterIfMissing() ? " required" : "")
              + (it.getLatestVersionOnly() ? "" : " in any version");
    } else if (filter instanceof ColumnValueFilter it) {
      detail =
          column(it.getFamily(), it.getQualifier())
              + comparison(it.getCompareOperator(), it.getComparator());
    } else if (filter instanceof DependentColumnFilter it) {
      detail =
          column(it.getFamily(), it.getQualifier())
              + comparison(it.getCompareOperator(), it.getComparator())
              + (it.dropDependentColumn() ? " dropped" : "");
    } else if (filter instanceof CompareFilter it) {
      detail = comparison(it.getCompareOperator(), it.getComparator()).strip();
    } else if (filter instanceof KeyOnlyFilter) {
      detail = filter.equals(new KeyOnlyFilter(true)) ? "true" : "false";
    } else {
      return filter.toString().replace("\\xFF".repeat(31), "FF*31");
    }
    return filter.getClass().getSimpleName() + "(" + detail + ")";
  }

  private static String comparison(Object operator, @Nullable ByteArrayComparable comparator) {
    return comparator == null
        ? ""
        : " %s %s %s"
            .formatted(
                operator, comparator.getClass().getSimpleName(), value(comparator.getValue()));
  }

  private String range(TimeRange range) {
    return range.isAllTime()
        ? ""
        : " time[" + timeline.name(range.getMin()) + "," + timeline.name(range.getMax()) + ")";
  }

  private static String column(byte[] family, byte[] qualifier) {
    return text(family) + ":" + text(qualifier);
  }

  private static String value(byte @Nullable [] value) {
    if (value == null || value.length <= 16) {
      return value == null ? "null" : "'" + text(value) + "'";
    }
    CRC32C checksum = new CRC32C();
    checksum.update(value);
    return value.length + "B#" + Long.toHexString(checksum.getValue());
  }

  private static String text(byte[] bytes) {
    return Bytes.toStringBinary(bytes).replace("\\xFF".repeat(31), "FF*31");
  }
}
