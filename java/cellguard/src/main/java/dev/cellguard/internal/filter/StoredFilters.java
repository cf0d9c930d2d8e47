package dev.cellguard.internal.filter;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import dev.cellguard.internal.codec.Marks;
import dev.cellguard.internal.codec.Placement;
import dev.cellguard.internal.codec.ReservedNames;
import dev.cellguard.internal.codec.WriteId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.CompareOperator;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.filter.BinaryComparator;
import org.apache.hadoop.hbase.filter.ByteArrayComparable;
import org.apache.hadoop.hbase.filter.ColumnRangeFilter;
import org.apache.hadoop.hbase.filter.FamilyFilter;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.filter.FilterList;
import org.apache.hadoop.hbase.filter.FirstKeyOnlyFilter;
import org.apache.hadoop.hbase.filter.KeyOnlyFilter;
import org.apache.hadoop.hbase.filter.QualifierFilter;
import org.apache.hadoop.hbase.filter.RegexStringComparator;
import org.apache.hadoop.hbase.filter.SkipFilter;
import org.apache.hadoop.hbase.filter.ValueFilter;
import org.jspecify.annotations.Nullable;

/** Stock filters that pick out the parts of the stored form. */
public final class StoredFilters {
  /** Either half of the magic, so that a damaged envelope is reported and not passed over. */
  private static final String MAY_BE_ENVELOPE =
      String.format(
          Locale.ROOT,
          ".{%d}(?:%s.{8}|.{8}%s)",
          Marks.PREVIEW_BYTES,
          Marks.magic().substring(0, 8),
          Marks.magic().substring(8));

  private static final ByteArrayComparable ENVELOPE = startsLike(MAY_BE_ENVELOPE);

  private static final String MAY_BE_OUT_OF_LINE =
      String.format(
          Locale.ROOT,
          "(?!.{%d}%s[\\x01\\x02]\\x%02x)%s",
          Marks.PREVIEW_BYTES,
          Marks.magic(),
          Placement.INLINE.code(),
          MAY_BE_ENVELOPE);

  private static final ByteArrayComparable ENVELOPE_NOT_INLINE = startsLike(MAY_BE_OUT_OF_LINE);

  /** A filter sees a MOB family's short references in place of values, envelopes among them. */
  private static final ByteArrayComparable SHORT_OR_OUT_OF_LINE =
      startsLike("(?:.{0,255}\\z|" + MAY_BE_OUT_OF_LINE + ")");

  /** From the magic to the write id: the version, the placement and the length. */
  private static final int BYTES_BEFORE_ID = 10;

  private static final Filter USER_COLUMNS =
      new ColumnRangeFilter(null, true, Marks.firstReservedQualifier(), false);

  private StoredFilters() {}

  /** The cheapest way to hide chunks, for a read with no other filter. */
  public static Filter userColumns() {
    return USER_COLUMNS;
  }

  /** A filter that hides chunks from the caller's filter, if there is one, and from the result. */
  public static Filter hidingChunks(@Nullable Filter filter) {
    // Every list slows a server, and these kinds neither give hints nor judge row keys.
    if (filter != null
        && FilterTree.isMadeOf(filter, FilterKind.ROW_VALUE, FilterKind.CELL_VALUE)) {
      List<Filter> members = new ArrayList<>(FilterTree.conjuncts(filter));
      members.add(0, USER_COLUMNS);
      return FilterTree.list(FilterList.Operator.MUST_PASS_ALL, members);
    }
    // Each in a list of its own: a bare hinting filter changes how a list treats its neighbours.
    Filter userColumns = FilterTree.allOf(USER_COLUMNS);
    return filter == null ? userColumns : FilterTree.allOf(userColumns, FilterTree.allOf(filter));
  }

  /** Passes the first chunk of each family. */
  public static Filter anyChunk() {
    return FilterTree.allOf(chunks(), new FirstKeyOnlyFilter());
  }

  /** Passes the users' cells that may be envelopes whose blocks are elsewhere. */
  public static Filter outOfLine() {
    return hidingChunks(new ValueFilter(CompareOperator.EQUAL, ENVELOPE_NOT_INLINE));
  }

  /** Passes the users' cells that may be envelopes. */
  public static Filter envelopes() {
    return hidingChunks(new ValueFilter(CompareOperator.EQUAL, ENVELOPE));
  }

  /** Passes the reserved cells of one write. */
  public static Filter partsOf(ReservedNames write) {
    List<Filter> ranges = new ArrayList<>();
    ranges.add(new ColumnRangeFilter(write.label, true, write.label, true));
    ranges.add(new ColumnRangeFilter(write.receipt, true, write.receipt, true));
    if (write.chunks.length > 0) {
      byte[] last = write.chunks[write.chunks.length - 1];
      ranges.add(new ColumnRangeFilter(write.chunks[0], true, last, true));
    }
    return FilterTree.list(FilterList.Operator.MUST_PASS_ONE, ranges);
  }

