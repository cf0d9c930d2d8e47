package dev.cellguard.it.api;

import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.KeyValueUtil;
import org.apache.hadoop.hbase.filter.FilterBase;

/** Keeps the cells with a value above the cell limit, which it measures in one of several ways. */
public final class WholeValueFilter extends FilterBase {
  enum Way {
    SERIALIZED_SIZE,
    HEAP_SIZE,
    AS_KEY_VALUE,
    COPY,
    /** As a filter does that passes over the values which it cannot parse. */
    FORGIVING
  }

  private final Way way;

  WholeValueFilter(Way way) {
    this.way = way;
  }

  /** How a server makes its copy. */
  public static WholeValueFilter parseFrom(byte[] bytes) {
    return new WholeValueFilter(Way.values()[bytes[0]]);
  }

  @Override
  public byte[] toByteArray() {
    return new byte[] {(byte) way.ordinal()};
  }

  @Override
  public ReturnCode filterCell(Cell cell) {
    return measure(cell) > SmallTable.LIMIT_BYTES ? ReturnCode.INCLUDE : ReturnCode.SKIP;
  }

  @SuppressWarnings("deprecation") // Filters from HBase 1 call ensureKeyValue.
  private long measure(Cell cell) {
    return switch (way) {
      case SERIALIZED_SIZE -> cell.getSerializedSize();
      case HEAP_SIZE -> cell.heapSize();
      case AS_KEY_VALUE -> KeyValueUtil.ensureKeyValue(cell).getValueLength();
      case COPY -> new KeyValue(cell).getValueLength();
      case FORGIVING -> lengthOrZero(cell);
    };
  }

  private static int lengthOrZero(Cell cell) {
    try {
      return CellUtil.cloneValue(cell).length;
    } catch (RuntimeException unreadable) {
      return 0;
    }
  }
}
