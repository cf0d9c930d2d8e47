package dev.cellguard.internal.read;

import dev.cellguard.internal.messages.CellNames;
import java.io.IOException;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.TableName;

/** A stream's blocks were reclaimed under it, since its version of the cell is no more. */
public final class ReplacedException extends IOException {
  private static final long serialVersionUID = 1L;

  ReplacedException(TableName table, Cell cell) {
    super(
        "The value in "
            + CellNames.of(table, cell)
            + " was replaced or deleted while it was being read; open it again");
  }
}
