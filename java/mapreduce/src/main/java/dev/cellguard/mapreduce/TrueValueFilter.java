package dev.cellguard.mapreduce;

import static java.util.Objects.requireNonNull;

import dev.cellguard.ValueCodec;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.filter.FilterBase;
import org.apache.hadoop.hbase.filter.FilterList;
import org.jspecify.annotations.Nullable;

/** Shows a job's filter true values and no chunks. It runs in this JVM, and has no serial form. */
final class TrueValueFilter extends FilterBase {
  private final Filter filter;
  private final Decoder decoder;

  /** The cell that was judged last, which is the one that a region goes on to transform. */
  private @Nullable Cell judged;

  /** Opens envelopes. */
  interface Decoder {
    /** The cell with its true value, or null for a version that has been reclaimed. */
    @Nullable Cell decode(Cell stored) throws IOException;
  }

  private TrueValueFilter(Filter filter, Decoder decoder) {
    this.filter = filter;
    this.decoder = decoder;
  }

  /**
   * Without a filter, envelopes are decoded later, once the region has dropped surplus versions.
   */
  static Filter around(@Nullable Filter filter, Decoder decoder) {
    return filter == null
        ? new TrueValueFilter(new FilterList(), stored -> stored)
        : new TrueValueFilter(filter, decoder);
  }

  @Override
  public ReturnCode filterCell(Cell stored) throws IOException {
    judged = null;
    if (ValueCodec.isChunk(stored)) {
      // This ends only the family's part of the row, in which chunks come last.
      return ReturnCode.NEXT_ROW;
    }
    judged = decoder.decode(stored);
    return judged == null ? ReturnCode.SKIP : filter.filterCell(judged);
  }

  @Override
  public Cell transformCell(Cell stored) throws IOException {
    return filter.transformCell(requireNonNull(judged));
  }

  @Override
  public Cell getNextCellHint(Cell stored) throws IOException {
    return filter.getNextCellHint(requireNonNull(judged));
  }

  @Override
  public void reset() throws IOException {
    judged = null;
    filter.reset();
  }

  @Override
  public boolean filterRowKey(Cell first) throws IOException {
    return filter.filterRowKey(first);
  }

  @Override
  public boolean filterAllRemaining() throws IOException {
    return filter.filterAllRemaining();
  }

  @Override
  public void filterRowCells(List<Cell> cells) throws IOException {
    filter.filterRowCells(cells);
  }

  @Override
  public boolean hasFilterRow() {
    return filter.hasFilterRow();
  }

  @Override
  public boolean filterRow() throws IOException {
    return filter.filterRow();
  }

  @Override
  public boolean isFamilyEssential(byte[] family) throws IOException {
    return filter.isFamilyEssential(family);
  }

  @Override
  public void setReversed(boolean reversed) {
    super.setReversed(reversed);
    filter.setReversed(reversed);
  }
}