  /** Passes the keys of one write's label and receipt, and of its envelope in a column. */
  public static Filter tracesOf(ReservedNames write, byte[] qualifier) {
    Filter isItsEnvelope =
        new ValueFilter(CompareOperator.EQUAL, envelopeOf(Collections.singleton(write.id)));
    return FilterTree.allOf(
        columns(Arrays.asList(qualifier, write.label, write.receipt)),
        FilterTree.anyOf(labels(), isItsEnvelope),
        new KeyOnlyFilter());
  }

  /**
   * Passes these columns of any family, for the reads that cannot name columns. The empty qualifier
   * passes too, since a filter that skips it can make a server miss a family's delete marker.
   */
  public static Filter columns(Collection<byte[]> qualifiers) {
    List<Filter> ranges = new ArrayList<>();
    ranges.add(new ColumnRangeFilter(null, true, HConstants.EMPTY_BYTE_ARRAY, true));
    for (byte[] name : qualifiers) {
      if (name.length > 0) {
        ranges.add(new ColumnRangeFilter(name, true, name, true));
      }
    }
    return FilterTree.list(FilterList.Operator.MUST_PASS_ONE, ranges);
  }

  /** Passes what {@code columns} passes, and the chunks from a qualifier on. */
  public static Filter orChunksFrom(Filter columns, byte[] qualifier) {
    return FilterTree.anyOf(columns, new ColumnRangeFilter(qualifier, true, null, false));
  }

  /** Passes labels and receipts, and reads no chunk to do so. */
  public static Filter labels() {
    return new ColumnRangeFilter(
        Marks.firstReservedQualifier(), true, Marks.firstChunkQualifier(), false);
  }

  /** Passes chunks, with their lengths for values. */
  public static Filter chunkLengths() {
    return FilterTree.allOf(
        new ColumnRangeFilter(Marks.firstChunkQualifier(), true, null, false),
        new KeyOnlyFilter(true));
  }

  /** Passes every cell, without its value if that is surely no envelope with blocks elsewhere. */
  public static Filter keysAndEnvelopes() {
    Filter isOther = new ValueFilter(CompareOperator.NOT_EQUAL, SHORT_OR_OUT_OF_LINE);
    return FilterTree.anyOf(FilterTree.allOf(isOther, new KeyOnlyFilter()), FilterTree.allOf());
  }

  /** The same for the cells that {@code columns} passes. */
  public static Filter keysAndEnvelopes(Filter columns) {
    return FilterTree.allOf(columns, keysAndEnvelopes());
  }

  /**
   * The condition that a reserved cell is there, and that no version that {@code columns} passes in
   * its family is an envelope of these writes. A server judges it past any authorizer's filter.
   */
  public static Filter noneVisible(Collection<WriteId> ids, Filter columns, Cell witness) {
    byte[] name = CellUtil.cloneQualifier(witness);
    return FilterTree.allOf(
        new FamilyFilter(
            CompareOperator.EQUAL, new BinaryComparator(CellUtil.cloneFamily(witness))),
        FilterTree.anyOf(columns, new ColumnRangeFilter(name, true, name, true)),
        new SkipFilter(notOf(ids)),
        // A condition stops at a column's second passed version, so none of the user's may pass.
        new QualifierFilter(CompareOperator.EQUAL, new BinaryComparator(name)));
  }

  /** Hides the envelopes of these writes from a filter. */
  public static Filter without(Collection<WriteId> ids, Filter filter) {
    return ids.isEmpty() ? filter : FilterTree.allOf(notOf(ids), FilterTree.allOf(filter));
  }

  /**
   * Passes every cell: whole if it may be an envelope, and else with its length for a value. Each
   * value is tested once, since a server copies it for every test.
   */
  public static Filter lengthsAndEnvelopes() {
    Filter everything = new ColumnRangeFilter(null, true, null, true);
    return FilterTree.anyOf(FilterTree.allOf(notEnvelope(), new KeyOnlyFilter(true)), everything);
  }

  /** Matches the values for which {@link Marks#mayBeEnvelope(Cell)} holds. */
  static ByteArrayComparable envelope() {
    return ENVELOPE;
  }

  static Filter notEnvelope() {
    return new ValueFilter(CompareOperator.NOT_EQUAL, ENVELOPE);
  }

  private static Filter notOf(Collection<WriteId> ids) {
    return new ValueFilter(CompareOperator.NOT_EQUAL, envelopeOf(ids));
  }

  private static ByteArrayComparable envelopeOf(Collection<WriteId> ids) {
    String anyId =
        ids.stream().map(id -> id.toString().replaceAll("..", "\\\\x$0")).collect(joining("|"));
    String pattern =
        String.format(
            Locale.ROOT,
            ".{%d}%s.{%d}(?:%s)",
            Marks.PREVIEW_BYTES,
            Marks.magic(),
            BYTES_BEFORE_ID,
            anyId);
    return startsLike(pattern);
  }

  private static Filter chunks() {
    return new ColumnRangeFilter(Marks.firstReservedQualifier(), true, null, false);
  }

  private static ByteArrayComparable startsLike(String pattern) {
    RegexStringComparator comparator = new RegexStringComparator("\\A" + pattern, Pattern.DOTALL);
    comparator.setCharset(ISO_8859_1);
    return comparator;
  }
}
