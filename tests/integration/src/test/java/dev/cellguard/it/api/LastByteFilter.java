package dev.cellguard.it.api;

import java.util.Arrays;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.KeyValueUtil;
import org.apache.hadoop.hbase.filter.FilterBase;
import org.apache.hadoop.hbase.util.Bytes;

/** A custom filter that looks for values whose last byte is a mark, which no envelope shows. */
public final class LastByteFilter extends FilterBase {
  static final byte MARKED = '!';
  static final byte UNMARKED = '.';

  private final Use use;
  private boolean rowIsMarked;
  private int markedRows;

  /** What the filter does with what it finds. */
  enum Use {
    /** Keeps marked cells. */
    CELLS,
    /** Keeps rows with a marked cell. */
    ROWS,
    /** Keeps the first three such rows of each region. */
    FIRST_ROWS,
    /** Keeps every cell that it is shown, but jumps three rows from a marked one. */
    JUMPS,
    /** Keeps marked cells, and crashes on a value that it does not know. */
    STRICT
  }

  LastByteFilter(Use use) {
    this.use = use;
  }

  /** The server calls this by reflection. */
  public static LastByteFilter parseFrom(byte[] bytes) {
    return new LastByteFilter(Use.valueOf(Bytes.toString(bytes)));
  }

  /** A copy of the value with this last byte. */
  static byte[] ending(byte[] value, byte last) {
    byte[] copy = Arrays.copyOf(value, value.length);
    copy[copy.length - 1] = last;
    return copy;
  }

  @Override
  public byte[] toByteArray() {
    return Bytes.toBytes(use.name());
  }

  @Override
  public ReturnCode filterCell(Cell cell) {
    byte last = cell.getValueArray()[cell.getValueOffset() + cell.getValueLength() - 1];
    if (use == Use.STRICT && last != MARKED && last != UNMARKED) {
      throw new IllegalStateException("not a value of this application");
    }
    rowIsMarked |= last == MARKED;
    return switch (use) {
      case CELLS, STRICT -> last == MARKED ? ReturnCode.INCLUDE : ReturnCode.SKIP;
      case ROWS, FIRST_ROWS -> ReturnCode.INCLUDE;
      case JUMPS -> last == MARKED ? ReturnCode.SEEK_NEXT_USING_HINT : ReturnCode.INCLUDE;
    };
  }

  @Override
  public Cell getNextCellHint(Cell cell) {
    int row = Bytes.toInt(CellUtil.cloneRow(cell)) + (isReversed() ? -3 : 3);
    return KeyValueUtil.createFirstOnRow(Bytes.toBytes(Math.max(row, 0)));
  }

  @Override
  public boolean hasFilterRow() {
    return use == Use.ROWS || use == Use.FIRST_ROWS;
  }

  @Override
  public boolean filterRow() {
    return hasFilterRow() && (!rowIsMarked || (use == Use.FIRST_ROWS && markedRows >= 3));
  }

  @Override
  public void reset() {
    markedRows += rowIsMarked ? 1 : 0;
    rowIsMarked = false;
  }
}
