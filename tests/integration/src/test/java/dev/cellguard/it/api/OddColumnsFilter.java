package dev.cellguard.it.api;

import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.filter.FilterBase;

/** A custom filter that reads no value. It keeps the columns whose names have an odd length. */
public final class OddColumnsFilter extends FilterBase {
  /** The server calls this by reflection. */
  public static OddColumnsFilter parseFrom(byte[] unused) {
    return new OddColumnsFilter();
  }

  @Override
  public ReturnCode filterCell(Cell cell) {
    return cell.getQualifierLength() % 2 == 1 ? ReturnCode.INCLUDE : ReturnCode.NEXT_COL;
  }
}
