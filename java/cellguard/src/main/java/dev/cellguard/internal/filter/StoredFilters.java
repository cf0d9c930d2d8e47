package dev.cellguard.internal.filter;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.cellguard.internal.codec.Marks;
import dev.cellguard.internal.codec.Placement;
import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.hadoop.hbase.CompareOperator;
import org.apache.hadoop.hbase.filter.BinaryComparator;
import org.apache.hadoop.hbase.filter.ByteArrayComparable;
import org.apache.hadoop.hbase.filter.ColumnRangeFilter;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.filter.FirstKeyOnlyFilter;
import org.apache.hadoop.hbase.filter.KeyOnlyFilter;
import org.apache.hadoop.hbase.filter.RegexStringComparator;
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

  private static final ByteArrayComparable ENVELOPE_NOT_INLINE =
      startsLike(
          String.format(
              Locale.ROOT,
              "(?!.{%d}%s\\x01\\x%02x)%s",
              Marks.PREVIEW_BYTES,
              Marks.magic(),
              Placement.INLINE.code(),
              MAY_BE_ENVELOPE));

  private StoredFilters() {}

  /** A filter that hides chunks from the caller's filter, if there is one, and from the result. */
  public static Filter hidingChunks(@Nullable Filter filter) {
    // Each in a list of its own: a bare hinting filter changes how a list treats its neighbours.
    Filter userColumns =
        FilterTree.allOf(new ColumnRangeFilter(null, true, Marks.firstReservedQualifier(), false));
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

  /**
   * Passes chunks with their lengths for values, and the users' cells that can keep chunks alive.
   *
   * @param byValue whether to leave out inline envelopes and plain values; markers still pass
   */
  public static Filter inventory(boolean byValue) {
    Filter wanted =
        FilterTree.anyOf(
            new ValueFilter(CompareOperator.EQUAL, ENVELOPE_NOT_INLINE),
            new ValueFilter(CompareOperator.EQUAL, new BinaryComparator(new byte[0])));
    return FilterTree.anyOf(
        FilterTree.allOf(chunks(), new KeyOnlyFilter(true)), hidingChunks(byValue ? wanted : null));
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

  private static Filter chunks() {
    return new ColumnRangeFilter(Marks.firstReservedQualifier(), true, null, false);
  }

  private static ByteArrayComparable startsLike(String pattern) {
    RegexStringComparator comparator = new RegexStringComparator("\\A" + pattern, Pattern.DOTALL);
    comparator.setCharset(ISO_8859_1);
    return comparator;
  }
}
